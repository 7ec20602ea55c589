package tiled

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"image"
	"slices"

	"github.com/gamebook/gamebook/internal/assets"
)

// A Tileset is one picture of tiles, or else has a picture for each. Tiled saves it as XML even beside a JSON map.
type Tileset struct {
	FirstGID        int     `xml:"-"`
	Source          string  `xml:"-"`
	Name            string  `xml:"name,attr"`
	TileWidth       float64 `xml:"tilewidth,attr"`
	TileHeight      float64 `xml:"tileheight,attr"`
	Margin          float64 `xml:"margin,attr"`
	Spacing         float64 `xml:"spacing,attr"`
	Columns         int     `xml:"columns,attr"`
	TileCount       int     `xml:"tilecount,attr"`
	ObjectAlignment string  `xml:"objectalignment,attr"`
	TileRenderSize  string  `xml:"tilerendersize,attr"`
	TileOffset      struct {
		X float64 `xml:"x,attr"`
		Y float64 `xml:"y,attr"`
	} `xml:"tileoffset"`
	Tiles []Tile `xml:"tile"` // in the order of their ids
	Picture
}

// A Tile has more to say than its place.
type Tile struct {
	ID     int     `xml:"id,attr"`
	Type   string  `xml:"type,attr"`
	Class  string  `xml:"class,attr"`
	X      float64 `xml:"x,attr"`
	Y      float64 `xml:"y,attr"`
	Width  float64 `xml:"width,attr"`
	Height float64 `xml:"height,attr"`
	Picture
}

// A Picture is that of a tile set or a tile.
type Picture struct {
	Image                   string  `xml:"-"`
	ImageWidth, ImageHeight float64 `xml:"-"`
	InXML                   struct {
		Source string  `xml:"source,attr"`
		Width  float64 `xml:"width,attr"`
		Height float64 `xml:"height,attr"`
	} `xml:"image" json:"-"`
}

func (m *Map) completePicture(p *Picture, from string) {
	p.Image = m.refer(from, cmp.Or(p.Image, p.InXML.Source))
	p.ImageWidth, p.ImageHeight = cmp.Or(p.ImageWidth, p.InXML.Width), cmp.Or(p.ImageHeight, p.InXML.Height)
}

func (m *Map) complete(t *Tileset, from string, read func(string) ([]byte, error)) error {
	if t.Source != "" {
		from = m.refer(from, t.Source)
		data, err := read(from)
		if err != nil {
			return err
		}
		if data = assets.Text(data); isXML(data) {
			err = xml.Unmarshal(data, t)
		} else {
			err = assets.DecodeJSON(data, t)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", from, err)
		}
	}
	m.completePicture(&t.Picture, from)
	for i := range t.Tiles {
		m.completePicture(&t.Tiles[i].Picture, from)
	}
	slices.SortFunc(t.Tiles, func(a, b Tile) int { return cmp.Compare(a.ID, b.ID) })
	if t.Image == "" {
		return nil
	}
	if t.TileWidth < 1 || t.TileHeight < 1 || t.Spacing < 0 {
		return fmt.Errorf("tile set %q: its tilewidth and tileheight must be positive", t.Name)
	}
	// Old versions of Tiled leave these out.
	if t.Columns == 0 && t.ImageWidth == 0 {
		data, err := read(t.Image)
		if err != nil {
			return err
		}
		size, _, _ := image.DecodeConfig(bytes.NewReader(data)) // With no size it has no columns.
		t.ImageWidth, t.ImageHeight = float64(size.Width), float64(size.Height)
	}
	t.Columns = cmp.Or(t.Columns, int((t.ImageWidth-t.Margin+t.Spacing)/(t.TileWidth+t.Spacing)))
	t.TileCount = cmp.Or(t.TileCount, t.Columns*int((t.ImageHeight-t.Margin+t.Spacing)/(t.TileHeight+t.Spacing)))
	if t.Columns <= 0 {
		return fmt.Errorf("tile set %q has no columns", t.Name)
	}
	return nil
}

// Find returns the tile set that a global id without flips belongs to, or nil, and what that says of the tile.
func (m *Map) Find(id int) (*Tileset, Tile) {
	for i := len(m.Tilesets) - 1; i >= 0; i-- {
		if t := &m.Tilesets[i]; t.FirstGID <= id {
			if at, ok := slices.BinarySearchFunc(t.Tiles, id-t.FirstGID, func(tile Tile, id int) int { return cmp.Compare(tile.ID, id) }); ok {
				return t, t.Tiles[at]
			}
			return t, Tile{ID: id - t.FirstGID}
		}
	}
	return nil, Tile{}
}

func (m *Map) hasTile(id int) bool {
	t, tile := m.Find(id)
	return t != nil && (tile.Image != "" || t.Image != "" && tile.ID < t.TileCount)
}
