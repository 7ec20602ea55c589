package drawing

import "slices"

// maxKnownBytes bounds the markup that a Recorder remembers from earlier lists.
const maxKnownBytes = 64 << 10

// A Recorder makes lists, one after another. The zero value is ready for use.
//
// Its lists share what they can. That saves making a game's forms anew for each
// picture, and texts that share their memory are compared at once.
type Recorder struct {
	forms   []Form
	shapes  []uint32
	numbers []Number

	known      map[string]*knownForm // by markup
	knownBytes int
	finished   int // lists
	lastForms  []Form
	lastShapes []uint32
}

// A knownForm has that index in the last list that has used it, counted from 1.
type knownForm struct {
	markup string
	list   int
	index  uint32
}

// Add puts a shape on top. It keeps neither slice.
func (r *Recorder) Add(role Role, markup []byte, numbers []Number) {
	r.numbers = append(r.numbers, numbers...)
	if n := len(r.shapes); n > 0 && r.forms[r.shapes[n-1]].Markup == string(markup) {
		r.shapes = append(r.shapes, r.shapes[n-1])
		return
	}
	form := r.known[string(markup)]
	if form == nil {
		if r.known == nil {
			r.known = map[string]*knownForm{}
		}
		form = &knownForm{markup: string(markup)}
		r.known[form.markup], r.knownBytes = form, r.knownBytes+len(markup)
	}
	if form.list != r.finished+1 {
		form.list, form.index = r.finished+1, uint32(len(r.forms))
		r.forms = append(r.forms, Form{role, form.markup, len(numbers)})
	}
	r.shapes = append(r.shapes, form.index)
}

// Repeat adds a shape with the form of the last.
func (r *Recorder) Repeat(numbers []float64) {
	r.shapes = append(r.shapes, r.shapes[len(r.shapes)-1])
	for _, n := range numbers {
		r.numbers = append(r.numbers, NumberOf(n))
	}
}

// Finish returns the shapes so far as a list of that size, and starts anew.
func (r *Recorder) Finish(w, h float64) *List {
	r.lastForms, r.lastShapes = sharedCopy(r.forms, r.lastForms), sharedCopy(r.shapes, r.lastShapes)
	l := &List{w, h, r.lastForms, r.lastShapes, slices.Clone(r.numbers)}
	r.finished++
	if r.knownBytes > maxKnownBytes {
		clear(r.known)
		r.knownBytes = 0
	}
	clear(r.forms)
	r.forms, r.shapes, r.numbers = r.forms[:0], r.shapes[:0], r.numbers[:0]
	return l
}

// sharedCopy has no room to spare, so that appending to it changes no other list.
func sharedCopy[T comparable](items, last []T) []T {
	if slices.Equal(items, last) {
		return last
	}
	return slices.Clip(slices.Clone(items))
}
