package film

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// animatable are the attributes that every browser's <animate> can set.
var animatable = strings.Fields("x y width height cx cy r rx ry x1 y1 x2 y2 points d fill stroke stroke-width opacity font-size")

// An Animation collects pictures. An element that keeps its place from one to the
// next is written once, with the changes to its attributes.
type Animation struct {
	root    part
	times   []time.Duration
	defined map[string]bool
	shared  strings.Builder // definitions and styles
	size    int
}

// A part is an element through time.
type part struct {
	name, content string
	attributes    []attribute // at first
	tracks        []track     // by attribute
	display       track
	lastSeen      int
	places        [][]*part // by index among the children: all that are ever there
	variants      map[variant]*part
}

// A variant is what the elements of one part have in common.
type variant struct {
	index int
	fixed string
}

// A track is the frames at which a value changes.
type track []change

type change struct {
	frame int
	value string
}

// Add appends a picture that shows from that time on. Times must grow.
func (a *Animation) Add(at time.Duration, picture string) {
	root := parse(picture)
	if a.times == nil {
		a.root = part{name: root.name, attributes: root.attributes()}
		a.defined = map[string]bool{}
	}
	a.times = append(a.times, at)
	a.addChildren(&a.root, &root)
}

// Size returns about how many bytes the SVG would have.
func (a *Animation) Size() int { return a.size + a.shared.Len() }

func (a *Animation) set(t *track, frame int, value string) {
	if len(*t) == 0 || (*t)[len(*t)-1].value != value {
		*t = append(*t, change{frame, value})
		a.size += len(value) + len(";0.12345;")
	}
}

func (a *Animation) share(e *element, before, after string) {
	if !a.defined[e.whole] {
		a.defined[e.whole] = true
		a.shared.WriteString(before + e.whole + after + "\n")
	}
}

func (a *Animation) addChildren(parent *part, e *element) {
	for i := range e.children {
		switch child := &e.children[i]; child.name {
		case "script":
		case "style":
			a.share(child, "", "")
		case "defs":
			for j := range child.children {
				a.share(&child.children[j], "<defs>", "</defs>")
			}
		default:
			a.addChild(parent, i, child)
		}
	}
}

func isAnimatable(a attribute) bool {
	return slices.Contains(animatable, a.name) && a.value != "" && a.value != "currentColor" && !strings.ContainsAny(a.value, ";(")
}

func (a *Animation) addChild(parent *part, index int, e *element) {
	attributes := slices.DeleteFunc(e.attributes(), isInteractive)
	if slices.Contains(attributes, attribute{"display", "none"}) {
		return
	}
	content, fixed := "", slices.Clone(attributes)
	if !e.isContainer() {
		content = e.content
	}
	for i := range fixed {
		if isAnimatable(fixed[i]) {
			fixed[i].value = ";"
		}
	}
	frame, key := len(a.times)-1, variant{index, startTag(e.name, fixed) + ">" + content}
	p := parent.variants[key]
	if p == nil {
		p = &part{name: e.name, content: content, attributes: attributes, tracks: make([]track, len(attributes)), lastSeen: -1}
		parent.adopt(key, p)
		a.size += len(key.fixed) + 100
	}
	if p.lastSeen < frame-1 {
		a.set(&p.display, p.lastSeen+1, "none")
	}
	a.set(&p.display, frame, "inline")
	p.lastSeen = frame
	for i, attr := range attributes {
		if isAnimatable(attr) {
			a.set(&p.tracks[i], frame, attr.value)
		}
	}
	a.addChildren(p, e)
}

func (p *part) adopt(key variant, child *part) {
	if p.variants == nil {
		p.variants = map[variant]*part{}
	}
	for len(p.places) <= key.index {
		p.places = append(p.places, nil)
	}
	p.variants[key], p.places[key.index] = child, append(p.places[key.index], child)
}

// SVG returns a document that loops, with the last picture showing until end.
// Where animation is not supported, it shows the first.
func (a *Animation) SVG(end time.Duration) string {
	w := writer{times: a.times, length: end - a.times[0]}
	w.WriteString(startTag(a.root.name, a.root.attributes) + ">\n" + a.shared.String())
	w.children(&a.root, 0, len(a.times)-1)
	w.WriteString("</svg>\n")
	return w.String()
}

type writer struct {
	strings.Builder
	times  []time.Duration
	length time.Duration
}

// children writes those of a part that shows only between these frames.
func (w *writer) children(parent *part, first, last int) {
	for _, p := range slices.Concat(parent.places...) {
		w.part(p, first, last)
	}
}

func (w *writer) part(p *part, first, last int) {
	display := p.display
	if len(display) > 1 && display[1].frame == first && display[0].value == "none" {
		display = display[1:] // its parent hides it until then
	}
	if p.lastSeen < last {
		display = append(slices.Clip(display), change{p.lastSeen + 1, "none"})
	}
	attributes := slices.DeleteFunc(slices.Clone(p.attributes), func(a attribute) bool { return a.name == "display" })
	if display[0].value == "none" {
		attributes = append(attributes, attribute{"display", "none"})
	}
	w.WriteString(startTag(p.name, attributes) + ">" + p.content)
	w.animate("display", display)
	for i, t := range p.tracks {
		w.animate(p.attributes[i].name, t)
	}
	w.children(p, p.display[slices.IndexFunc(p.display, func(c change) bool { return c.value == "inline" })].frame, p.lastSeen)
	w.WriteString("</" + p.name + ">\n")
}

func (w *writer) animate(name string, t track) {
	if len(t) < 2 {
		return
	}
	values, times := make([]string, len(t)), make([]string, len(t))
	for i, c := range t {
		share := float64(w.times[c.frame]-w.times[0]) / float64(w.length)
		values[i], times[i] = c.value, strconv.FormatFloat(share, 'f', 5, 64)
	}
	times[0] = "0"
	w.WriteString(startTag("animate", []attribute{
		{"attributeName", name}, {"calcMode", "discrete"}, {"repeatCount", "indefinite"},
		{"dur", strconv.FormatFloat(w.length.Seconds(), 'f', 3, 64) + "s"},
		{"values", strings.Join(values, ";")}, {"keyTimes", strings.Join(times, ";")},
	}) + "/>")
}
