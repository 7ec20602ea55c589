package film

import (
	"github.com/gamebook/gamebook/internal/drawing"
)

// The opacity of the nearest and the farthest picture of a trail.
const nearOpacity, farOpacity = 0.45, 0.15

// A place is a shape within the groups around it.
type place struct {
	within *place
	form   drawing.Form
	values string // its numbers
}

// Trail returns the scene with those to come drawn faintly over it. Of each it
// takes only what no earlier one has, so that backdrops do not pile up.
func Trail(scene *drawing.List, toCome []*drawing.List) *drawing.List {
	shapes, seen := shapesOf(scene), map[place]*place{}
	unseen(shapes, nil, seen)
	cameras := camerasOf(shapes)
	var steps []*shape
	for i, next := range toCome {
		if news := unseen(seenBy(cameras, shapesOf(next)), nil, seen); news != nil {
			opacity := nearOpacity + (farOpacity-nearOpacity)*float64(i)/float64(len(toCome))
			steps = append(steps, group("<g opacity=\"\x00\">\n", news, drawing.NumberOf(opacity)))
		}
	}
	if steps == nil {
		return scene
	}
	var recorder drawing.Recorder
	record(&recorder, append(shapes, group(drawing.TrailStart+` pointer-events="none" aria-hidden="true">`+"\n", steps)))
	return recorder.Finish(scene.W, scene.H)
}

func group(tag string, children []*shape, numbers ...drawing.Number) *shape {
	return &shape{drawing.NewForm(drawing.Open, tag), numbers, "</g>\n", children}
}

// unseen returns the shapes that have not been seen in their places, and notes them.
func unseen(shapes []*shape, within *place, seen map[place]*place) (news []*shape) {
	for _, s := range shapes {
		if s.is(drawing.TilesStart) { // Other tiles come into view, but none has moved.
			continue
		}
		at := place{within, s.form, s.values()}
		isNew := seen[at] == nil
		if isNew {
			seen[at] = &at
		}
		if !s.form.Role.Opens() {
			if isNew {
				news = append(news, s)
			}
		} else if children := unseen(s.children, seen[at], seen); children != nil {
			tag := parse(s.form.Markup)
			news = append(news, &shape{drawing.NewForm(s.form.Role, startTag(tag.name, tag.attributes)+">\n"), s.numbers, s.end, children})
		}
	}
	return news
}

func (s *shape) values() string {
	var text []byte
	for _, n := range s.numbers {
		text = append(n.Append(text), ' ')
	}
	return string(text)
}

func record(r *drawing.Recorder, shapes []*shape) {
	for _, s := range shapes {
		r.Add(s.form.Role, []byte(s.form.Markup), s.numbers)
		if s.form.Role.Opens() {
			record(r, s.children)
			r.Add(drawing.Close, []byte(s.end), nil)
		}
	}
}
