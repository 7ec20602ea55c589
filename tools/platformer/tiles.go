package main

import "image"

// The tiles, by their numbers in the sheet. An edge is a left one, which the level flips.
const (
	grass = iota
	grassEdge
	soil
	soilEdge
	stonySoil
	brick
	wave
	water
	tuft
	flowers
	mushroom
	sign
	trunk
	bushEdge
	fence
	_
	crown // the first of 3×2, in the next two rows

	columns, tileRows = 8, 4
)

func tiles() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, columns*side, tileRows*side))
	fill := func(n int, letter func(x, y int) byte) {
		paint(img, n%columns*side, n/columns*side, side, side, letter)
	}
	// stand puts art on the floor of a tile.
	stand := func(n, height int, art string) { stamp(img, n%columns*side, n/columns*side+side-height, art) }

	for _, n := range []int{grass, grassEdge, soil, soilEdge, stonySoil} {
		fill(n, func(x, y int) byte { return earth(x, y, n) })
	}
	stand(stonySoil, 11, `....eee......... ...eeeeE........ ....EEE......... ................ ..........ee.... .........eeeE... ..........EE....`)
	fill(brick, func(x, y int) byte {
		switch {
		case x == side-1 || y == side-1:
			return 'k'
		case x == 0 || y == 0:
			return 't'
		case x == side-2 || y >= side-3 || noise(x/2, y, 3) < 6:
			return 'S'
		default:
			return 's'
		}
	})
	fill(wave, func(x, y int) byte {
		return "....fffaaaaaaaaaaaaa"[y+[]int{0, 0, 1, 1, 2, 2, 1, 1}[x%8]]
	})
	fill(water, func(x, y int) byte { return "aA"[min(1, (y+(x+y)%2*3)/7)] })
	stand(tuft, 5, `....l........... ..l.g.......l... ..g.g.l...l.g... ...ggg.....gg.l. ...GgG.....GgG..`)
	stand(flowers, 8, `...W............ ..WyW........... ...W.......p.... ...g......pyp... ...g.l.....p.... .l.gg......g.... ..gg.....l.g.... ...G......gG....`)
	stand(mushroom, 7, `......rrrr...... .....rWrrrr..... ....rrrrWrrr.... ....RRRRRRRR.... .......ww....... .......ww....... ......wwwt......`)
	stand(sign, 14, `.EEEEEEEEEEEEEE. .EeeeeeeeweeeeE. .EeeeeeeewweeeE. .EeewwwwwwwweeE. .EeeeeeeewweeeE. .EddddddcwddddE. .EEEEEEEEEEEEEE.
		......EdDE...... ......EdDE...... ......EdDE...... ......EdDE...... ......EdDE...... ......EdDE...... ......EdDE......`)
	fill(trunk, func(x, y int) byte {
		if y > 12 {
			return "....EedddDDE...."[x]
		}
		return ".....EedDDE....."[x]
	})
	fill(bushEdge, func(x, y int) byte { return leaves(x, y, [][3]int{{7, 14, 6}, {15, 12, 8}}) })
	fill(fence, func(x, y int) byte {
		switch {
		case y >= 5 && x%8 >= 3 && x%8 <= 5:
			return "eed"[x%8-3]
		case y == 8 || y == 12:
			return 'D'
		default:
			return '.'
		}
	})
	paint(img, 0, 2*side, 3*side, 2*side, func(x, y int) byte {
		return leaves(x, y, [][3]int{{24, 13, 13}, {11, 21, 10}, {36, 21, 10}, {24, 23, 10}})
	})
	return img
}

func earth(x, y, n int) byte {
	isEdge, isTop := n == grassEdge || n == soilEdge, n == grass || n == grassEdge
	depth := 5 + []int{0, 1, 1, 0, -1, 0, 1, 0}[x%8]
	switch grain := noise(x/2, y/2, n); {
	case isTop && isEdge && x+y < 2:
		return '.'
	case isTop && (y == 0 || isEdge && x+y == 2):
		return 'F'
	case isEdge && x == 0:
		return 'E'
	case isTop && y < 3:
		return 'l'
	case isTop && y < depth:
		return 'g'
	case isTop && y == depth:
		return 'G'
	case isTop && y <= depth+2, isEdge && x < 3, grain < 7:
		return 'D'
	case grain > 95:
		return 'e'
	default:
		return 'd'
	}
}

// leaves are discs, each its x, y and radius, lit from above. Later ones lie in front.
func leaves(x, y int, discs [][3]int) byte {
	letter := byte('.')
	for _, d := range discs {
		switch {
		case !inDisc(x, y, d[0], d[1], d[2]):
		case inDisc(x, y, d[0]-1, d[1]-3, d[2]-3) && noise(x/2, y, 1) > 12:
			letter = 'g'
		case inDisc(x, y, d[0], d[1]-2, d[2]):
			letter = 'G'
		default:
			letter = 'F'
		}
	}
	return letter
}
