package live

// Scenes returns the SVG of each scene in p, leaving out those within widgets.
func (p Picture) Scenes() (scenes []string) {
	for leaf := range p.leaves() {
		if leaf.Format == SVG {
			scenes = append(scenes, leaf.Data)
		}
	}
	return scenes
}

// MapScenes returns p with what change makes of each of its Scenes, in order.
func (p Picture) MapScenes(change func(svg string) string) Picture {
	if p.Format == SVG {
		p.Data = change(p.Data)
	} else if p.items != nil {
		items := make([]Picture, len(*p.items))
		for i, item := range *p.items {
			items[i] = item.MapScenes(change)
		}
		p.items = &items
	}
	return p
}
