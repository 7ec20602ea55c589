package scene_test

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamebook/gamebook/scene"
)

func TestVec(t *testing.T) {
	v, down := scene.Vec{X: 3, Y: 4}, scene.Vec{Y: 1}
	for name, pair := range map[string][2]scene.Vec{
		"arithmetic":   {v.Add(down).Mul(2).Sub(v), {X: 3, Y: 6}},
		"dot, length":  {{X: v.Dot(scene.Vec{X: 2, Y: -1}), Y: v.Len()}, {X: 2, Y: 5}},
		"unit":         {v.Unit(), {X: 0.6, Y: 0.8}},
		"unit of zero": {scene.Vec{}.Unit(), {}},
		"angles":       {{X: down.Angle(), Y: scene.Vec{}.Mul(-1).Angle()}, {X: math.Pi / 2}},
		"polar":        {scene.Polar(v.Angle(), 5), v},
		"clockwise":    {v.Rotate(math.Pi / 2), {X: -4, Y: 3}},
	} {
		if got, want := pair[0], pair[1]; !(math.Abs(got.X-want.X)+math.Abs(got.Y-want.Y) < 1e-9) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestOverlap(t *testing.T) {
	tile := scene.Rect{W: 10, H: 10}
	for name, test := range map[string]struct {
		a, b scene.Solid
		want bool
	}{
		"itself":           {tile, tile, true},
		"next tile":        {tile, scene.Rect{X: 10, W: 10, H: 10}, false},
		"negative sides":   {tile, scene.Rect{X: 12, Y: 12, W: -3, H: -3}, true},
		"rounded corner":   {tile, scene.Rect{X: 9, Y: 9, W: 10, H: 10, Radius: 5}, false},
		"circle within":    {tile, &scene.Circle{X: 5, Y: 5, R: 1}, true},
		"past a corner":    {tile, scene.Circle{X: 13, Y: 14, R: 5}, false},
		"over a corner":    {tile, scene.Circle{X: 13, Y: 14, R: 5.1}, true},
		"touching circles": {scene.Circle{R: 2}, scene.Circle{X: 3, Y: 4, R: 3}, false},
		"embedded":         {struct{ scene.Circle }{scene.Circle{R: 2.1}}, scene.Circle{X: 3, Y: 4, R: 3}, true},
		"no area":          {tile, scene.Rect{X: 5, H: 10}, false},
		"negative radius":  {tile, scene.Circle{X: 5, Y: 5, R: -1}, false},
		"NaN":              {tile, scene.Circle{X: math.NaN(), R: 1}, false},
		"infinite":         {tile, scene.Rect{W: math.Inf(1), H: 1}, false},
		"nil":              {tile, (*scene.Rect)(nil), false},
	} {
		if scene.Overlap(test.a, test.b) != test.want || scene.Overlap(test.b, test.a) != test.want {
			t.Errorf("%s: want %v both ways", name, test.want)
		}
	}
}

func TestContains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.IntRange(-8, 8).Draw(t, "x"), rapid.IntRange(-8, 8).Draw(t, "y")
		p := scene.Vec{X: float64(x), Y: float64(y)}
		if got := (scene.Circle{R: 5}).Contains(p); got != (x*x+y*y <= 25) {
			t.Errorf("circle: got %v", got)
		}
		if got := (scene.Rect{X: 4, Y: -2, W: -5, H: 4}).Contains(p); got != (x >= -1 && x < 4 && y >= -2 && y < 2) {
			t.Errorf("rectangle: got %v", got)
		}
	})
	if (scene.Rect{W: 9, H: 9, Radius: 4}).Contains(scene.Vec{X: 1, Y: 1}) || (scene.Circle{R: 1}).Contains(scene.Vec{X: math.NaN()}) {
		t.Error("a rounded corner or NaN counts")
	}
}

func TestEases(t *testing.T) {
	for ease, atHalf := range map[scene.Ease]float64{
		scene.EaseLinear: 0.5, scene.EaseIn: 0.125, scene.EaseOut: 0.875, scene.EaseInOut: 0.5,
		scene.EaseOvershoot: 1.0875, scene.EaseBounce: 0.8125, 99: 0.5,
	} {
		if got := ease.At(0.5); math.Abs(got-atHalf) > 1e-9 || ease.At(-1) != 0 || ease.At(math.NaN()) != 0 || ease.At(2) != 1 {
			t.Errorf("ease %d: got %v halfway, want %v, between 0 and 1", ease, got, atHalf)
		}
		for i := range 1000 {
			if step := ease.At(float64(i+1)/1000) - ease.At(float64(i)/1000); math.Abs(step) > 0.006 {
				t.Errorf("ease %d jumps by %v at %d/1000", ease, step, i)
			}
		}
	}
}

func TestTween(t *testing.T) {
	if zero := (scene.Tween[scene.Vec]{}); !zero.Done() || zero.Value() != (scene.Vec{}) {
		t.Error("the zero Tween is not done")
	}
	delayed := scene.Tween[float64]{From: 1, To: 3, Duration: 2 * time.Second, Elapsed: -2 * time.Second}
	for i, want := range []float64{1, 1, 1, 2, 3, 3} {
		if got := delayed.Value(); got != want || delayed.Done() != (want == 3) || delayed.Elapsed > delayed.Duration {
			t.Errorf("after %d s: got %v from %+v, want %v", i, got, delayed, want)
		}
		delayed.Advance(time.Second)
	}
}
