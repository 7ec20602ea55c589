package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// swipe2048 drags a finger from the middle of the board, by dx, dy places.
func swipe2048(p player, dx, dy float64) {
	from, to := p.at(160, 216), p.at(160+74*dx, 216+74*dy)
	p.Touch.MustStart(&proto.InputTouchPoint{X: from.X, Y: from.Y})
	p.Touch.MustMove(&proto.InputTouchPoint{X: to.X, Y: to.Y}).MustEnd()
}

func Test2048ScoresByKeysAndSwipes(t *testing.T) {
	store := t.TempDir()
	must(t, os.WriteFile(filepath.Join(store, "2048.json"), []byte(`{"format": 1, "value": {"BestTile": 512}}`), 0o600))
	game := startGame(t, gameFile("2048"), store)
	const hasNoScore = `/SCORE0BEST/.test(` + gameOutput + `.textContent)`
	// The tiles are random, so play goes on until two have met.
	playToScore := func(p player, move func(turn int)) {
		t.Helper()
		p.await("a new game", hasNoScore)
		for turn := 0; p.MustEval("() => " + hasNoScore).Bool(); turn++ {
			if turn == 1000 {
				t.Fatalf("%d moves scored nothing", turn)
			}
			move(turn % 4)
		}
	}

	desktop := game.enter(false)
	desktop.sees("512")
	desktop.control("Play").MustClick()
	playToScore(desktop, func(turn int) {
		desktop.Keyboard.MustType([]input.Key{input.ArrowLeft, input.ArrowDown, input.ArrowRight, input.ArrowUp}[turn])
	})
	desktop.control("New game").MustClick()
	desktop.await("a new game", hasNoScore)

	phone := game.enter(true)
	phone.control("Play").MustTap()
	phone.at(160, 216)
	scrolled := phone.MustEval("() => scrollY").Num()
	playToScore(phone, func(turn int) { swipe2048(phone, []float64{-1, 0, 1, 0}[turn], []float64{0, 1, 0, -1}[turn]) })
	phone.expect("swipes that do not scroll", fmt.Sprint("scrollY === ", scrolled))
}
