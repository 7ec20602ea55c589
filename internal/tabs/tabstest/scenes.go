package tabstest

import (
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gamebook/gamebook/scene"
)

// Scenes returns n scenes, in each of which a few objects of the last have come,
// gone, changed or changed places, at any depth.
func Scenes(seed uint64, n int) []scene.Scene {
	r := random{rand.New(rand.NewPCG(seed, 0))}
	objects := r.objects(12, 3)
	scenes := make([]scene.Scene, n)
	for i := range scenes {
		objects = r.change(objects, 3)
		scenes[i] = scene.New(400, float64(200+r.IntN(20)/19), objects...)
		if r.IntN(15) == 0 {
			scenes[i] = scene.New(400, 200, r.unusual(), scenes[i])
		}
	}
	return scenes
}

type random struct{ *rand.Rand }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r random) number() float64 { return pick(r, 0, 1, 10, -5, r.Float64(), 400*r.Float64()) }

func (r random) paint() string {
	return pick(r, "", "", "red", "#12f", `"<&'>\`, "linear-gradient(red, blue)", "radial-gradient(gold, transparent)", "url(#own)")
}

func (r random) text() (text string) {
	for range r.IntN(4) {
		text += pick(r, "score", "7", " ", "\n", "\t", "\r", `"`, `\`, "<g>", "&amp;", "é", "😀", "\u2028", "\x00", "\xff")
	}
	return text
}

type drawing string

func (d drawing) Render(c *scene.Canvas) { _, _ = io.WriteString(c.SVG().Writer, string(d)) } // A Canvas takes all.

// A branch is an object with others in it.
type branch struct {
	wrap    func(...scene.Renderer) scene.Renderer
	objects []scene.Renderer
}

func (b branch) Render(c *scene.Canvas) { c.Draw(b.wrap(b.objects...)) }

func (r random) wrapper() func(...scene.Renderer) scene.Renderer {
	n, fill, label := r.number(), r.paint(), pick(r, "Deal", "<é>", "3")
	return pick(r,
		func(o ...scene.Renderer) scene.Renderer { return scene.Group{X: n, Fill: fill, Objects: o} },
		func(o ...scene.Renderer) scene.Renderer { return scene.Rotate(n, o...) },
		func(o ...scene.Renderer) scene.Renderer { return scene.Clickable(label, o...) },
		func(o ...scene.Renderer) scene.Renderer { return scene.ForDevice{Touch: scene.All(o)} },
	)
}

func (r random) objects(most, depth int) []scene.Renderer {
	objects := make([]scene.Renderer, r.IntN(most+1))
	for i := range objects {
		objects[i] = r.object(depth)
	}
	return objects
}

func (r random) object(depth int) scene.Renderer {
	n := r.number
	switch kind := r.IntN(100); {
	case kind < 20 && depth > 0:
		return branch{r.wrapper(), r.objects(4, depth-1)}
	case kind < 45:
		return scene.Circle{X: n(), Y: n(), R: 2, Fill: r.paint(), Transparency: pick(r, 0, 0.5)}
	case kind < 60:
		return scene.Rect{X: n(), W: n(), H: 5, Radius: n(), Stroke: r.paint()}
	case kind < 75:
		return scene.Text{X: n(), Text: r.text(), Bold: r.IntN(2) == 0}
	case kind < 80:
		return scene.Polygon{Points: []scene.Vec{{X: n()}, {Y: n()}, {X: 9, Y: 9}}, Dash: n()}
	case kind < 85:
		return scene.Line{X2: n(), Stroke: r.paint(), StrokeWidth: n()}
	case kind < 90:
		return scene.Image{W: 9, H: 9, URL: pick(r, "data:,", "javascript:window.ran = true", "#own")}
	default:
		return pick[drawing](r,
			`<ellipse cx="1.00" rx="3.00" ry="4.00" />`, "<g id=\"own\"\n  class=\"a\nb\" ><title>a &#x26; b</title></g >",
			`<use xlink:href="#own"/>`, `<use xlink:href="javascript:window.ran = true"/>`,
			`<text>a <tspan fill="red">b</tspan> <tspan>c</tspan><a>d</a>&apos;e</text>`, `<text>a<tspan/></text>`, `<text/>`,
			`<circle cx="1" onclick="window.ran = true"/>`, `<circle cx="2" onclick="window.ran = 2"/>`,
			`<script>window.ran = true</script>`, `<a href="/"><rect width="9"/></a>`,
			`<set attributeName="fill" to="red"/>`, `<set attributeName="onclick" to="red"/>`)
	}
}

// unusual returns markup that a page leaves to the browser's parser.
func (r random) unusual() scene.Renderer {
	return pick[drawing](r,
		`<!-- <rect/> -->`, `<text><![CDATA[<b>]]></text>`, `<rect x='1' y = "2"/>`, `<rect class="a/>b"/>`, `<rect class="a>b"></rect>`, "stray text",
		`<g xmlns="http://www.w3.org/1999/xhtml"><rect/></g>`, `<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">a</p></foreignObject>`)
}

func (r random) change(objects []scene.Renderer, depth int) []scene.Renderer {
	objects = slices.Clone(objects)
	for range r.IntN(5) {
		if r.IntN(20) >= len(objects) {
			objects = slices.Insert(objects, r.IntN(len(objects)+1), r.object(depth))
		}
		i, j := r.IntN(len(objects)), r.IntN(len(objects))
		switch r.IntN(8) {
		case 0, 1, 2:
			objects = slices.Delete(objects, i, i+1)
		case 3:
			objects[i], objects[j] = objects[j], objects[i]
		case 4:
			objects[i] = objects[j]
		case 5:
			objects[i] = r.object(depth)
		}
	}
	for i, object := range objects {
		switch object := object.(type) {
		case scene.Circle:
			object.X += r.Float64()
			objects[i] = object
		case branch:
			if r.IntN(2) == 0 {
				objects[i] = branch{pick(r, object.wrap, r.wrapper()), r.change(object.objects, depth-1)}
			}
		}
	}
	return objects
}
