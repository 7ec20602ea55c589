package picture

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A picture travels as its difference from an old one, which may be empty. The
// browser's side is difference.js. A count is an unsigned varint.
//
//	picture  text(Gone) list(view)
//	view     list(text, for an origin) list(part)
//	part     a count with a bit for each text that has changed, and a sixth for having a scene; text...; scene
//	scene    a count that is 1 if W and H follow as float64s; list(form) list(count, for a shape) numbers.
//	         With no old scene, the shapes are only their length and their counts, and each number is four bytes.
//	form     count(Role) text(Markup)
//	text     counts of the bytes that stay at the start, that stay at the end, and that follow; those bytes
//	list     its length; then counts of the old items to keep, of those to drop and of the new
//	         that follow, until it is full. The nth new item is a difference from the nth dropped.
//	numbers  for each eight, a byte with a bit for each that has changed, and the changes as signed
//	         varints. A zero byte has a count after it, of further eights without a change.

const (
	hasScene = 1 << 5
	// lookAhead is how many items may come or go in one place before a list loses its match.
	lookAhead = 32
)

// AppendDifference appends what makes next of old.
func AppendDifference(out []byte, old, next Picture) []byte {
	w := writer{out}
	w.text(old.Gone, next.Gone)
	writeList(&w, old.Views, next.Views, View.Equal, w.view, nil)
	return w.out
}

// Marshal appends whole pictures, for another process to Unmarshal.
func Marshal(out []byte, pictures []Picture) []byte {
	for _, p := range pictures {
		w := writer{out}
		w.text("", p.Widget)
		w.out = AppendDifference(w.out, Picture{}, p)
		w.files(p)
		out = w.out
	}
	return out
}

type writer struct{ out []byte }

func (w *writer) counts(counts ...int) {
	for _, n := range counts {
		w.out = binary.AppendUvarint(w.out, uint64(n))
	}
}

func (w *writer) text(old, next string) {
	// A tab counts the bytes of the text as it has decoded it.
	old, next = strings.ToValidUTF8(old, "\uFFFD"), strings.ToValidUTF8(next, "\uFFFD")
	start, end, most := 0, 0, min(len(old), len(next))
	for start < most && old[start] == next[start] {
		start++
	}
	for start+end < most && old[len(old)-1-end] == next[len(next)-1-end] {
		end++
	}
	w.counts(start, end, len(next)-start-end)
	w.out = append(w.out, next[start:len(next)-end]...)
}

// writeList tells from, unless that is nil, the index of the old item that each is or comes from, or -1.
func writeList[T any](w *writer, old, next []T, same func(old, next T) bool, write func(old, next T), from func(source int)) {
	w.counts(len(next))
	if from == nil {
		from = func(int) {}
	}
	for i := 0; len(next) > 0; {
		keep := 0
		for ; i < len(old) && keep < len(next) && same(old[i], next[keep]); i, keep = i+1, keep+1 {
			from(i)
		}
		next = next[keep:]
		drop, add := untilSame(old[i:], next, same)
		w.counts(keep, drop, add)
		for n, item := range next[:add] {
			var like T
			source := -1
			if n < drop {
				like, source = old[i+n], i+n
			}
			write(like, item)
			from(source)
		}
		i, next = i+drop, next[add:]
	}
}

// untilSame returns how many items to pass over in each list for them to match again.
func untilSame[T any](old, next []T, same func(old, next T) bool) (drop, add int) {
	if len(old) == 0 || len(next) == 0 {
		return 0, len(next)
	}
	for n := 1; n < min(lookAhead, max(len(old), len(next))); n++ {
		for _, step := range [...][2]int{{n, n}, {n, 0}, {0, n}} {
			if step[0] < len(old) && step[1] < len(next) && same(old[step[0]], next[step[1]]) {
				return step[0], step[1]
			}
		}
	}
	return min(lookAhead, len(old)), min(lookAhead, len(next))
}

func equal[T comparable](a, b T) bool { return a == b }

func (w *writer) view(old, next View) {
	writeList(w, old.Origins, next.Origins, equal, w.text, nil)
	writeList(w, old.Parts, next.Parts, Part.Equal, w.part, nil)
}

