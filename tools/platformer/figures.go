package main

import (
	"fmt"
	"image"
	"strings"
)

const (
	foxHead = `
		.....kk....kk...
		....kook..kook..
		....kopokkopok..
		....koooooooook.
		....koookoookok.
		....koookoookok.
		....kwwooowwwwkk
		.....kwwwwwwwwk.
		....krrrrrrrrk..
		....kRrowwwok...
		....kOoowwwok...`
	tailUp   = `.kk.. kwwk. kwook kOook .kOOk ..kkk`
	tailBack = `..... ..... .kkk. kwwok kwOOk .kkkk`

	standing = `.....kOokkOok... .....kOk..kOk... .....kkkk.kkkk..`
	striding = `....kOokkkkOok.. ..kkOkk....kOkk. ..kkk.......kkk.`
	passing  = `.....kOooOkk.... ......kOOk...... ......kkkkk.....`
	tucked   = `....kOokkkOOOk.. ...kOkk...kkkk.. ...kkk..........`
	reaching = `....kOokkkkOok.. ....kOk....kOk.. ....kk......kk..`

	pole = `.yy. yhyY .YY. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. .ts. ktsk kkkk`
)

// A tag is an animation: how long each frame shows, and what draws the frames at a place.
type tag struct {
	name, direction string
	milliseconds    int
	frames          []func(img *image.NRGBA, left int)
}

type frames = []func(img *image.NRGBA, left int)

func figures() map[string][]byte {
	files := map[string][]byte{}
	export(files, "fox", side, animal(strings.NewReplacer()))
	export(files, "wolf", side, animal(strings.NewReplacer("o", "s", "O", "S", "r", "a", "R", "A")))
	export(files, "coin", side, []tag{{"spin", "pingpong", 110, frames{coin(5), coin(4), coin(2), coin(1)}}})
	export(files, "flag", 2*side, []tag{
		{"down", "forward", 200, frames{flag(0, 19, "sS")}},
		{"up", "forward", 130, frames{flag(0, 3, "rR"), flag(1, 3, "rR"), flag(2, 3, "rR"), flag(3, 3, "rR")}},
		{"goal", "forward", 130, frames{flag(0, 3, "Wk"), flag(1, 3, "Wk"), flag(2, 3, "Wk"), flag(3, 3, "Wk")}},
	})
	return files
}

func animal(coat *strings.Replacer) []tag {
	pose := func(bob int, tail, legs string) func(*image.NRGBA, int) {
		return func(img *image.NRGBA, left int) {
			stamp(img, left, 13, coat.Replace(legs))
			stamp(img, left, 7+bob, coat.Replace(tail))
			stamp(img, left, 2+bob, coat.Replace(foxHead))
		}
	}
	return []tag{
		{"idle", "forward", 420, frames{pose(0, tailUp, standing), pose(1, tailBack, standing)}},
		{"run", "forward", 80, frames{pose(0, tailBack, striding), pose(1, tailUp, passing), pose(0, tailUp, tucked), pose(1, tailBack, passing)}},
		{"jump", "forward", 100, frames{pose(0, tailBack, tucked)}},
		{"fall", "forward", 100, frames{pose(0, tailUp, reaching)}},
	}
}

func coin(halfWidth int) func(*image.NRGBA, int) {
	return func(img *image.NRGBA, left int) {
		paint(img, left, 0, side, side, func(x, y int) byte {
			inside := func(w, h int) bool {
				dx, dy := 2*x-15, 2*y-15
				return w > 0 && dx*dx*h*h+dy*dy*w*w <= 4*w*w*h*h
			}
			switch {
			case !inside(halfWidth+1, 6):
				return '.'
			case !inside(halfWidth, 5):
				return 'O'
			case !inside(halfWidth-1, 4) && x+y < 15:
				return 'h'
			case !inside(halfWidth-1, 4), halfWidth > 3 && x == 8 && y > 4 && y < 11:
				return 'Y'
			default:
				return 'y'
			}
		})
	}
}

func flag(phase, top int, colours string) func(*image.NRGBA, int) {
	return func(img *image.NRGBA, left int) {
		paint(img, left+4, top, 12, 11, func(x, y int) byte {
			y -= []int{0, 1, 2, 1}[(x/3+4-phase)%4] * min(x, 3) / 3
			switch {
			case y < 0 || y > 8:
				return '.'
			case colours == "Wk":
				return colours[(x/3+y/3)%2]
			case max(y-4, 4-y)*5 > 2*(12-x):
				return '.'
			default:
				return colours[y/6]
			}
		})
		stamp(img, left+1, 0, pole)
	}
}

// export writes a sheet of one row, and its data in the form that Aseprite exports.
func export(files map[string][]byte, name string, height int, tags []tag) {
	var all frames
	var frameData, tagData []object
	for _, t := range tags {
		tagData = append(tagData, object{"name": t.name, "from": len(all), "to": len(all) + len(t.frames) - 1, "direction": t.direction})
		for _, draw := range t.frames {
			frameData = append(frameData, object{
				"filename": fmt.Sprint(name, " ", len(all)), "duration": t.milliseconds, "rotated": false, "trimmed": false,
				"frame":            object{"x": len(all) * side, "y": 0, "w": side, "h": height},
				"spriteSourceSize": object{"x": 0, "y": 0, "w": side, "h": height},
				"sourceSize":       object{"w": side, "h": height},
			})
			all = append(all, draw)
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, len(all)*side, height))
	for i, draw := range all {
		draw(img, i*side)
	}
	files[name+".png"] = pngOf(img)
	files[name+".json"] = jsonOf(object{"frames": frameData, "meta": object{
		"image": name + ".png", "format": "RGBA8888", "size": object{"w": len(all) * side, "h": height}, "scale": "1", "frameTags": tagData,
	}})
}
