package session

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A scene's size on a page, as in style.js.
const (
	pixelsPerUnit = 2
	leastWidth    = 400
	// mostHeight stands for 80% of the window, where that is not known.
	mostHeight = 640
)

// liveSize returns the size in pixels of a scene in a frame, and its width in a window of any height.
func liveSize(scene *drawing.List) (width, height, widest float64) {
	w, h := scene.W, scene.H
	if w == 0 || h == 0 {
		return 0, 0, 0
	}
	widest = max(pixelsPerUnit*w, leastWidth)
	width = min(widest, w/h*mostHeight)
	return width, width * h / w, widest
}

func atLiveSize(scene *drawing.List) string {
	width, height, _ := liveSize(scene)
	_, rest, _ := strings.Cut(scene.Embedded().SVG(), "viewBox=")
	return fmt.Sprintf(`<svg width="%.0f" height="%.0f" viewBox=%s`, width, height, rest)
}

func sceneImage(scene *drawing.List) string {
	width, height, widest := liveSize(scene)
	if width == 0 {
		return "<span></span>"
	}
	return fmt.Sprintf(`<img alt="Scene" width="%.0f" style="display:block;margin:0;border-radius:4px;max-width:100%%;height:auto;width:min(%.0fpx,%.2fvh)" src="%s">`,
		width, widest, 80*width/height, svgURL(scene.Embedded().SVG()))
}

func svgURL(svg string) string {
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(svg))
}
