package main

import "strings"

// In the plan # is earth, = brick, o a coin, S the start, F a flag, G the goal,
// T a tree, > a sign, b a bush and f a fence.
var plan = strings.Fields(`
............................................................................................................
............................................................................................................
............................................................................................................
............................................................................................................
............................................................................................................
.................................................ooo........................................................
.................................................===..........................ooo...........................
.............................................oo...............................===...........................
.............................................==...........................oo................................
...............ooo...oo...............T..b................................==.............ooo................
...............===..o..o.........oo.#######............ooo.........T..b............ooo.............ff..G..T.
....................................#######......................#######......................>..###########
..T.S.>.ff.ooo....b.......T..ff.###########.....F...b.......ff...#######......F.............################
#####################..####################...#########...##############...########...###...################
#####################..####################...#########...##############...########...###...################
#####################..####################...#########...##############...########...###...################
#####################..####################...#########...##############...########...###...################
`)

const flipX = 1 << 31

func at(x, y int) byte { return plan[max(0, min(y, len(plan)-1))][max(0, min(x, len(plan[0])-1))] }

// level returns the plan as Tiled saves a map.
func level() object {
	w, h := len(plan[0]), len(plan)
	scenery, ground, lake := make([]int64, w*h), make([]int64, w*h), make([]int64, w*h)
	var things []object
	for y := range h {
		for x := range w {
			i := y*w + x
			ground[i] = 1 + groundAt(x, y)
			if y >= h-2 && at(x, y) != '#' {
				lake[i] = int64(1 + wave + y - (h - 2))
			}
			addScenery(scenery, x, y)
			if class, ok := map[byte]string{'o': "coin", 'S': "start", 'F': "flag", 'G': "goal"}[at(x, y)]; ok {
				things = append(things, object{
					"id": len(things) + 1, "name": "", "type": class, "x": x * side, "y": y * side, "width": side, "height": side, "rotation": 0, "visible": true,
				})
			}
		}
	}
	backdrop := func(name string, top int, parallax float64) object {
		return object{
			"type": "imagelayer", "name": name, "image": name + ".png", "imagewidth": backdropW, "imageheight": backdropH,
			"repeatx": true, "offsety": top, "parallaxx": parallax, "parallaxy": 0.5,
		}
	}
	grid := func(name string, data []int64) object {
		return object{"type": "tilelayer", "name": name, "width": w, "height": h, "data": data}
	}
	layers := []object{
		backdrop("clouds", -30, 0.1), backdrop("mountains", 30, 0.25), backdrop("hills", 70, 0.5),
		grid("scenery", scenery), grid("ground", ground), grid("water", lake),
		{"type": "objectgroup", "name": "things", "draworder": "topdown", "objects": things},
	}
	for i, layer := range layers {
		layer["id"], layer["visible"], layer["opacity"], layer["x"], layer["y"] = i+1, true, 1, 0, 0
	}
	return object{
		"type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "infinite": false,
		"width": w, "height": h, "tilewidth": side, "tileheight": side, "layers": layers, "nextlayerid": len(layers) + 1, "nextobjectid": len(things) + 1,
		"tilesets": []object{{
			"firstgid": 1, "name": "tiles", "image": "tiles.png", "imagewidth": columns * side, "imageheight": tileRows * side,
			"tilewidth": side, "tileheight": side, "columns": columns, "tilecount": columns * tileRows, "margin": 0, "spacing": 0,
		}},
	}
}

func groundAt(x, y int) int64 {
	if at(x, y) == '=' {
		return brick
	} else if at(x, y) != '#' {
		return -1
	}
	inner, edge := int64(soil), int64(soilEdge)
	if at(x, y-1) != '#' {
		inner, edge = grass, grassEdge
	} else if noise(x, y, 7) < 20 {
		inner = stonySoil
	}
	switch {
	case at(x-1, y) != '#':
		return edge
	case at(x+1, y) != '#':
		return edge + flipX
	default:
		return inner
	}
}

func addScenery(layer []int64, x, y int) {
	put := func(dx, dy int, tile int64) { layer[(y+dy)*len(plan[0])+x+dx] = 1 + tile }
	switch chance := noise(x, y, 2); at(x, y) {
	case 'T':
		put(0, 0, trunk)
		for i := range 6 {
			put(i%3-1, i/3-2, int64(crown+i%3+i/3*columns))
		}
	case 'b':
		put(-1, 0, bushEdge)
		put(0, 0, bushEdge+flipX)
	case '>':
		put(0, 0, sign)
	case 'f':
		put(0, 0, fence)
	case '.':
		if at(x, y+1) == '#' && chance < 50 {
			put(0, 0, []int64{tuft, tuft, flowers, flowers + flipX, mushroom}[chance/10])
		}
	}
}
