package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// The bits of a global tile id.
const (
	FlipX, FlipY, FlipDiagonal = 1 << 31, 1 << 30, 1 << 29
	IDMask                     = 1<<28 - 1
)

// A Layer has what its groups lend it.
type Layer struct {
	Name, Type           string
	Visible              bool
	Opacity              float64
	OffsetX, OffsetY     float64
	ParallaxX, ParallaxY float64
	Properties           Properties
	Layers               []Layer // of a group

	Width, Height         int
	Encoding, Compression string
	Data                  json.RawMessage
	GIDs                  []uint32 `json:"-"` // Data, decoded

	Objects []Object

	Image                   string
	ImageWidth, ImageHeight float64
	RepeatX, RepeatY        bool
}

var plainLayer = Layer{Visible: true, Opacity: 1, ParallaxX: 1, ParallaxY: 1}

// UnmarshalJSON fills in what Tiled may leave out.
func (l *Layer) UnmarshalJSON(data []byte) error {
	type fields Layer
	*l = plainLayer
	return json.Unmarshal(data, (*fields)(l))
}

// An Object is one of an object layer.
type Object struct {
	ID                          int
	GID                         uint32
	Name, Type, Class, Template string
	X, Y, Width, Height         float64
	Rotation                    float64
	Polygon, Polyline           []struct{ X, Y float64 }
	Properties                  Properties
}

func flatten(layers []Layer, group Layer) (flat []Layer) {
	for _, l := range layers {
		l.Visible, l.Opacity = l.Visible && group.Visible, l.Opacity*group.Opacity
		l.OffsetX, l.OffsetY = l.OffsetX+group.OffsetX, l.OffsetY+group.OffsetY
		l.ParallaxX, l.ParallaxY = l.ParallaxX*group.ParallaxX, l.ParallaxY*group.ParallaxY
		if l.Type == "group" {
			flat = append(flat, flatten(l.Layers, l)...)
		} else {
			flat = append(flat, l)
		}
	}
	return flat
}

// completeLayer takes the layer's tiles from room.
func (m *Map) completeLayer(l *Layer, name string, room *int) error {
	switch l.Type {
	case "imagelayer":
		l.Image = m.refer(name, l.Image)
		if l.Image != "" && (l.RepeatX || l.RepeatY) && (l.ImageWidth < 1 || l.ImageHeight < 1) {
			return errors.New("an image that repeats needs its size, which Tiled saves from version 1.11.1")
		}
	case "objectgroup":
		for _, o := range l.Objects {
			if o.Template != "" {
				return fmt.Errorf("object %d is from a template, and those are not supported: in Tiled, detach it", o.ID)
			}
			if err := m.checkTiles(o.GID); err != nil {
				return err
			}
		}
	case "tilelayer":
		if l.Width <= 0 || l.Height <= 0 {
			return errors.New("its width and height must be positive")
		}
		if l.Width > *room/l.Height {
			return fmt.Errorf("with its %d×%d tiles the map is past the limit of %d", l.Width, l.Height, maxTiles)
		}
		*room -= l.Width * l.Height
		if err := l.decodeTiles(); err != nil {
			return err
		}
		return m.checkTiles(l.GIDs...)
	default:
		return fmt.Errorf("layers of the type %q are not supported", l.Type)
	}
	return nil
}

func (m *Map) checkTiles(gids ...uint32) error {
	for _, gid := range gids {
		if id := int(gid & IDMask); id != 0 && !m.hasTile(id) {
			return fmt.Errorf("tile %d is in no tile set", id)
		}
	}
	return nil
}

func (l *Layer) decodeTiles() error {
	var err error
	if l.Encoding == "base64" {
		err = l.decodeBase64()
	} else if json.Unmarshal(l.Data, &l.GIDs) != nil {
		err = errors.New("its data is not a list of tile numbers")
	}
	if err == nil && len(l.GIDs) != l.Width*l.Height {
		err = fmt.Errorf("its data is not %d×%d tiles", l.Width, l.Height)
	}
	return err
}

func (l *Layer) decodeBase64() error {
	var text string
	err := json.Unmarshal(l.Data, &text)
	packed, badText := base64.StdEncoding.DecodeString(text)
	if err != nil || badText != nil {
		return errors.New("its data is not base64")
	}
	var source io.Reader = bytes.NewReader(packed)
	switch l.Compression {
	case "":
	case "zlib":
		source, err = zlib.NewReader(source)
	case "gzip":
		source, err = gzip.NewReader(source)
	default:
		return fmt.Errorf("%s compression is not supported: in the map's properties, choose CSV, zlib or gzip", l.Compression)
	}
	var raw []byte
	if err == nil {
		raw, err = io.ReadAll(io.LimitReader(source, int64(4*l.Width*l.Height+4)))
	}
	if err != nil {
		return fmt.Errorf("its data is damaged: %w", err)
	}
	for ; len(raw) >= 4; raw = raw[4:] {
		l.GIDs = append(l.GIDs, binary.LittleEndian.Uint32(raw))
	}
	return nil
}
