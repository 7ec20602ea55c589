package markup

import (
	"bytes"
	"fmt"
	"html"
	"image/png"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/raster"
)

// This is the size that chats and social sites ask for.
const previewWidth, previewHeight = 1200, 630

var inlineImage = regexp.MustCompile(`src="data:(image/(?:png|svg\+xml));base64,([^"]*)"`)

// Preview returns a PNG for a pasted link: the game's saved still, or the last saved picture
// if no cell is tagged as the game, or else a card with the title.
func Preview(nb *nbfile.Notebook) []byte {
	cells := slices.DeleteFunc(slices.Clone(nb.Cells), func(c *nbfile.Cell) bool { return !c.IsGame() })
	if len(cells) == 0 {
		cells = slices.Clone(nb.Cells)
		slices.Reverse(cells)
	}
	for _, c := range cells {
		for _, bundle := range c.SavedDisplays() {
			if picture := pictureIn(bundle); picture != nil {
				return picture
			}
		}
	}
	return toPNG(titleCard(Title(nb)))
}

func pictureIn(bundle map[string]string) []byte {
	// The still of a layout is HTML with its pictures in it.
	if found := inlineImage.FindStringSubmatch(bundle["text/html"]); found != nil {
		bundle = map[string]string{found[1]: found[2]}
	}
	picture := decodeImage(bundle["image/png"])
	if _, err := png.DecodeConfig(bytes.NewReader(picture)); err == nil {
		return picture
	}
	return toPNG(decodeImage(bundle["image/svg+xml"]))
}

// toPNG returns nil for what is no picture.
func toPNG(svg []byte) []byte {
	picture, err := raster.Paint(svg, previewWidth, previewHeight)
	if err != nil {
		return nil
	}
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture); err != nil {
		return nil
	}
	return out.Bytes()
}

func titleCard(title string) []byte {
	size := min(48, 600/float64(utf8.RuneCountInString(title)))
	return fmt.Appendf(nil, `<svg viewBox="0 0 400 210"><rect width="400" height="210" fill="#14213d"/>
		<path d="M164 44v36M236 64v36" stroke="#4dd0c4" stroke-width="12"/><circle cx="200" cy="72" r="11" fill="#ffc145"/>
		<text x="200" y="165" font-size="%g" font-weight="bold" text-anchor="middle" fill="white">%s</text></svg>`, size, html.EscapeString(title))
}