func (w *writer) part(old, next Part) {
	before, after, changed := old.texts(), next.texts(), 0
	for i := range after {
		if *before[i] != *after[i] {
			changed |= 1 << i
		}
	}
	if next.Scene != nil {
		changed |= hasScene
	}
	w.counts(changed)
	for i := range after {
		if changed&(1<<i) != 0 {
			w.text(*before[i], *after[i])
		}
	}
	if next.Scene != nil {
		w.scene(old.Scene, next.Scene)
	}
}

func (w *writer) scene(old, next *drawing.List) {
	isWhole := old == nil
	if isWhole {
		old = &drawing.List{}
	}
	if old.W == next.W && old.H == next.H {
		w.counts(0)
	} else {
		w.counts(1)
		w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(next.W))
		w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(next.H))
	}
	writeList(w, old.Forms, next.Forms, equal, func(old, next drawing.Form) {
		w.counts(int(next.Role))
		w.text(old.Markup, next.Markup)
	}, nil)
	if isWhole {
		w.wholeShapes(next)
		return
	}
	if slices.Equal(old.Forms, next.Forms) && slices.Equal(old.Shapes, next.Shapes) && len(next.Shapes) > 0 {
		w.counts(len(next.Shapes), len(next.Shapes), 0, 0) // Only numbers have changed, as in most frames.
		w.numbers(old.Numbers, next.Numbers)
		return
	}
	sources := make([]int, 0, len(next.Shapes))
	writeList(w, shapesIn(old, next.Forms), next.Shapes, equal,
		func(_, index uint32) { w.counts(int(index)) }, func(source int) { sources = append(sources, source) })
	w.numbers(numbersFrom(old, next, sources), next.Numbers)
}

func (w *writer) wholeShapes(l *drawing.List) {
	w.counts(len(l.Shapes))
	out := slices.Grow(w.out, len(l.Shapes)+4*len(l.Numbers))
	for _, index := range l.Shapes {
		out = binary.AppendUvarint(out, uint64(index))
	}
	for _, n := range l.Numbers {
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}
	w.out = out
}

// shapesIn returns the shapes of l as indexes of other forms. One that those lack is past their end.
func shapesIn(l *drawing.List, forms []drawing.Form) []uint32 {
	if len(l.Shapes) == 0 {
		return nil
	}
	indexes := make(map[drawing.Form]uint32, len(forms))
	for i, form := range forms {
		indexes[form] = uint32(i) + 1
	}
	moved := make([]uint32, len(l.Forms))
	for i, form := range l.Forms {
		moved[i] = indexes[form] - 1
	}
	shapes := make([]uint32, len(l.Shapes))
	for i, index := range l.Shapes {
		shapes[i] = moved[index]
	}
	return shapes
}

// numbersFrom gives each shape of next the numbers of its source in old if that has as many, and else zeros.
func numbersFrom(old, next *drawing.List, sources []int) (numbers []drawing.Number) {
	var ofOld [][]drawing.Number
	for _, own := range old.All() {
		ofOld = append(ofOld, own)
	}
	for i, index := range next.Shapes {
		if slots := next.Forms[index].Slots; sources[i] >= 0 && len(ofOld[sources[i]]) == slots {
			numbers = append(numbers, ofOld[sources[i]]...)
		} else {
			numbers = append(numbers, make([]drawing.Number, slots)...)
		}
	}
	return numbers
}

func (w *writer) numbers(old, next []drawing.Number) {
	out := w.out
	if len(next) > 64 { // A few numbers are mostly still, and fit the room that there is.
		out = slices.Grow(out, 2*len(next))
	}
	for at := 0; at < len(next); at += 8 {
		mask := len(out)
		out = append(out, 0)
		for i, n := range next[at:min(at+8, len(next))] {
			if change := int32(n - old[at+i]); change != 0 {
				out[mask] |= 1 << i
				out = binary.AppendVarint(out, int64(change))
			}
		}
		if out[mask] != 0 {
			continue
		}
		still := uint64(0)
		for ; at+16 <= len(next) && slices.Equal(old[at+8:at+16], next[at+8:at+16]); at += 8 {
			still++
		}
		out = binary.AppendUvarint(out, still)
	}
	w.out = out
}
