package main

import (
	"image"
	"math"
)

// Each backdrop joins up with itself, so that it can repeat.
const backdropW, backdropH = 384, 176

func backdrops() map[string][]byte {
	files := map[string][]byte{}
	for name, letter := range map[string]func(x, y int) byte{"clouds": clouds, "mountains": mountains, "hills": hills} {
		img := image.NewNRGBA(image.Rect(0, 0, backdropW, backdropH))
		paint(img, 0, 0, backdropW, backdropH, letter)
		files[name+".png"] = pngOf(img)
	}
	return files
}

func clouds(x, y int) byte {
	for _, c := range [][2]int{{50, 52}, {170, 30}, {250, 70}, {335, 40}} {
		puff := func(y int) bool {
			return y <= c[1] && (inDisc(x, y, c[0], c[1]-4, 13) || inDisc(x, y, c[0]-17, c[1], 10) || inDisc(x, y, c[0]+16, c[1]-1, 11) || inDisc(x, y, c[0]+29, c[1]+1, 7))
		}
		if puff(y) && puff(y+3) {
			return 'W'
		} else if puff(y) {
			return 'c'
		}
	}
	return '.'
}

func mountains(x, y int) byte {
	letter := byte('.')
	for _, peak := range [][2]int{{130, 34}, {310, 26}, {50, 8}, {220, 2}} {
		dx := (x-peak[0]+backdropW*3/2)%backdropW - backdropW/2
		depth := y - peak[1]
		switch isShaded := dx > depth/5-max(depth%14-7, 7-depth%14)+5; {
		case depth < max(dx, -dx)*4/5:
		case y < 22+max(x%10-5, 5-x%10) && isShaded:
			letter = 'c'
		case y < 22+max(x%10-5, 5-x%10):
			letter = 'n'
		case isShaded:
			letter = 'M'
		default:
			letter = 'm'
		}
	}
	return letter
}

func hills(x, y int) byte {
	ridge := func(x int, base, height, waves, phase float64) int {
		turn := 2 * math.Pi * float64(x) / backdropW
		return int(base + height*math.Sin(waves*turn+phase) + 4*math.Sin(5*turn))
	}
	// Firs stand along the nearer ridge.
	column := x/12*12 + 6
	tip := ridge(column, 56, 9, 3, 1) - 12 - noise(column, 0, 0)%8
	switch {
	case y > ridge(x, 56, 9, 3, 1):
		return 'I'
	case noise(column, 1, 0) < 55 && y >= tip && max(x-column, column-x) <= min(5, (y-tip)/4+(y-tip)%4/2):
		return 'j'
	case y > ridge(x, 28, 13, 2, 0):
		return 'i'
	default:
		return '.'
	}
}
