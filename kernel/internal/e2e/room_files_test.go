package e2e

import (
	"path/filepath"
	"testing"
)

func TestSpritesShowInEachRoom(t *testing.T) {
	slow(t)
	path := filepath.Join(t.TempDir(), "foxes.ipynb")
	copyGameFiles(t, "platformer", filepath.Dir(path))
	writeNotebook(t, path, "play", `rooms.Solo(func(rooms.Room) any {
	fox := scene.Sprite{Sheet: scene.Sheet{URL: "platformer/fox.png", W: 16, H: 16}}
	return scene.New(16, 16, scene.All(slices.Repeat([]scene.Sprite{fox}, 200))) // enough for a canvas
})`)
	play, _ := startPlay(t, nil, path)
	browser := startBrowser(t)
	for _, link := range []string{play.URL().String(), serveSite(t, build(t, "--web", path)) + "a/"} {
		for range 2 {
			guest := visit(t, browser, link, false)
			guest.await("a fox", hasColor(foxOrange))
			guest.MustReload()
			guest.await("a fox after a reload", hasColor(foxOrange))
		}
	}
}
