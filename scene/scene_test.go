package scene_test

import (
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamebook/gamebook/scene"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	m.Run()
}

type drawing func(c *scene.Canvas)

func (d drawing) Render(c *scene.Canvas) { d(c) }

// markup returns what the objects add to an empty document, on one line.
func markup(objects ...scene.Renderer) string {
	_, body, _ := strings.Cut(scene.SVG(scene.New(100, 50, objects...)), "</style>")
	return strings.ReplaceAll(strings.TrimSuffix(body, "</svg>\n"), "\n", "")
}

func TestMarkup(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	const text = `font-size="10" text-anchor="%s" dominant-baseline="central"`
	middle, start, end := fmt.Sprintf(text, "middle"), fmt.Sprintf(text, "start"), fmt.Sprintf(text, "end")
	tests := map[string]struct {
		object scene.Renderer
		want   string
	}{
		"rect":           {scene.Rect{X: 1, Y: 2.5, W: 3, H: 4, Fill: "red"}, `<rect x="1" y="2.5" width="3" height="4" fill="red"/>`},
		"negative sides": {scene.Rect{X: 10, Y: 10, W: -3, H: -4}, `<rect x="7" y="6" width="3" height="4"/>`},
		"paint": {
			scene.Circle{R: 0.001, Stroke: "blue", StrokeWidth: 2, Transparency: 0.25},
			`<circle cx="0" cy="0" r="0.001" stroke="blue" stroke-width="2" opacity="0.75"/>`,
		},
		"width alone":     {scene.Circle{StrokeWidth: 2}, `<circle cx="0" cy="0" r="0" stroke="currentColor" stroke-width="2"/>`},
		"bad paint":       {scene.Circle{StrokeWidth: nan, Transparency: inf}, `<circle cx="0" cy="0" r="0" opacity="0"/>`},
		"negative radius": {scene.Circle{R: -1}, ``},
		"NaN":             {scene.Rect{X: nan}, ``},
		"too large":       {scene.Line{X2: 1e300}, ``},
		"infinite corner": {scene.Polygon{Points: []scene.Vec{{X: inf}}}, ``},
		"line":            {scene.Line{X2: 5}, `<line x1="0" y1="0" x2="5" y2="0" stroke="currentColor"/>`},
		"polygon":         {scene.Polygon{Points: []scene.Vec{{X: 1, Y: 2}, {X: 3, Y: 4}}}, `<polygon points="1,2 3,4"/>`},
		"open path":       {scene.Path{D: "M0 0H9"}, `<path d="M0 0H9" fill="none" stroke="currentColor"/>`},
		"filled path":     {scene.Path{D: "M0 0H9V9", Fill: "red"}, `<path d="M0 0H9V9" fill="red"/>`},
		"image":           {scene.Image{URL: "a?b&c"}, `<image x="0" y="0" href="a?b&amp;c"/>`},
		"text":            {scene.Text{Y: 20, Size: 10, Text: "a<b"}, `<text x="0" y="20" ` + middle + `>a&lt;b</text>`},
		"top left": {
			scene.Text{Size: 10, Text: "a  b", Align: scene.AlignLeft | scene.AlignTop},
			`<text x="0" y="5" ` + start + ` xml:space="preserve">a  b</text>`,
		},
		"lines": {
			scene.Text{Y: 50, Size: 10, Text: "a\nb", Align: scene.AlignRight | scene.AlignBottom},
			`<text x="0" y="33" ` + end + `>a</text><text x="0" y="45" ` + end + `>b</text>`,
		},
		"group": {
			scene.Group{X: 1, Y: 2, Stroke: "red", Objects: []scene.Renderer{scene.Line{}}},
			`<g transform="translate(1 2)" stroke="red"><line x1="0" y1="0" x2="0" y2="0"/></g>`,
		},
		"rounded":             {scene.Rect{W: 10, H: -4, Radius: 3}, `<rect x="0" y="-4" width="10" height="4" rx="2"/>`},
		"bad radius and dash": {scene.Rect{Radius: nan, Dash: -1}, `<rect x="0" y="0" width="0" height="0"/>`},
		"dash alone":          {scene.Circle{R: 1, Dash: 2}, `<circle cx="0" cy="0" r="1" stroke-dasharray="2" stroke="currentColor"/>`},
		"round ends":          {scene.Line{Stroke: "red", StrokeWidth: 2}, `<line x1="0" y1="0" x2="0" y2="0" stroke="red" stroke-width="2" stroke-linecap="round"/>`},
		"square dashes": {
			scene.Group{StrokeWidth: 2, Objects: []scene.Renderer{scene.Path{D: "M0 0", Dash: 3}}},
			`<g stroke="currentColor" stroke-width="2"><path d="M0 0" stroke-dasharray="3" fill="none" stroke-linejoin="round"/></g>`,
		},
		"font": {
			scene.Text{Text: "a", Bold: true, Font: "serif", Stroke: "red"},
			`<text x="0" y="0" font-size="16" font-family="serif" font-weight="bold" text-anchor="middle" dominant-baseline="central" stroke="red" paint-order="stroke" stroke-linejoin="round">a</text>`,
		},
		"transforms": {
			scene.Translate(1, 2, scene.Rotate(2.5*math.Pi, scene.Scale(0, -1, scene.Circle{R: 1}))),
			`<g transform="translate(1 2)"><g transform="rotate(90)"><g transform="scale(0 -1)"><circle cx="0" cy="0" r="1"/></g></g></g>`,
		},
		"bad transforms": {scene.All([]scene.Renderer{scene.Translate(nan, 0), scene.Rotate(inf), scene.Scale(1, nan)}), ``},
		"clickable": {
			scene.Clickable(`"é" <`, scene.Circle{R: 1}),
			`<g data-label="&quot;é&quot; &lt;" role="button" tabindex="0" aria-label="&quot;é&quot; &lt;"><circle cx="0" cy="0" r="1"/></g>`,
		},
		"for device": {
			scene.ForDevice{Touch: scene.Circle{R: 1}},
			`<g data-device="desktop"></g><g data-device="touch" display="none"><circle cx="0" cy="0" r="1"/></g>`,
		},
		"nil":          {nil, ``},
		"nil pointer":  {(*scene.Rect)(nil), ``},
		"nil function": {drawing(nil), ``},
		"nested scene": {scene.New(1, 1, scene.Circle{R: 1}), `<circle cx="0" cy="0" r="1"/>`},
		"all":          {scene.All([]*scene.Circle{{R: 1}, nil, {R: 2}}), `<circle cx="0" cy="0" r="1"/><circle cx="0" cy="0" r="2"/>`},
		"free drawing": {drawing(func(c *scene.Canvas) { c.SVG().Title("a&b") }), `<title>a&amp;b</title>`},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if got := markup(test.object); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestStagesShareNothing(t *testing.T) {
	objects := append(make([]scene.Renderer, 0, 8), scene.Circle{R: 1})
	base := scene.New(10, 10, objects...)
	first := base.Add(scene.Circle{R: 2})
	base.Add(scene.Circle{R: 3})
	objects[0] = nil
	if got, want := markup(first), markup(scene.Circle{R: 1}, scene.Circle{R: 2}); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	var itself, twice drawing
	itself = func(c *scene.Canvas) { c.Draw(itself) }
	depth := 0
	twice = func(c *scene.Canvas) {
		depth++
		if depth < 60 {
			c.Draw(twice, twice)
		}
		depth--
	}
	endless := drawing(func(c *scene.Canvas) {
		for {
			scene.Rect{}.Render(c)
		}
	})
	tests := map[string]scene.Scene{
		"got nil":                    (*scene.Stage)(nil),
		"got NaN by 1":               scene.New(math.NaN(), 1),
		"got 1 by -1":                scene.New(1, -1),
		"does it draw itself?":       scene.New(1, 1, itself),
		"limit of 200000 objects":    scene.New(1, 1, twice),
		"limit of 16 MiB":            scene.New(1, 1, endless),
		"element <g> closed by":      scene.New(1, 1, drawing(func(c *scene.Canvas) { c.SVG().Gid("open") })),
		"<circle> has two r attribu": scene.New(1, 1, drawing(func(c *scene.Canvas) { c.SVG().Circle(0, 0, 1, `r="2"`) })),
	}
	for want, s := range tests {
		t.Run(want, func(t *testing.T) {
			wantPanic(t, want, func() { scene.SVG(s) })
		})
	}
}

func wantPanic(t *testing.T, want string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the panic %v, want %q", err, want)
		}
	}()
	f()
}

