package session

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// pictureOf has each view once, however many tabs see it.
func (w *Widgets) pictureOf(c *channel, shared []tree.Picture, own map[string][]tree.Picture) picture.Picture {
	encoded := c.encoded
	c.encoded, c.files.named = nil, nil
	defer w.watchFiles(c)
	viewOf := func(pictures []tree.Picture) (view picture.View) {
		view.Parts = slices.Grow(view.Parts, len(pictures))
		for _, p := range pictures {
			view.Parts = append(view.Parts, w.partOf(c.files.withFiles(p), c, encoded))
		}
		view.Files, c.files.ofView = c.files.ofView, nil
		return view
	}
	if len(own) == 0 {
		return picture.Picture{Widget: c.id, Views: []picture.View{viewOf(shared)}}
	}
	sources, views := [][]tree.Picture{shared}, []picture.View{viewOf(shared)}
	for _, origin := range slices.Sorted(maps.Keys(own)) {
		i := slices.IndexFunc(sources, func(source []tree.Picture) bool { return slices.EqualFunc(source, own[origin], tree.Picture.Equal) })
		if i < 0 {
			i, sources, views = len(views), append(sources, own[origin]), append(views, viewOf(own[origin]))
		}
		if i > 0 {
			views[i].Origins = append(views[i].Origins, origin)
		}
	}
	return picture.Picture{Widget: c.id, Views: views}
}

// partOf encodes pixels once for as long as they stay in the frame.
func (w *Widgets) partOf(p tree.Picture, c *channel, encoded map[tree.Picture]string) picture.Part {
	part := picture.Part{Kind: picture.Text, Data: p.Text, Halt: p.Halt}
	// Widgets are opened so that input that lets go still finds them once they have left the frame.
	if p.Surface != nil {
		part.Surface = w.open(p.Surface).id
	}
	switch p.Format {
	case tree.Markdown:
		part.Kind = picture.Markdown
	case tree.HTML:
		part.Kind = picture.HTML
	case tree.Table:
		part.Kind, part.Data = picture.HTML, p.Data
	case tree.Scene:
		part.Kind, part.Data, part.Scene = picture.SVG, "", p.Scene
	case tree.Pixels:
		part.Kind, part.Data = picture.PNG, encoded[p]
		if part.Data == "" {
			part.Data = base64PNG(p)
		}
		if c.encoded == nil {
			c.encoded = map[tree.Picture]string{}
		}
		c.encoded[p] = part.Data
	case tree.Nested:
		control := w.open(p.Widget)
		if control.state != p.State {
			control.state, control.stateJSON = p.State, stateJSON(p.State)
		}
		part.Kind, part.Data, part.State = picture.Control, control.id, control.stateJSON
	case tree.Open:
		part.Kind, part.Data = picture.Open, p.Data
		if p.Widget != nil {
			part.State = picture.PortalState(p.Widget.ID())
		}
	case tree.Close:
		part.Kind = picture.Close
	}
	return part
}

func stateJSON(state tree.State) string {
	if state == nil {
		return ""
	}
	text, _ := json.Marshal(state) // Strings and finite numbers always encode.
	return string(text)
}
