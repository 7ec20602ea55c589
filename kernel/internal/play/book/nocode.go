package book

import (
	"slices"

	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// withoutCode keeps the output of the game, or all output if no cell is tagged as one.
// Errors and notices quote code, and so does prose, unless the notebook has none, like a menu.
func (v *view) withoutCode(sections []tabs.Section) (kept []tabs.Section) {
	hasGame := slices.ContainsFunc(v.notebook.Cells, (*nbfile.Cell).IsGame)
	roles := []string{"display", "stdout", "stderr"}
	if !slices.ContainsFunc(v.notebook.Cells, func(c *nbfile.Cell) bool { return c.Kind == nbfile.Code }) {
		roles = []string{"prose"}
	}
	for _, s := range sections {
		s.Items = slices.DeleteFunc(s.Items, func(i tabs.Item) bool { return !slices.Contains(roles, i.Role) })
		if s.IsGame || !hasGame && len(s.Items) > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}

// bannerWithoutCode says only that something is wrong.
func (v *view) bannerWithoutCode() string {
	if v.banner() == "" || v.banner() == v.progress {
		return ""
	}
	return "The game has a problem. Whoever runs it can see what it is."
}
