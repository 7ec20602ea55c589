package scene_test

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gamebook/gamebook/scene"
)

type Ball struct{ X, Y, DX float64 }

func (b *Ball) Render(c *scene.Canvas) {
	c.Draw(scene.Circle{X: b.X, Y: b.Y, R: 8, Fill: "tomato"})
}

func (b *Ball) Step(s scene.Scene) {
	if w, _ := s.Size(); b.X+b.DX > w {
		b.DX = -b.DX
	}
	b.X += b.DX
}

// printElements prints the elements of s that have the given name.
func printElements(s scene.Scene, name string) {
	for line := range strings.Lines(scene.SVG(s)) {
		if strings.HasPrefix(line, "<"+name) {
			fmt.Print(line)
		}
	}
}

func Example() {
	court := scene.New(400, 200)
	ball := &Ball{X: 399, Y: 100, DX: 3}
	ball.Step(court)
	printElements(court.Add(ball), "circle")
	// Output: <circle cx="396" cy="100" r="8" fill="tomato"/>
}

func ExampleAll() {
	bricks := []scene.Rect{{W: 9, H: 4}, {X: 10, W: 9, H: 4}}
	printElements(scene.New(20, 10, scene.All(bricks)), "rect")
	// Output:
	// <rect x="0" y="0" width="9" height="4"/>
	// <rect x="10" y="0" width="9" height="4"/>
}

type Egg struct{}

func (Egg) Render(c *scene.Canvas) { c.SVG().Ellipse(5, 5, 3, 4) }

func ExampleCanvas_SVG() {
	printElements(scene.New(10, 10, Egg{}), "ellipse")
	// Output: <ellipse cx="5.00" cy="5.00" rx="3.00" ry="4.00" />
}

func ExampleTween() {
	slide := scene.Tween[scene.Vec]{To: scene.Vec{X: 80}, Duration: 100 * time.Millisecond, Ease: scene.EaseOut}
	for !slide.Done() {
		slide.Advance(50 * time.Millisecond) // in a game, the Every of a tick
		fmt.Println(slide.Value())
	}
	// Output:
	// {70 0}
	// {80 0}
}

func ExampleOverlap() {
	paddle := scene.Rect{X: 10, W: 2, H: 40}
	fmt.Println(scene.Overlap(scene.Circle{X: 5, Y: 20, R: 8}, paddle))
	fmt.Println(scene.Overlap(scene.Circle{X: 4, Y: 46, R: 8}, paddle))
	// Output:
	// true
	// false
}

func ExampleRotate() {
	ship := scene.Polygon{Points: []scene.Vec{{X: 10}, {X: -6, Y: 5}, {X: -6, Y: -5}}}
	printElements(scene.New(100, 100, scene.Translate(50, 50, scene.Rotate(math.Pi/2, ship))), "g")
	// Output:
	// <g transform="translate(50 50)">
	// <g transform="rotate(90)">
}

func ExampleClickable() {
	printElements(scene.New(100, 40, scene.Clickable("Deal", scene.Rect{W: 100, H: 40, Radius: 8})), "g")
	// Output: <g data-label="Deal" role="button" tabindex="0" aria-label="Deal">
}
