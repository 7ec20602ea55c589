package hosted

import (
	"bytes"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/widgets/internal/live"
)

// An update is all that a widget shows, as in bridge.Host.Publish.
type update struct {
	shared  []byte
	private map[string][]string
}

func (u *update) size() int {
	size := len(u.shared)
	for message := range u.private {
		size += len(message)
	}
	return size
}

func (u *update) equal(other *update) bool {
	return bytes.Equal(u.shared, other.shared) && maps.EqualFunc(u.private, other.private, slices.Equal)
}

// encode encodes each view once, however many tabs have it.
func (w *Widgets) encode(c *channel, shared []live.Picture, own map[string][]live.Picture) *update {
	convert := converter{w, c.converted, map[live.Picture]part{}}
	c.converted = convert.now
	type view struct {
		pictures []live.Picture
		origins  []string
	}
	views := []view{{pictures: shared}}
	for _, origin := range slices.Sorted(maps.Keys(own)) {
		i := slices.IndexFunc(views, func(v view) bool { return slices.Equal(v.pictures, own[origin]) })
		if i < 0 {
			i, views = len(views), append(views, view{pictures: own[origin]})
		}
		views[i].origins = append(views[i].origins, origin)
	}
	u := &update{shared: encodePicture(convert.parts(shared)), private: map[string][]string{}}
	for _, v := range views[1:] {
		message := string(encodePicture(convert.parts(v.pictures)))
		u.private[message] = append(u.private[message], v.origins...)
	}
	return u
}

// A converter makes parts of pictures. Markdown and pixels are converted once
// for as long as they stay in the frame.
type converter struct {
	*Widgets
	before, now map[live.Picture]part
}

func (c converter) parts(pictures []live.Picture) []part {
	parts := make([]part, len(pictures))
	for i, p := range pictures {
		// Opened so that input that lets go still finds them once they have left the frame.
		if p.Widget != nil {
			c.open(p.Widget)
		}
		surface := ""
		if p.Surface != nil {
			surface, p.Surface = c.open(p.Surface).id, nil
		}
		parts[i] = c.part(p)
		parts[i].Surface, parts[i].Halt = surface, p.Halt
	}
	return parts
}

func (c converter) part(p live.Picture) part {
	if p.Format != live.Markdown && p.Format != live.Pixels {
		return c.partOf(p)
	}
	known, ok := c.now[p]
	if !ok {
		known, ok = c.before[p]
	}
	if !ok {
		known = c.partOf(p)
	}
	c.now[p] = known
	return known
}
