package main

import (
	"image"
	"image/color"
	"strings"
)

const side = 16 // of a tile

// palette has a letter for each colour.
var palette = map[byte]uint32{
	'k': 0x2a2139, 'w': 0xfff6e5, 'W': 0xffffff, 'p': 0xff9aa8,
	'o': 0xf5863a, 'O': 0xc8552b, 'r': 0xe0404f, 'R': 0xa82a48, // the fox, and its scarf
	'y': 0xffd541, 'Y': 0xe79a22, 'h': 0xfff5a8,
	'l': 0xa4e05a, 'g': 0x5cbb4b, 'G': 0x35894a, 'F': 0x26664a,
	'd': 0x9a6440, 'D': 0x7d4c38, 'e': 0xb57d4e, 'E': 0x54343a,
	's': 0xaeb4c8, 'S': 0x7a7f9c, 't': 0xd9dde8,
	'a': 0x3d8fe0, 'A': 0x2f74c9, 'f': 0xcdefff,
	'c': 0xd8ecfb, 'm': 0x9db9e6, 'M': 0x8aa6da, 'n': 0xe9f3ff, 'i': 0x7cc79c, 'I': 0x62b08e, 'j': 0x4f9c84,
}

func colorOf(letter byte) color.NRGBA {
	rgb, ok := palette[letter]
	if !ok {
		return color.NRGBA{}
	}
	return color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
}

// paint sets each pixel of a box to the letter that a function gives. A dot leaves it.
func paint(img *image.NRGBA, left, top, w, h int, letter func(x, y int) byte) {
	for y := range h {
		for x := range w {
			if l := letter(x, y); l != '.' {
				img.SetNRGBA(left+x, top+y, colorOf(l))
			}
		}
	}
}

// stamp paints rows of letters, with spaces between the rows.
func stamp(img *image.NRGBA, left, top int, art string) {
	for y, row := range strings.Fields(art) {
		paint(img, left, top+y, len(row), 1, func(x, _ int) byte { return row[x] })
	}
}

// noise gives the same number from 0 to 99 for the same place.
func noise(x, y, seed int) int {
	n := uint32(x)*374761393 + uint32(y)*668265263 + uint32(seed)*2246822519
	n = (n ^ n>>13) * 1274126177
	return int((n ^ n>>16) % 100)
}

func inDisc(x, y, centreX, centreY, radius int) bool {
	return (x-centreX)*(x-centreX)+(y-centreY)*(y-centreY) < radius*radius
}
