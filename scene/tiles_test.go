package scene_test

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/internal/assets/assetstest"
	lists "github.com/gamebook/gamebook/internal/drawing"
	"github.com/gamebook/gamebook/scene"
)

var (
	sheet         = scene.Sheet{URL: "tiles.png", W: 10, H: 10, Columns: 4}
	spritePattern = regexp.MustCompile(`data-sprite="\w+" transform="translate\((.*?)\) scale\((.*?)\)( matrix)?.* x="(.*?)" y="(.*?)"/></g>`)
)

// spritesIn describes each as its place, its scale, and the corner of its cut.
func spritesIn(objects ...scene.Renderer) (sprites []string) {
	for _, m := range spritePattern.FindAllStringSubmatch(scene.SVG(scene.New(100, 60, objects...)), -1) {
		sprites = append(sprites, fmt.Sprintf("at %s by %s%s of %s %s", m[1], m[2], m[3], strings.TrimPrefix(m[4], "-"), strings.TrimPrefix(m[5], "-")))
	}
	return sprites
}

func expectSprites(t *testing.T, object scene.Renderer, want ...string) {
	t.Helper()
	if got := spritesIn(object); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSpritesAreCutPlacedAndFlipped(t *testing.T) {
	expectSprites(t, scene.All([]scene.Sprite{
		{Sheet: sheet, N: 6, X: 1, Y: 2}, {Sheet: sheet, N: 1, W: 20, H: 30, FlipX: true}, {Sheet: sheet, N: -1}, {Sheet: sheet, X: math.NaN()},
		{Sheet: scene.Sheet{URL: "row.png", W: 10, H: 5}, N: 6, FlipY: true, Transparency: 0.5},
	}), "at 1 2 by 1 1 of 20 10", "at 20 0 by -2 3 of 10 0", "at 0 5 by 1 -1 of 60 0")
}

func TestADocumentHoldsEachFileOnce(t *testing.T) {
	assetstest.Folder(t, "tiles.png", assetstest.PNG(40, 40, color.Black), "a&b.png", assetstest.PNG(1, 1, color.Black))
	svg := scene.SVG(scene.New(9, 9, scene.Sprite{Sheet: sheet}, scene.Image{URL: "a&b.png"}, scene.Sprite{Sheet: sheet, Transparency: 0.1}))
	if n := strings.Count(svg, `href="data:image/png`); n != 2 {
		t.Errorf("it holds %d files:\n%s", n, svg)
	}
}

func TestOnlyTheTilesInViewAreDrawn(t *testing.T) {
	tiles := scene.Tiles{Sheet: sheet, Rows: slices.Repeat([][]int{make([]int, 500)}, 500)}
	camera := func(zoom float64) scene.Renderer {
		return scene.Camera{X: 2005, Y: 3000, Zoom: zoom, Objects: []scene.Renderer{tiles}}
	}
	for want, object := range map[int]scene.Renderer{
		60: tiles, 66: camera(0), 20: camera(2), 0: scene.Translate(100, 0, tiles), 30: scene.Translate(50, 0, scene.Rotate(math.Pi/2, scene.Translate(0.001, 0.001, tiles))),
	} {
		if got := len(spritesIn(object)); got != want {
			t.Errorf("%d tiles are drawn, want %d", got, want)
		}
	}
	if x, y := lists.Of(scene.New(100, 60, scene.Translate(10, 0, camera(2)))).World(80, 20); x != 2015 || y != 2995 {
		t.Errorf("the point is at %v, %v in the world", x, y)
	}
}

// The model creeps along the way in steps much smaller than a tile.
func TestMoveAgreesWithCreepingAtAnySpeed(t *testing.T) {
	r, stops := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		tiles := scene.Tiles{Sheet: sheet, X: -3.3, Y: 7, Size: 8}
		var solids []scene.Rect
		for y := range 10 {
			row := make([]int, 8+r.IntN(3))
			for x := range row {
				if row[x] = -r.IntN(7); row[x] == 0 {
					solids = append(solids, scene.Rect{X: tiles.X + 8*float64(x), Y: tiles.Y + 8*float64(y), W: 8, H: 8})
				}
			}
			tiles.Rows = append(tiles.Rows, row)
		}
		isFree := func(b scene.Rect) bool {
			return !slices.ContainsFunc(solids, func(s scene.Rect) bool { return b.X < s.X+8 && s.X < b.X+b.W && b.Y < s.Y+8 && s.Y < b.Y+b.H })
		}
		box := scene.Rect{X: 110*r.Float64() - 20, Y: 110*r.Float64() - 10, W: 1 + 12*r.Float64(), H: 1 + 12*r.Float64()}
		if !isFree(box) {
			continue
		}
		step := scene.Polar(7*r.Float64(), 150*r.Float64())
		const n = 20_000
		want, creep, sides := box, step.Mul(1.0/n), scene.Sides{}
		for range n {
			if want.X += creep.X; !isFree(want) {
				want.X, creep.X, sides.Left, sides.Right = want.X-creep.X, 0, step.X < 0, step.X > 0
			}
			if want.Y += creep.Y; !isFree(want) {
				want.Y, creep.Y, sides.Top, sides.Bottom = want.Y-creep.Y, 0, step.Y < 0, step.Y > 0
			}
		}
		if got, hit := tiles.Move(box, step); hit != sides || math.Hypot(got.X-want.X, got.Y-want.Y) > 0.02 {
			t.Fatalf("%+v by %v: got %+v, %+v, want %+v, %+v", box, step, got, hit, want, sides)
		}
		if sides != (scene.Sides{}) {
			stops++
		}
	}
	if stops < 50 {
		t.Errorf("only %d boxes met a tile", stops)
	}
}

func TestMoveAtEdgesAndCorners(t *testing.T) {
	tiles := scene.Tiles{Sheet: sheet, Rows: [][]int{{-1, -1, -1}, {-1, 0, 0}}}
	for _, c := range []struct {
		from, step, want scene.Vec
		sides            scene.Sides
	}{
		{scene.Vec{X: 10}, scene.Vec{X: 9, Y: 1}, scene.Vec{X: 19}, scene.Sides{Bottom: true}}, // along a floor, over a joint
		{scene.Vec{}, scene.Vec{X: 5, Y: 5}, scene.Vec{X: 5}, scene.Sides{Bottom: true}},       // exactly at a corner
		{scene.Vec{X: 10, Y: -1e9}, scene.Vec{Y: 1e30}, scene.Vec{X: 10}, scene.Sides{Bottom: true}},
		{scene.Vec{}, scene.Vec{Y: 50}, scene.Vec{Y: 50}, scene.Sides{}},            // down a wall
		{scene.Vec{X: 10, Y: 5}, scene.Vec{Y: -5}, scene.Vec{X: 10}, scene.Sides{}}, // out of a tile
		{scene.Vec{X: 1}, scene.Vec{X: math.NaN()}, scene.Vec{X: 1}, scene.Sides{}},
	} {
		if got, sides := tiles.Move(scene.Rect{X: c.from.X, Y: c.from.Y, W: 10, H: 10}, c.step); got.X != c.want.X || got.Y != c.want.Y || sides != c.sides {
			t.Errorf("%+v: got %+v, %+v", c, got, sides)
		}
	}
}
