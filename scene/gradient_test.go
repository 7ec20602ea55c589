package scene_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/scene"
)

func TestGradients(t *testing.T) {
	const redToBlue = ` 0 red 1 blue`
	values := regexp.MustCompile(`"([^"]*)"`)
	for css, want := range map[string]string{
		"linear-gradient(red, blue)":                        "0.5 0 0.5 1" + redToBlue,
		" linear-gradient( to  right,red,blue ) ":           "0 0.5 1 0.5" + redToBlue,
		"linear-gradient(-90deg, red 0, blue)":              "1 0.5 0 0.5" + redToBlue,
		"linear-gradient(to top right, red, blue)":          "0 1 1 0" + redToBlue,
		"linear-gradient(rgb(1, 2, 3), a, b 40%, c 10%, d)": "0.5 0 0.5 1 0 rgb(1, 2, 3) 0.2 a 0.4 b 0.4 c 1 d",
		"radial-gradient(at 30% 40%, red, blue)":            "0.5 0.5 0.5 0.3 0.4" + redToBlue,
		"radial-gradient(red, transparent, blue)":           "0.5 0.5 0.5 0.5 0.5 0 red 0.5 red 0 0.5 blue 0 1 blue",
	} {
		_, definition, _ := strings.Cut(markup(scene.Rect{Fill: css}), "<defs>")
		var got []string
		for _, match := range values.FindAllStringSubmatch(definition, -1)[1:] {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want the values %s", css, definition, want)
		}
	}
}

func TestGradientsAreDefinedOnceOutsideGroups(t *testing.T) {
	const sky, sea = "linear-gradient(blue, white)", "linear-gradient(teal, navy)"
	reference := regexp.MustCompile(`url\(#(\w+)\)`)
	id := reference.FindStringSubmatch(markup(scene.Rect{Fill: sky}))[1]
	got := markup(scene.Rect{Fill: sea}, scene.Circle{Stroke: sky}, scene.ForDevice{Touch: scene.Text{Text: "a", Fill: sky}})
	_, definitions, _ := strings.Cut(got, "</g><defs>")
	if strings.Count(got, "url(#"+id+")") != 2 || strings.Count(definitions, `id="`+id+`"`) != 1 || strings.Count(got, "<linearGradient") != 2 {
		t.Errorf("got %s", got)
	}
	if got := markup(scene.Rect{Fill: "url(#my-gradient)"}); !strings.Contains(got, `fill="url(#my-gradient)"`) {
		t.Errorf("got %s", got)
	}
}

func TestLevelLineHasABoxForItsGradient(t *testing.T) {
	got := markup(scene.Group{Stroke: "linear-gradient(red, blue)", StrokeWidth: 4, Objects: []scene.Renderer{scene.Line{X1: 30, X2: 10}}})
	if !strings.Contains(got, `gradientUnits="userSpaceOnUse" gradientTransform="matrix(24 0 0 4 8 -2)"`) {
		t.Errorf("got %s", got)
	}
}

func TestMalformedGradients(t *testing.T) {
	for css, want := range map[string]string{
		"conic-gradient(red, blue)":            "want linear-gradient(…) or radial-gradient(…)",
		"linear-gradient(red, blue":            "brackets do not match",
		"linear-gradient(red, rgb(1,2,3)":      "brackets do not match",
		"linear-gradient(red), (blue)":         "brackets do not match",
		"linear-gradient(to right, red)":       "at least 2 colours, got 1",
		"linear-gradient()":                    `got ""`,
		"linear-gradient(red,, blue)":          `got ""`,
		"linear-gradient(to up, red, blue)":    `"90deg", got "to up"`,
		"linear-gradient(90, red, blue)":       `"90deg", got "90"`,
		"linear-gradient(red 5px, blue)":       `got "red 5px"`,
		"linear-gradient(red 120%, blue)":      `0% to 100%`,
		"linear-gradient(red blue, green)":     `got "red blue"`,
		"radial-gradient(circle, red, blue)":   `got "circle"`,
		"radial-gradient(at 0% 0%, red, blue)": `a place within the gradient`,
	} {
		wantPanic(t, want, func() { markup(scene.Rect{Fill: css}) })
	}
}
