package drawing

import (
	"strconv"
	"strings"
)

// How the forms start that others than package scene must know. sprite.js and camera.js know them too.
const (
	// CameraStart has six numbers, the matrix from the picture to the world, and then a
	// translation. The next shape is a group that scales.
	CameraStart = `<g data-camera="`
	// TilesStart opens the tiles of a map that are in view.
	TilesStart = `<g data-tiles=""`
	// SpriteStart is a leaf that holds a use element, whose x and y are its last numbers.
	SpriteStart = `<g data-sprite="`
	// TrailStart opens the pictures to come.
	TrailStart = `<g data-trail=""`
)

// World returns where a point of the picture lies for its last camera, or zeros if it has none.
func (l *List) World(x, y float64) (worldX, worldY float64) {
	var m [6]float64
	for form, numbers := range l.All() {
		if strings.HasPrefix(form.Markup, TrailStart) {
			break
		}
		if form.Role == Open && strings.HasPrefix(form.Markup, CameraStart) {
			for i := range m {
				m[i], _ = strconv.ParseFloat(string(numbers[i].Append(nil)), 64) // Append writes only numbers.
			}
		}
	}
	return m[0]*x + m[2]*y + m[4], m[1]*x + m[3]*y + m[5]
}
