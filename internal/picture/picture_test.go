package picture_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/internal/drawing"
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/scene"
)

func of(parts ...picture.Part) picture.Picture {
	return picture.Picture{Views: []picture.View{{Parts: parts}}}
}

func partOf(s scene.Scene) picture.Part { return picture.Part{Kind: picture.SVG, Scene: drawing.Of(s)} }

// size returns that of the difference, which must make next of old.
func size(t *testing.T, old, next picture.Picture) int {
	t.Helper()
	difference := picture.AppendDifference(nil, old, next)
	if got, err := picture.Apply(old, difference); err != nil || !got.Equal(next) {
		t.Fatalf("got %v, %v, want %v", got, err, next)
	}
	return len(difference)
}

func TestADifferenceLeadsFromAnyPictureToAnyOther(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		pictures := []picture.Picture{{}, {Gone: "stopped"}}
		for _, s := range tabstest.Scenes(seed, 20) {
			parts := []picture.Part{
				partOf(s), {Kind: picture.Text, Data: strings.Repeat("é", r.IntN(3)) + "è"},
				{Kind: picture.Control, Data: "button", State: `{"n":1}`, Halt: "Stopped"}, {Kind: picture.PNG, Surface: "frame"},
			}
			next := of(parts[:r.IntN(5)]...)
			if r.IntN(3) == 0 {
				next.Views = append(next.Views, picture.View{Origins: []string{"a", "b"}[r.IntN(2):], Parts: parts[r.IntN(4):]})
			}
			size(t, pictures[len(pictures)-1], next)
			size(t, pictures[r.IntN(len(pictures))], next)
			pictures = append(pictures, next)
		}
		data := picture.Marshal(nil, pictures)
		if got, err := picture.Unmarshal(data); err != nil || !slices.EqualFunc(got, pictures, picture.Picture.Equal) {
			t.Fatalf("seed %d: whole pictures did not survive: %v", seed, err)
		}
		if _, err := picture.Unmarshal(data[:len(data)-1]); err == nil {
			t.Fatalf("seed %d: data that is cut short gave no error", seed)
		}
	}
}

func TestADifferenceIsAsLongAsWhatHasChanged(t *testing.T) {
	circles := func(change func(i int, c *scene.Circle)) picture.Picture {
		all := make([]scene.Circle, 1000)
		for i := range all {
			x, y := math.Sincos(float64(i))
			all[i] = scene.Circle{X: 200 + 190*x, Y: 100 + 90*y, R: 2, Fill: []string{"red", "gold", "teal"}[i*i%7%3]}
			change(i, &all[i])
		}
		return of(partOf(scene.New(400, 200, scene.All(all))))
	}
	only := func(n int, change func(*scene.Circle)) picture.Picture {
		return circles(func(i int, c *scene.Circle) {
			if i == n {
				change(c)
			}
		})
	}
	var lines []picture.Part
	for i := range 500 {
		lines = append(lines, picture.Part{Kind: picture.Text, Data: strings.Repeat("-", i)})
	}
	still := only(-1, nil)
	for name, test := range map[string]struct {
		old, next picture.Picture
		most      int
	}{
		"all move":        {still, circles(func(_ int, c *scene.Circle) { c.X, c.Y = c.X+1.5, c.Y-0.7 }), 5000},
		"one moves":       {still, only(500, func(c *scene.Circle) { c.X++ }), 50},
		"one has a fill":  {still, only(500, func(c *scene.Circle) { c.Fill = "blue" }), 120},
		"one goes":        {still, only(500, func(c *scene.Circle) { c.R = -1 }), 120},
		"a line is added": {of(lines[:499]...), of(lines[1:]...), 550},
	} {
		if got := size(t, test.old, test.next); got > test.most {
			t.Errorf("%s: %d bytes, want at most %d", name, got, test.most)
		}
	}
}
