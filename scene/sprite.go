package scene

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/fnv"
	"image"
	"image/png"
	"math"
	"strconv"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A Sheet is a picture of tiles of W×H pixels, numbered from 0 by rows. With no
// Columns it is one row. A URL with no scheme is a file under the notebook's folder.
type Sheet struct {
	URL     string
	W, H    float64
	Columns int
}

// SheetOf returns a copy of img as a sheet of tiles of w×h pixels, or with 0, 0 of
// one tile. It panics if img has no pixels, or more than 4096×4096.
func SheetOf(img image.Image, w, h int) Sheet {
	if img == nil {
		panic(errors.New("scene: SheetOf needs an image, got nil"))
	}
	size := img.Bounds().Size()
	if size.X <= 0 || size.Y <= 0 || size.X > 4096*4096/size.Y || w < 0 || h < 0 {
		panic(fmt.Errorf("scene: SheetOf needs 1 to %d pixels and tiles of no negative size, got %d×%d and %d×%d", 4096*4096, size.X, size.Y, w, h))
	}
	var out bytes.Buffer
	_ = png.Encode(&out, img) // Only an empty image or a failing writer is refused.
	w, h = cmp.Or(w, size.X), cmp.Or(h, size.Y)
	return Sheet{"data:image/png;base64," + base64.StdEncoding.EncodeToString(out.Bytes()), float64(w), float64(h), max(1, size.X/w)}
}

// A cut is a rectangle of a picture, in its pixels.
type cut struct {
	url        string
	x, y, w, h float64
}

func (s Sheet) check() {
	if !isWidth(s.W) || !isWidth(s.H) {
		panic(fmt.Errorf("scene: a Sheet needs the size of its tiles, got W: %v, H: %v for %.60q", s.W, s.H, s.URL))
	}
}

func (s Sheet) tile(n int) cut {
	column, row := n, 0
	if s.Columns > 0 {
		column, row = n%s.Columns, n/s.Columns
	}
	return cut{s.URL, float64(column) * s.W, float64(row) * s.H, s.W, s.H}
}

// A Sprite is tile N of a sheet, with crisp pixels, in a box that is placed like a
// [Rect]. With no W or H it has the tile's. With a negative N it is left out.
type Sprite struct {
	Sheet        Sheet
	N            int
	X, Y, W, H   float64
	FlipX, FlipY bool
	Transparency float64
}

// Render draws the sprite. It panics if the sheet's tiles have no size.
func (s Sprite) Render(c *Canvas) {
	if s.N < 0 {
		return
	}
	s.Sheet.check()
	w, h := cmp.Or(s.W, s.Sheet.W), cmp.Or(s.H, s.Sheet.H)
	c.sprite(s.Sheet.tile(s.N), min(s.X, s.X+w), min(s.Y, s.Y+h), math.Abs(w), math.Abs(h), flipsOf(s.FlipX, s.FlipY), s.Transparency)
}

func flipsOf(x, y bool) (flips int) {
	if x {
		flips |= FlipX
	}
	if y {
		flips |= FlipY
	}
	return flips
}

// A spriteLook is all that decides the form of a sprite.
type spriteLook struct {
	url               string
	w, h              float64
	isTurned, isFaded bool
	overhang          float64 // in the sheet's pixels
}

// sprite draws a cut in a box. The whole sheet goes behind a mask with hard edges: the
// edges of a clip are smoothed, which leaves seams between tiles.
func (c *Canvas) sprite(from cut, x, y, w, h float64, flips int, transparency float64) {
	l := spriteLook{from.url, from.w, from.h, flips&FlipDiagonal != 0, transparency > 0, c.view.overhang}
	scaleX, scaleY := w/from.w, h/from.h
	if l.isTurned {
		scaleX, scaleY = w/from.h, h/from.w
	}
	if flips&FlipX != 0 {
		x, scaleX = x+w, -scaleX
	}
	if flips&FlipY != 0 {
		y, scaleY = y+h, -scaleY
	}
	if !finite(x, y, scaleX, scaleY, from.x, from.y) || from.url == "" {
		return
	}
	if l == c.lastSprite && !l.isFaded && c.repeat(look{element: "sprite"}, x, y, scaleX, scaleY, -from.x, -from.y) {
		return
	}
	form := c.spriteForm(l)
	c.markup = append(c.markup, form...)
	c.numbers = append(c.numbers, drawing.NumberOf(x), drawing.NumberOf(y), drawing.NumberOf(scaleX), drawing.NumberOf(scaleY))
	if l.isFaded {
		c.numbers = append(c.numbers, drawing.NumberOf(max(0, 1-transparency)))
	}
	c.numbers = append(c.numbers, drawing.NumberOf(-from.x), drawing.NumberOf(-from.y))
	c.end(drawing.Leaf, "")
	c.last, c.lastSprite = look{element: "sprite"}, l
}

// spriteForm also defines the sheet and the mask.
func (c *Canvas) spriteForm(l spriteLook) string {
	if form, ok := c.spriteForms[l]; ok {
		return form
	}
	if c.spriteForms == nil {
		c.spriteForms, c.sheetIDs, c.masks = map[spriteLook]string{}, map[string]string{}, map[string]bool{}
	}
	if c.sheetIDs[l.url] == "" {
		hash := fnv.New64a()
		hash.Write([]byte(l.url))
		c.sheetIDs[l.url], c.sheets = "s"+strconv.FormatUint(hash.Sum64(), 36), append(c.sheets, l.url)
	}
	sheet, w, h := c.sheetIDs[l.url], string(drawing.NumberOf(l.w).Append(nil)), string(drawing.NumberOf(l.h).Append(nil))
	mask, size := "m"+w+"x"+h, `width="`+w+`" height="`+h+`"`
	window, stretch := size, ""
	if l.overhang > 0 {
		// A hair more, as an edge through the centres of pixels may round away from both of its tiles.
		mask, window = mask+"t", fmt.Sprintf(`x="-0.004" y="-0.004" width="%.3f" height="%.3f"`, l.w+0.008, l.h+0.008)
		stretch = fmt.Sprintf(` transform="matrix(%.5f 0 0 %.5f -%[3]g -%[3]g)"`, 1+2*l.overhang/l.w, 1+2*l.overhang/l.h, l.overhang)
	}
	if !c.masks[mask] {
		c.masks[mask] = true
		c.definitions = append(c.definitions, fmt.Sprintf(`<mask id="%s" maskUnits="userSpaceOnUse" x="-1" y="-1" width="%g" height="%g">`+
			`<rect %s fill="#fff" shape-rendering="crispEdges"/></mask>`+"\n", mask, l.w+2, l.h+2, window))
	}
	turn, opacity := "", ""
	if l.isTurned {
		turn = " matrix(0 1 1 0 0 0)"
	}
	if l.isFaded {
		opacity = " opacity=\"\x00\""
	}
	// A mask does not limit what a pointer can hit, so the rect does.
	c.spriteForms[l] = drawing.SpriteStart + sheet + "\" transform=\"translate(\x00 \x00) scale(\x00 \x00)" + turn + `" mask="url(#` + mask + `)"` + opacity +
		`><rect ` + size + ` fill="#0000" stroke="none"/><use href="#` + sheet + `"` + stretch + " pointer-events=\"none\" x=\"\x00\" y=\"\x00\"/></g>\n"
	return c.spriteForms[l]
}

func (c *Canvas) recordSheets() {
	for _, url := range c.sheets {
		c.raw("<image")
		c.attr("id", c.sheetIDs[url])
		c.attr("href", url)
		c.end(drawing.Leaf, ` style="image-rendering:pixelated"/>`+"\n")
	}
}
