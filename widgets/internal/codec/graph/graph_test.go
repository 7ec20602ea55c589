package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/gamebook/gamebook/widgets"
)

type rock struct{ size int }

type field struct {
	rocks  []rock
	target *rock
	last   any
	self   *field
	frame  *widgets.Frame
	random *rand.Rand
}

func TestSharingInterfacesAndHandles(t *testing.T) {
	old := &field{rocks: []rock{{1}, {2}}, last: rock{3}, frame: widgets.NewFrame(), random: rand.New(&rand.PCG{})}
	old.target, old.self = &old.rocks[1], old
	tree, err := NewCodec(old, old.random).Encode(&old)
	if err != nil {
		t.Fatal(err)
	}
	frame, random := widgets.NewFrame(), rand.New(&rand.PCG{})
	got := &field{frame: frame}
	if err := NewCodec(got, random).Decode(tree, &got); err != nil {
		t.Fatal(err)
	}
	if got.target != &got.rocks[1] || got.target.size != 2 || got.self != got || got.last != (rock{3}) || got.frame != frame || got.random != random {
		t.Errorf("got %+v", got)
	}
}
