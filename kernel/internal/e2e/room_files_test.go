package e2e

import (
	"os"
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

// The files are a sine of 440 Hz, through lame and oggenc.
func TestMP3AndOggLoopInARoom(t *testing.T) {
	slow(t)
	path := filepath.Join(t.TempDir(), "music.ipynb")
	must(t, os.CopyFS(filepath.Dir(path), os.DirFS("testdata/sounds")))
	writeNotebook(t, path, "play", `rooms.Solo(func(rooms.Room) any {
	speaker := sound.NewSpeaker()
	speaker.Loop("short", sound.File{URL: "half-second.mp3"})
	speaker.Loop("long", sound.File{URL: "one-second.ogg"})
	return widgets.Row(speaker, widgets.NewButton("Wake"))
})`)
	play, _ := startPlay(t, nil, path)
	guest := visit(t, startBrowser(t), "about:blank", false)
	guest.MustEvalOnNewDocument("(" + spyOnLoops + ")()")
	guest.MustNavigate(play.URL().String())
	guest.MustElementR("button", "Wake").MustClick()
	guest.await("both loops", `[...loops].map(({buffer}) => Math.round(2 * buffer.duration)).sort().join() === "1,2"`)
}
