package scene

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/assets/tiled"
)

// LoadMap reads a JSON map of the Tiled editor (.tmj) and its tile sets, from the
// notebook's folder. An error names what it does not support.
func LoadMap(name string) (Map, error) {
	file, err := tiled.Load(name, assets.Load)
	if err != nil {
		return Map{}, fmt.Errorf("scene: %w", err)
	}
	m := Map{W: float64(file.Width) * file.TileWidth, H: float64(file.Height) * file.TileHeight, Properties: file.Properties.Map()}
	sets := tileSetsOf(file)
	for _, l := range file.Layers {
		for _, o := range l.Objects {
			m.Objects = append(m.Objects, objectOf(o, l, file, sets))
		}
		if l.Type != "objectgroup" {
			m.Layers = append(m.Layers, layerOf(l, file, sets))
		}
	}
	return m, nil
}

func tileSetsOf(file *tiled.Map) (sets []tileSet) {
	for _, t := range file.Tilesets {
		set := tileSet{
			first: t.FirstGID - 1, count: t.TileCount, columns: t.Columns, spacing: t.Spacing,
			corner: cut{t.Image, t.Margin, t.Margin, t.TileWidth, t.TileHeight},
			offset: Vec{t.TileOffset.X, t.TileOffset.Y}, fitsGrid: t.TileRenderSize == "grid",
		}
		if t.Image != "" {
			sets = append(sets, set)
			continue
		}
		for _, tile := range t.Tiles {
			set.first, set.count, set.columns = t.FirstGID-1+tile.ID, 1, 1
			set.corner = cut{tile.Image, tile.X, tile.Y, cmp.Or(tile.Width, tile.ImageWidth), cmp.Or(tile.Height, tile.ImageHeight)}
			sets = append(sets, set)
		}
	}
	return sets
}

// tileOf returns the number that a global id has in [Tiles].
func tileOf(gid uint32) int {
	if gid&tiled.IDMask == 0 {
		return -1
	}
	return int(gid&tiled.IDMask) - 1 + int(gid&(tiled.FlipX|tiled.FlipY|tiled.FlipDiagonal)>>1)
}

func layerOf(l tiled.Layer, file *tiled.Map, sets []tileSet) Layer {
	layer := Layer{
		Name: l.Name, Hidden: !l.Visible, Transparency: 1 - l.Opacity, Properties: l.Properties.Map(),
		Tiles: Tiles{Sheet: Sheet{W: file.TileWidth, H: file.TileHeight}, X: l.OffsetX, Y: l.OffsetY, Size: file.TileWidth},
		sets:  sets, lag: Vec{1 - l.ParallaxX, 1 - l.ParallaxY}, origin: Vec{file.ParallaxOriginX, file.ParallaxOriginY},
		image: Image{URL: l.Image, W: l.ImageWidth, H: l.ImageHeight}, repeatX: l.RepeatX, repeatY: l.RepeatY,
	}
	tiles := make([]int, len(l.GIDs))
	for i, gid := range l.GIDs {
		tiles[i] = tileOf(gid)
	}
	layer.Rows = slices.Collect(slices.Chunk(tiles, max(l.Width, 1)))
	return layer
}

func objectOf(o tiled.Object, l tiled.Layer, file *tiled.Map, sets []tileSet) Object {
	object := Object{
		ID: o.ID, Name: o.Name, Class: cmp.Or(o.Type, o.Class), Layer: l.Name, Properties: o.Properties.Map(),
		X: o.X + l.OffsetX, Y: o.Y + l.OffsetY, W: o.Width, H: o.Height, Angle: o.Rotation * math.Pi / 180,
	}
	for _, p := range slices.Concat(o.Polygon, o.Polyline) {
		object.Points = append(object.Points, Vec(p))
	}
	n := tileOf(o.GID)
	if n < 0 {
		return object
	}
	set, tile := file.Find(int(o.GID & tiled.IDMask))
	_, object.tile = findTile(sets, n&(FlipDiagonal-1))
	object.flips, object.Class = n&^(FlipDiagonal-1), cmp.Or(object.Class, tile.Type, tile.Class)
	object.W, object.H = cmp.Or(object.W, object.tile.w), cmp.Or(object.H, object.tile.h)
	anchor := anchorOf(set.ObjectAlignment)
	corner := Vec{set.TileOffset.X - anchor.X*object.W, set.TileOffset.Y - anchor.Y*object.H}.Rotate(object.Angle)
	object.X, object.Y = object.X+corner.X, object.Y+corner.Y
	return object
}

// anchorOf returns the point by which Tiled places an object that is a tile, as shares of its size.
func anchorOf(alignment string) Vec {
	if alignment == "" || alignment == "unspecified" {
		alignment = "bottomleft"
	}
	share := func(start, end string) float64 {
		switch {
		case strings.Contains(alignment, start):
			return 0
		case strings.Contains(alignment, end):
			return 1
		default:
			return 0.5
		}
	}
	return Vec{share("left", "right"), share("top", "bottom")}
}
