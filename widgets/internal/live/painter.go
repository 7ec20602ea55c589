package live

import (
	"slices"
	"sync"
	"weak"

	"github.com/gamebook/gamebook/internal/scope"
)

// What a picture says when it no longer moves. Guests read these too.
const (
	Stopped = "Stopped"
	Paused  = "Paused by an error, until its code is changed"
)

// maxPainted is how many frames one Painter answers for.
const maxPainted = 64

// A Painter is an actor, a listener or a loop over a stream. The frames that it
// was the last to draw into say when it halts. It is safe for concurrent use.
type Painter struct {
	// Guarded by painters.
	halt   string
	frames map[weak.Pointer[Widget]]bool
}

// painters is locked before tree.
var painters = struct {
	sync.Mutex
	byFrame map[weak.Pointer[Widget]]*Painter
}{byFrame: map[weak.Pointer[Widget]]*Painter{}}

// Enter makes p the painter of the calling goroutine, unless that has one. Once
// it leaves, its frames stay as they are.
func (p *Painter) Enter() (leave func()) {
	if scope.Role[*Painter]() != nil {
		return func() {}
	}
	leaveRole := scope.Assume(p)
	return func() {
		leaveRole()
		painters.Lock()
		defer painters.Unlock()
		for frame := range p.frames {
			delete(painters.byFrame, frame)
		}
		clear(p.frames)
	}
}

// Paints notes that the calling goroutine is drawing into a frame.
func Paints(frame *Widget) {
	p, key := scope.Role[*Painter](), weak.Make(frame)
	painters.Lock()
	defer painters.Unlock()
	if last := painters.byFrame[key]; last != nil {
		delete(last.frames, key)
		delete(painters.byFrame, key)
	}
	if p == nil || len(p.frames) >= maxPainted {
		frame.setHalt("")
		return
	}
	if p.frames == nil {
		p.frames = map[weak.Pointer[Widget]]bool{}
	}
	painters.byFrame[key], p.frames[key] = p, true
	frame.setHalt(p.halt)
}

// Halt says on p's pictures why they no longer move, or with "" that they do again. Stopped is final.
func (p *Painter) Halt(reason string) {
	painters.Lock()
	defer painters.Unlock()
	if p.halt == Stopped {
		return
	}
	p.halt = reason
	for key := range p.frames {
		if frame := key.Value(); frame != nil {
			frame.setHalt(reason)
		}
	}
}

func (w *Widget) setHalt(reason string) {
	tree.Lock()
	defer tree.Unlock()
	if w.halt != reason {
		w.halt = reason
		w.changed(map[*Widget]bool{})
	}
}

// markHalt puts a frame's reason on its first scene or image, or else before all that it shows.
func (f *flattener) markHalt(reason string, start int) {
	isPicture := func(p Picture) bool { return (p.Format == Scene || p.Format == Pixels) && p.Halt == "" }
	if i := slices.IndexFunc(f.out[start:], isPicture); i >= 0 {
		f.out[start+i].Halt = reason
	} else {
		f.out = slices.Insert(f.out, start, Picture{Format: Text, Halt: reason})
	}
}