func TestLabels(t *testing.T) {
	scene.Clickable(strings.Repeat("é", 32))
	for label, want := range map[string]string{
		"": "1 to 64 bytes long, got 0", strings.Repeat("a", 65): "got 65", "a\nb": `printable text, got "a\nb"`, "\xff": "printable",
	} {
		wantPanic(t, want, func() { scene.Clickable(label) })
	}
}

func anyShape(t *rapid.T, depth int) scene.Renderer {
	n := func() float64 {
		return rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(-1), 3e38})).Draw(t, "number")
	}
	s := func() string {
		pieces := rapid.SampledFrom([]string{`"`, "<", "&", "]]>", "\x00", "\xff", "\uffff", "\n", "\r", "'", "é", `"/><script>`})
		return strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "string"), "")
	}
	switch rapid.IntRange(0, 7).Draw(t, "kind") {
	case 0:
		return scene.Rect{X: n(), Y: n(), W: n(), H: n(), Fill: s(), Stroke: s(), StrokeWidth: n(), Transparency: n(), Radius: n(), Dash: n()}
	case 1:
		return scene.Circle{X: n(), R: n(), Fill: s()}
	case 2:
		return scene.Text{Y: n(), Size: n(), Text: s(), Font: s(), Fill: s(), Align: scene.Align(rapid.Byte().Draw(t, "align"))}
	case 3:
		return scene.Line{X1: n(), Y2: n(), StrokeWidth: n(), Stroke: "linear-gradient(red, rgb(" + s() + "))"}
	case 4:
		return scene.Polygon{Points: []scene.Vec{{X: n(), Y: n()}}, Fill: s()}
	case 5:
		return scene.Path{D: s()}
	case 6:
		return scene.Image{X: n(), W: n(), URL: s()}
	}
	if depth == 0 {
		return nil
	}
	return scene.Group{X: n(), Fill: s(), Objects: []scene.Renderer{scene.Rotate(n(), anyShape(t, depth-1)), scene.Scale(n(), n(), anyShape(t, depth-1))}}
}

