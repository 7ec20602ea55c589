package timeline

import (
	"fmt"
	"iter"

	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/disk"
	"github.com/gamebook/gamebook/widgets/internal/rewind"
)

// A Recording plays a file of [Timeline.Save] on a state, under today's code. It
// does so on the calling goroutine, with no actor and no delay, so a panic in
// Handle is the caller's.
//
//	game := &Game{}
//	recording, err := timeline.Load("tunnel.json", game)
//	if err != nil {
//		t.Fatal(err)
//	}
//	for n := range recording.Steps() {
//		if game.ball.Y < 0 {
//			t.Fatalf("the ball is through the wall after message %d", n)
//		}
//	}
type Recording struct{ inner *rewind.Recording }

// Load runs the Init of state, which must be a pointer, and then makes it the state
// that the file starts with. Handles, such as a speaker, and fields that are newer
// than the file keep the values that they have after Init.
//
// A file names the types of messages, and of what the state's interfaces hold. Load
// knows Gamebook's, and those that it finds in state. Give it an example of any
// other, and any function that the state holds:
//
//	timeline.Load("tunnel.json", game, Respawn{}, &Rock{})
func Load(path string, state actor.Handler, examples ...any) (*Recording, error) {
	data, err := disk.Read(path, rewind.MaxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("timeline: %w", err)
	}
	inner, err := rewind.Open(data, state, examples)
	if err != nil {
		return nil, fmt.Errorf("timeline: loading %s: %w", path, err)
	}
	return &Recording{inner}, nil
}

// Len returns the number of messages.
func (r *Recording) Len() int { return r.inner.Len() }

// Steps handles the remaining messages, and after each yields its number, from 1,
// and the message.
func (r *Recording) Steps() iter.Seq2[int, any] {
	return func(yield func(int, any) bool) {
		for {
			if n, message, ok := r.inner.Step(); !ok || !yield(n, message) {
				return
			}
		}
	}
}

// Replay handles all the remaining messages.
func (r *Recording) Replay() {
	for range r.Steps() {
	}
}

// Diff returns nil if the state is as it was at the end of the recording, and else
// an error that names a field that is not.
func (r *Recording) Diff() error { return r.inner.Diff() }
