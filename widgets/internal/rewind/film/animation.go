package film

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamebook/gamebook/internal/drawing"
)

// animatable are the attributes that every browser's <animate> can set.
var animatable = strings.Fields("x y width height cx cy r rx ry x1 y1 x2 y2 points d fill stroke stroke-width opacity font-size")

// An Animation collects pictures. An element that keeps its place from one to the
// next is written once, with the changes to its attributes.
type Animation struct {
	width, height float64
	root          part
	times         []time.Duration
	defined       map[string]bool
	shared        strings.Builder // definitions and styles
	size          int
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
func (a *Animation) Add(at time.Duration, scene *drawing.List) {
	if a.times == nil {
		a.width, a.height, a.defined = scene.W, scene.H, map[string]bool{}
	}
	a.times = append(a.times, at)
	a.addChildren(&a.root, shapesOf(scene))
}

// Size returns about how many bytes the SVG would have.
func (a *Animation) Size() int { return a.size + a.shared.Len() }

func (a *Animation) set(t *track, frame int, value string) {
	if len(*t) == 0 || (*t)[len(*t)-1].value != value {
		*t = append(*t, change{frame, value})
		a.size += len(value) + len(";0.12345;")
	}
}

func (a *Animation) share(markup string) {
	if !a.defined[markup] {
		a.defined[markup] = true
		a.shared.WriteString(markup)
	}
}

// define puts the content of a file in once, however many pictures name it.
func (a *Animation) define(s *shape) {
	if markup := s.whole(); !a.defined[markup] {
		a.defined[markup] = true
		a.shared.WriteString("<defs>" + embedded(s, markup) + "</defs>\n")
	}
}

// embedded returns the markup of s, with the content of its file if it names one.
func embedded(s *shape, markup string) string {
	list := &drawing.List{Forms: []drawing.Form{s.form}}
	if with := list.Embedded(); with != list {
		return drawing.Fill(with.Forms[0].Markup, s.numbers)
	}
	return markup
}

func (a *Animation) addChildren(parent *part, shapes []*shape) {
	for i, s := range shapes {
		if slices.Contains(parent.attributes, attribute{holdsTiles, ""}) {
			// A tile keeps its place in the map, whichever others are in view.
			a.addChild(parent, 0, element{name: "g", content: drawing.Fill(s.form.Markup, s.numbers)}, nil)
			continue
		}
		s = animatableForm(s)
		switch e := parse(embedded(s, s.markup())); {
		case e.name == "", e.name == "script":
		case e.name == "defs" && s.form.Role.Opens():
			for _, child := range s.children {
				a.define(child)
			}
		case e.name == "defs", e.name == "style":
			a.share(s.whole())
		default:
			a.addChild(parent, i, e, s.children)
		}
	}
}

func isAnimatable(a attribute) bool {
	isArguments := a.name == "transform" && strings.Trim(a.value, "0123456789.e+- ") == ""
	return (isArguments || slices.Contains(animatable, a.name)) && a.value != "" && a.value != "currentColor" && !strings.ContainsAny(a.value, ";(")
}

func (a *Animation) addChild(parent *part, index int, e element, children []*shape) {
	attributes, content := e.attributes, e.content
	if slices.Contains(attributes, attribute{"display", "none"}) {
		return
	}
	fixed := slices.Clone(attributes)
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
	a.addChildren(p, children)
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
	w.WriteString(a.shared.String())
	w.children(&a.root, 0, len(a.times)-1)
	return drawing.Document(a.width, a.height, w.Bytes())
}

type writer struct {
	bytes.Buffer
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
	function := ""
	if len(attributes) > 1 && attributes[0].name == moves {
		function, attributes = attributes[0].value, attributes[1:]
		attributes[0].value = function + "(" + attributes[0].value + ")"
	}
	w.WriteString(startTag(p.name, attributes) + ">" + p.content)
	w.animate("display", "", display)
	for i, t := range p.tracks {
		w.animate(p.attributes[i].name, function, t)
	}
	w.children(p, p.display[slices.IndexFunc(p.display, func(c change) bool { return c.value == "inline" })].frame, p.lastSeen)
	w.WriteString("</" + p.name + ">\n")
}

// animate takes a function only for a transform.
func (w *writer) animate(name, function string, t track) {
	if len(t) < 2 {
		return
	}
	values, times := make([]string, len(t)), make([]string, len(t))
	for i, c := range t {
		share := float64(w.times[c.frame]-w.times[0]) / float64(w.length)
		values[i], times[i] = c.value, strconv.FormatFloat(share, 'f', 5, 64)
	}
	times[0] = "0"
	element := "animate"
	if function != "" {
		element = `animateTransform type="` + function + `"`
	}
	w.WriteString(startTag(element, []attribute{
		{"attributeName", name}, {"calcMode", "discrete"}, {"repeatCount", "indefinite"},
		{"dur", strconv.FormatFloat(w.length.Seconds(), 'f', 3, 64) + "s"},
		{"values", strings.Join(values, ";")}, {"keyTimes", strings.Join(times, ";")},
	}) + "/>")
}