func TestSVGIsAlwaysWellFormed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document := scene.SVG(scene.New(100, 50, anyShape(t, 3), anyShape(t, 3), anyShape(t, 3)))
		for _, bad := range []string{"NaN", "Inf", "<script"} {
			if strings.Contains(document, bad) {
				t.Fatalf("%s in %s", bad, document)
			}
		}
		for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatalf("%v in %s", err, document)
			}
		}
	})
}

func TestStringsSurviveAsText(t *testing.T) {
	const awkward = "\"'<&>\t]]>é"
	var parsed struct {
		Text struct {
			Fill    string `xml:"fill,attr"`
			Content string `xml:",chardata"`
		} `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(scene.SVG(scene.New(1, 1, scene.Text{Text: awkward, Fill: awkward}))), &parsed); err != nil {
		t.Fatal(err)
	}
	if parsed.Text.Fill != awkward || parsed.Text.Content != awkward {
		t.Errorf("got %q, want %q twice", parsed.Text, awkward)
	}
}

func TestNumbersKeepSixDigits(t *testing.T) {
	written := func(n float64) string { return strings.Split(markup(scene.Circle{X: n}), `"`)[1] }
	for n, want := range map[float64]string{
		math.Copysign(0, -1): "0", -120: "-120", 100.0 / 3: "33.3333", 0.30000000001: "0.3", 99.99999: "100",
		-0.0123456789: "-0.0123457", 12345.678: "12345.68", 99999.999: "100000", 1e-9: "1e-09",
	} {
		if got := written(n); got != want {
			t.Errorf("%v is written as %s, want %s", n, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Float64Range(1, 10).Draw(t, "digits") * math.Pow10(rapid.IntRange(-5, 8).Draw(t, "power"))
		if got, err := strconv.ParseFloat(written(n), 64); err != nil || math.Abs(got-n) > n*5.001e-6 {
			t.Errorf("%v is written as %s", n, written(n))
		}
	})
}

// A spark draws itself without Draw, whose arguments the caller copies to the heap.
type spark struct{ x float64 }

func (s spark) Render(c *scene.Canvas) {
	scene.Rect{X: s.x, W: 1, H: 1, Radius: 0.2, Fill: "linear-gradient(red, blue)"}.Render(c)
	scene.Text{X: s.x, Text: "<é>"}.Render(c)
}

func TestNoAllocationForEachShape(t *testing.T) {
	allocations := func(n int) float64 {
		s := scene.New(400, 200, scene.All(slices.Repeat([]scene.Circle{{X: 1.5, R: 2, Fill: "red"}}, n)), scene.All(make([]spark, n)))
		return testing.AllocsPerRun(20, func() { scene.SVG(s) })
	}
	// The race detector empties pools at random, and the buffer then grows anew.
	if few, many := allocations(1), allocations(1000); many > few+30 {
		t.Errorf("%v allocations for 3 shapes, and %v for 3,000", few, many)
	}
}

func BenchmarkThousandShapes(b *testing.B) {
	balls := make([]scene.Circle, 1000)
	for i := range balls {
		balls[i] = scene.Circle{X: float64(i) / 3, Y: float64(i) / 7, R: 2, Fill: "tomato"}
	}
	b.ReportAllocs()
	for b.Loop() {
		scene.SVG(scene.New(400, 200, scene.All(balls)))
	}
}

func TestAShapeIsTheSameWhateverCameBeforeIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, paint := rapid.SampledFrom([]float64{0, 0, 0, 0.5, -2}), rapid.SampledFrom([]string{"", "red"})
		var shapes []scene.Renderer
		var want string
		for range 8 {
			x, more, fill, stroke := n.Draw(t, "x"), n.Draw(t, "more"), paint.Draw(t, "fill"), paint.Draw(t, "stroke")
			shape := rapid.SampledFrom([]scene.Renderer{
				scene.Circle{X: x, R: 1, Fill: fill, Stroke: stroke, Dash: more}, scene.Circle{Y: x, Transparency: more},
				scene.Rect{W: x, H: -1, Fill: fill, StrokeWidth: more}, scene.Rect{Y: x, W: 3, H: 3, Radius: more},
				drawing(func(c *scene.Canvas) { c.SVG().Title("free") }),
			}).Draw(t, "shape")
			shapes, want = append(shapes, shape), want+markup(shape)
		}
		if got := markup(shapes...); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}
