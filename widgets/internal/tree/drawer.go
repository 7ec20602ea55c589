package tree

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

// maxDrawn is how many frames one Drawer answers for.
const maxDrawn = 64

// A Drawer is an actor, a listener or a loop over a stream. The frames that it
// was the last to draw into say when it halts. It is safe for concurrent use.
type Drawer struct {
	// Guarded by drawers.
	halt   string
	frames map[weak.Pointer[Widget]]bool
}

// drawers is locked before mu.
var drawers = struct {
	sync.Mutex
	byFrame map[weak.Pointer[Widget]]*Drawer
}{byFrame: map[weak.Pointer[Widget]]*Drawer{}}

// Enter makes p the drawer of the calling goroutine, unless that has one. Once
// it leaves, its frames stay as they are.
func (p *Drawer) Enter() (leave func()) {
	if scope.Role[*Drawer]() != nil {
		return func() {}
	}
	leaveRole := scope.Assume(p)
	return func() {
		leaveRole()
		drawers.Lock()
		defer drawers.Unlock()
		for frame := range p.frames {
			delete(drawers.byFrame, frame)
		}
		clear(p.frames)
	}
}

// Draws notes that the calling goroutine is drawing into a frame.
func Draws(frame *Widget) {
	p, key := scope.Role[*Drawer](), weak.Make(frame)
	drawers.Lock()
	defer drawers.Unlock()
	if last := drawers.byFrame[key]; last != nil {
		delete(last.frames, key)
		delete(drawers.byFrame, key)
	}
	if p == nil || len(p.frames) >= maxDrawn {
		frame.setHalt("")
		return
	}
	if p.frames == nil {
		p.frames = map[weak.Pointer[Widget]]bool{}
	}
	drawers.byFrame[key], p.frames[key] = p, true
	frame.setHalt(p.halt)
}

// Halt says on p's pictures why they no longer move, or with "" that they do again. Stopped is final.
func (p *Drawer) Halt(reason string) {
	drawers.Lock()
	defer drawers.Unlock()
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
	mu.Lock()
	defer mu.Unlock()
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
