package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkVersusShipBuild changes Pong before each build, as its author would, so that both sides compile and link.
func BenchmarkVersusShipBuild(b *testing.B) {
	dir := b.TempDir()
	notebook, module := filepath.Join(dir, "pong.ipynb"), filepath.Join(dir, "module")
	source, err := os.ReadFile(tutorial)
	must(b, err)
	timed := func(dir string, args ...string) float64 {
		start := time.Now()
		run(b, dir, []string{"CGO_ENABLED=0"}, args...)
		return float64(time.Since(start).Milliseconds())
	}
	change := func() {
		speed := fmt.Append(nil, "speed = 1.", time.Now().UnixNano())
		must(b, os.WriteFile(notebook, bytes.ReplaceAll(source, []byte("speed = 1.0"), speed), 0o600))
	}
	c := comparison{work: "A warm build of Pong", peer: "go build", unit: "ms", limit: 1.5}
	for round := range 8 {
		change()
		ours := timed(dir, gamebook(b), "build", notebook)
		change()
		run(b, dir, nil, gamebook(b), "export", "--app", "--force", notebook, module)
		// An export compiles what it writes, so this is a change that it has not seen.
		path := filepath.Join(module, "notebooks", "pong", "notebook.go")
		code, err := os.ReadFile(path)
		must(b, err)
		must(b, os.WriteFile(path, bytes.Replace(code, []byte("speed = 1."), []byte("speed = 1.1"), 1), 0o600))
		theirs := timed(module, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", "game")
		if round > 0 {
			c.ours, c.theirs = append(c.ours, ours), append(c.theirs, theirs)
		}
	}
	versus(b, c)
}

func BenchmarkVersusShipSizes(b *testing.B) {
	site := build(b, "--web", gameFile("snake"))
	files, err := os.ReadDir(site)
	must(b, err)
	var packed bytes.Buffer
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(site, file.Name()))
		must(b, err)
		switch filepath.Ext(file.Name()) {
		case ".png": // The preview of a link, which a visitor does not load.
			continue
		case ".game":
			packed.Write(content)
			continue
		}
		packer := gzip.NewWriter(&packed)
		_, err = packer.Write(content)
		must(b, err)
		must(b, packer.Close())
	}
	figure(b, "Snake's page, gzipped (at most 2)", float64(packed.Len())/1e6, "MB")

	program := build(b, tutorial)
	info, err := os.Stat(program)
	must(b, err)
	figure(b, "Pong as a program (at most 15)", float64(info.Size())/1e6, "MB")
	server, pid := startProgram(b, program, b.TempDir())
	seatBothAtPong(b, startBrowser(b), server.URL().String())
	figure(b, "  resident, with two players (at most 25)", residentMiB(b, pid), "MiB")
}

func BenchmarkVersusShipFrames(b *testing.B) {
	notebook := busyGame(b, "asteroids", busyAsteroids)
	page := serveSite(b, build(b, "--web", notebook)) + "a/"
	rate := func(game *arcade) float64 {
		p := game.enter(false)
		defer p.MustClose()
		p.await("busy play", gamePicture+`?.innerHTML.match(/>Score \d{3}/)`)
		return p.countPictures()
	}
	c := comparison{work: "Pictures of Asteroids as a page", peer: "play", unit: "a second", least: 0.95}
	for range 3 {
		game := startGame(b, notebook, b.TempDir())
		c.theirs = append(c.theirs, rate(game))
		game.Signal(os.Interrupt)
		game.link = page
		c.ours = append(c.ours, rate(game))
	}
	versus(b, c)
}
