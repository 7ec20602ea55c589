package tree

import "github.com/gamebook/gamebook/internal/drawing"

// Scenes returns each scene in p, leaving out those within widgets.
func (p Picture) Scenes() (scenes []*drawing.List) {
	for leaf := range p.leaves() {
		if leaf.Format == Scene {
			scenes = append(scenes, leaf.Scene)
		}
	}
	return scenes
}

// MapScenes returns p with what change makes of each of its Scenes, in order.
func (p Picture) MapScenes(change func(*drawing.List) *drawing.List) Picture {
	if p.Format == Scene {
		p.Scene = change(p.Scene)
	} else if p.items != nil {
		items := make([]Picture, len(*p.items))
		for i, item := range *p.items {
			items[i] = item.MapScenes(change)
		}
		p.items = &items
	}
	return p
}
