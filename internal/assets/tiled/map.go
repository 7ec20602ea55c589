// Package tiled reads the JSON maps of the Tiled editor. The Go libraries for Tiled read only its XML.
package tiled

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gamebook/gamebook/internal/assets"
)

const maxTiles = 4096 * 4096 // in all layers

// A Map is a .tmj file, with its tile sets read and the names of files made relative to the notebook's folder.
type Map struct {
	Orientation                      string
	Infinite                         bool
	Width, Height                    int
	TileWidth, TileHeight            float64
	ParallaxOriginX, ParallaxOriginY float64
	Layers                           []Layer // without groups
	Tilesets                         []Tileset
	Properties                       Properties

	Files []string `json:"-"` // those that it refers to
}

// Properties are those that the author has added.
type Properties []struct {
	Name  string
	Value any
}

// Map returns them by name, or nil.
func (p Properties) Map() (values map[string]any) {
	for _, property := range p {
		if values == nil {
			values = map[string]any{}
		}
		values[property.Name] = property.Value
	}
	return values
}

// Load reads a map, and the files of its tile sets. Its errors start with the name of the file.
func Load(name string, read func(name string) ([]byte, error)) (*Map, error) {
	data, err := read(name)
	if err != nil {
		return nil, err
	}
	m := &Map{}
	if err := m.decode(name, assets.Text(data), read); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func isXML(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) }

func (m *Map) decode(name string, data []byte, read func(string) ([]byte, error)) error {
	if isXML(data) {
		return errors.New("maps in XML are not supported: in Tiled, save it as a JSON map (.tmj)")
	}
	if err := assets.DecodeJSON(data, m); err != nil {
		return err
	}
	switch {
	case m.Orientation == "":
		return errors.New("it is not a map from Tiled: it has no orientation")
	case m.Orientation != "orthogonal":
		return fmt.Errorf("%s maps are not supported, only orthogonal ones", m.Orientation)
	case m.Infinite:
		return errors.New("infinite maps are not supported: turn Infinite off in the map's properties")
	case m.Width <= 0 || m.Height <= 0 || m.TileWidth <= 0 || m.TileHeight <= 0:
		return errors.New("its width, height, tilewidth and tileheight must be positive")
	}
	for i := range m.Tilesets {
		if err := m.complete(&m.Tilesets[i], name, read); err != nil {
			return err
		}
	}
	slices.SortStableFunc(m.Tilesets, func(a, b Tileset) int { return cmp.Compare(a.FirstGID, b.FirstGID) })
	m.Layers = flatten(m.Layers, plainLayer)
	room := maxTiles
	for i := range m.Layers {
		if err := m.completeLayer(&m.Layers[i], name, &room); err != nil {
			return fmt.Errorf("layer %q: %w", m.Layers[i].Name, err)
		}
	}
	return nil
}

// refer notes a file that another names, and returns its name.
func (m *Map) refer(from, reference string) string {
	if reference == "" {
		return ""
	}
	name := assets.Beside(from, reference)
	m.Files = append(m.Files, name)
	return name
}
