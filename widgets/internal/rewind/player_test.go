package rewind

import (
	"slices"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
)

// A fuse sets a timer when it is lit.
type fuse struct {
	length time.Duration
	got    []any
}

func (f *fuse) Handle(c *actor.Context, msg any) {
	f.got = append(f.got, msg)
	if msg == "lit" {
		c.After(f.length, "bang")
	}
}

func TestTimersFireAsTheCodeOfTodaySetsThem(t *testing.T) {
	recorded := []*entry{{message: "lit"}, {message: "step", at: time.Second}, {at: 2 * time.Second, rare: &rare{timer: 1}}, {message: "step", at: 3 * time.Second}}
	for _, e := range recorded {
		e.backdrop = &backdrop{}
	}
	for length, want := range map[time.Duration][]any{
		2 * time.Second: {"lit", "step", "bang", "step"},
		time.Second / 2: {"lit", "bang", "step", "step"},
		time.Minute:     {"lit", "step", "step"},
	} {
		f := &fuse{length: length}
		p := player{loader: &loader{copier: &clone.Copier{}}, handler: new(actor.Handler(f)), context: &actor.Context{}}
		p.run(func() {
			for n, e := range recorded {
				if err := p.step(n, e); err != nil || !p.context.Replaying() {
					t.Errorf("at message %d: %v", n, err)
				}
			}
		})
		if !slices.Equal(f.got, want) {
			t.Errorf("with a fuse of %v it got %v, want %v", length, f.got, want)
		}
	}
}
