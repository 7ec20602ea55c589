package raster

import (
	"image/color"
	"testing"
)

func document(content string) []byte { return []byte(`<svg viewBox="0 0 20 10">` + content + `</svg>`) }

func TestShapesCoverTheirPlace(t *testing.T) {
	// Each covers 5, 3 and not 15, 7.
	for _, content := range []string{
		`<rect width="10" height="10" rx="2" fill="#f00"/>`,
		`<g fill="red" transform="translate(10 0) rotate(90) scale(2)"><circle cx="1.5" cy="2.5" r="1"/></g>`,
		`<path d="M0 5a5 5 0 0 1 10 0z" fill="rgb(255, 0, 0)"/>`,
		`<path d="M0 5Q5 -5 10 5" style="fill: hsl(360 100% 50%)"/>`,
		`<polyline points="0,3 5,3 5,9" fill="none" stroke="#ff0000" stroke-width="2"/>`,
		`<text x="5" y="3" font-size="9" font-weight="bold" text-anchor="middle" dominant-baseline="central" fill="red">I</text>`,
		`<ellipse cx="5" cy="3" rx="4" ry="1" fill="url(#g)"/><defs><linearGradient id="g"><stop stop-color="red"/></linearGradient></defs>`,
		`<rect width="9" height="9" fill="red"/><g display="none"><rect width="20" height="10"/></g>`,
	} {
		picture, err := Paint(document(content), 200, 500)
		if err != nil {
			t.Fatal(err)
		}
		inside, outside := picture.RGBAAt(50, 30), picture.RGBAAt(150, 70)
		if picture.Rect.Dy() != 100 || inside != (color.RGBA{255, 0, 0, 255}) || outside != color.RGBA(paper) {
			t.Errorf("%s is %v, with %v inside and %v outside", content, picture.Rect, inside, outside)
		}
	}
}

func FuzzAPictureKeepsItsSize(f *testing.F) {
	for _, content := range []string{
		`<path d="L1 1Z"/><path d="M"/><path d="M0 0A1e999 1 0 1 1 5 5z 1 2"/>`, `<circle r="-1e999" stroke="#"/>`,
		`<rect x="-900" width="2000" height="1e2" rx="-1" transform="scale()"/>`, `<path d="M-700 -700L700 650 3 9" stroke="red"/>`,
	} {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if picture, err := Paint(document(content), 40, 40); err == nil && (picture.Rect.Dx() > 40 || picture.Rect.Dy() > 40) {
			t.Errorf("got %v", picture.Rect)
		}
	})
}
