package picture

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gamebook/gamebook/internal/drawing"
)

// Apply returns what a difference makes of old.
func Apply(old Picture, difference []byte) (next Picture, err error) {
	defer recoverMalformed(&err)
	r := reader{difference}
	return r.picture(old), nil
}

// Unmarshal undoes Marshal.
func Unmarshal(data []byte) (pictures []Picture, err error) {
	defer recoverMalformed(&err)
	for r := (reader{data}); len(r.rest) > 0; {
		pictures = append(pictures, r.files(r.picture(Picture{Widget: r.text("")})))
	}
	return pictures, nil
}

// recoverMalformed turns an index that is out of range into an error.
func recoverMalformed(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a malformed picture: %v", cause)
	}
}

type reader struct{ rest []byte }

func (r *reader) bytes(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) count() int {
	n, size := binary.Uvarint(r.rest)
	_ = r.bytes(size)[0] // There must be one.
	return int(n)
}

func (r *reader) text(old string) string {
	start, end := r.count(), r.count()
	return old[:start] + string(r.bytes(r.count())) + old[len(old)-end:]
}

// readList undoes writeList.
func readList[T any](r *reader, old []T, read func(old T) T, from func(source int)) []T {
	length := r.count()
	next := make([]T, 0, min(length, len(old)+len(r.rest)))
	if from == nil {
		from = func(int) {}
	}
	for i := 0; len(next) < length; {
		keep, drop, add := r.count(), r.count(), r.count()
		for end := i + keep; i < end; i++ {
			next = append(next, old[i])
			from(i)
		}
		for n := range add {
			var like T
			source := -1
			if n < drop {
				like, source = old[i+n], i+n
			}
			next = append(next, read(like))
			from(source)
		}
		i += drop
	}
	return next
}

func (r *reader) picture(p Picture) Picture {
	p.Gone = r.text(p.Gone)
	p.Views = readList(r, p.Views, r.view, nil)
	return p
}

func (r *reader) view(v View) View {
	v.Origins = readList(r, v.Origins, r.text, nil)
	v.Parts = readList(r, v.Parts, r.part, nil)
	return v
}

func (r *reader) part(p Part) Part {
	changed := r.count()
	for i, text := range p.texts() {
		if changed&(1<<i) != 0 {
			*text = r.text(*text)
		}
	}
	if changed&hasScene != 0 {
		p.Scene = r.scene(p.Scene)
	} else {
		p.Scene = nil
	}
	return p
}

func (r *reader) scene(old *drawing.List) *drawing.List {
	isWhole := old == nil
	if isWhole {
		old = &drawing.List{}
	}
	next := &drawing.List{W: old.W, H: old.H}
	if r.count() == 1 {
		next.W = math.Float64frombits(binary.LittleEndian.Uint64(r.bytes(8)))
		next.H = math.Float64frombits(binary.LittleEndian.Uint64(r.bytes(8)))
	}
	next.Forms = readList(r, old.Forms, func(old drawing.Form) drawing.Form {
		return drawing.NewForm(drawing.Role(r.count()), r.text(old.Markup))
	}, nil)
	if !isWhole {
		var sources []int
		next.Shapes = readList(r, shapesIn(old, next.Forms),
			func(uint32) uint32 { return uint32(r.count()) }, func(source int) { sources = append(sources, source) })
		next.Numbers = r.numbers(numbersFrom(old, next, sources))
		return next
	}
	length, slots := r.count(), 0
	next.Shapes = make([]uint32, min(length, len(r.rest)))
	rest := r.rest
	for i := range length {
		index, size := binary.Uvarint(rest)
		next.Shapes[i], slots, rest = uint32(index), slots+next.Forms[index].Slots, rest[size:]
	}
	r.rest = rest
	raw := r.bytes(4 * slots)
	next.Numbers = make([]drawing.Number, slots)
	for i := range next.Numbers {
		next.Numbers[i] = drawing.Number(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	return next
}

func (r *reader) numbers(numbers []drawing.Number) []drawing.Number {
	for at := 0; at < len(numbers); at += 8 {
		mask := r.bytes(1)[0]
		if mask == 0 {
			at += 8 * r.count()
		}
		for i := range 8 {
			if mask&(1<<i) != 0 {
				zigzag := uint32(r.count())
				numbers[at+i] += drawing.Number(zigzag>>1 ^ -(zigzag & 1))
			}
		}
	}
	return numbers
}
