package e2e

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
)

func TestStopwatchCountsRounds(t *testing.T) {
	game := startGame(t, gameFile("stopwatch"), t.TempDir())
	p := game.enter(false)
	const isReset = gameOutput + `.textContent.includes("0:00.0")`
	p.sees("0 / 0")

	// If the right click counted, the left would stop the watch.
	p.Mouse.MustMoveTo(p.at(150, 150).X, p.at(150, 150).Y).MustClick("right").MustClick("left")
	p.await("the clock to run", "!"+isReset)
	p.Keyboard.MustType(input.Space)
	p.sees(" / 1")
	game.enter(true).sees("0 / 0") // Another visitor has another watch.

	p.control("Reset").MustClick()
	p.await("the clock at zero", isReset)
	p.sees("0 / 0")
}
