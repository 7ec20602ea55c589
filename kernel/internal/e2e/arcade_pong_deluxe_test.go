package e2e

import (
	"fmt"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// awaitPaddle waits for the middle of a paddle, 0 or 1, to meet a condition such as "< 100".
func (p player) awaitPaddle(side int, condition string) {
	p.t.Helper()
	p.await(fmt.Sprint("paddle ", side, " ", condition), fmt.Sprintf(
		`((bar) => Math.round(bar.y + bar.height / 2))(%s.querySelectorAll('rect[width="7"]')[%d].getBBox()) %s`, gamePicture, side, condition))
}

func TestPongDeluxeByKeysMouseAndFingers(t *testing.T) {
	game := startGame(t, gameFile("pong-deluxe"), t.TempDir())
	desk := game.enter(false)
	for _, view := range []string{"Notebook", "Game"} { // The address must still invite to the room.
		desk.MustElementR("#view", view).MustClick()
	}
	phone := game.follow(desk.MustInfo().URL, true)
	phone.await("an invitation that shows the game alone", gameInSight+" && !"+codeShows+" && "+nothingScrolls)
	desk.control("Join").MustClick()
	desk.sees("You have the left paddle.")
	desk.control("More points").MustClick() // However slow the machine, the match lasts.
	phone.sees("Endless")
	phone.expect("no settings for a spectator", "!"+gamePicture+`.querySelector('[data-label="More points"]')`)
	desk.screenshot("pong-deluxe-menu")
	desk.Keyboard.MustType(input.Space)
	phone.await("the computer", gamePicture+`.textContent.includes("Computer")`)
	must(t, desk.Keyboard.Press(input.KeyW))
	phone.awaitPaddle(0, "< 40")
	must(t, desk.Keyboard.Release(input.KeyW))
	at := desk.at(100, 180)
	desk.Mouse.MustMoveTo(at.X, at.Y-50).MustDown(proto.InputMouseButtonLeft).MustMoveTo(at.X, at.Y)
	phone.awaitPaddle(0, "=== 180")
	desk.Mouse.MustUp(proto.InputMouseButtonLeft)
	desk.await("the speed on the panel", `/Speed [1-9]/.test(`+gameOutput+`.textContent)`)

	phone.control("Join").MustTap()
	phone.sees("The court is full. You are number 1 in line.")
	desk.screenshot("pong-deluxe-playing")
	phone.screenshot("pong-deluxe-phone-waiting")
	desk.MustEval(`() => document.activeElement.blur()`)
	phone.sees("Paused.")
	desk.control("Restart").MustClick()
	phone.sees("You have the right paddle.")
	desk.control("Leave").MustClick()
	phone.sees("You won: Player 1 left.")
	desk.sees("Player 2 won: you left.")

	phone.control("Two players").MustTap()
	phone.sees("You have both paddles.")
	phone.screenshot("pong-deluxe-phone-menu")
	phone.control("Start").MustTap()
	phone.control("Pause")
	finger := func(id, x, y float64) *proto.InputTouchPoint {
		at := phone.at(x, y)
		return &proto.InputTouchPoint{ID: &id, X: at.X, Y: at.Y}
	}
	phone.Touch.MustStart(finger(1, 60, 120), finger(2, 340, 120))
	phone.Touch.MustMove(finger(1, 300, 190), finger(2, 100, 50)) // They cross the net.
	desk.awaitPaddle(0, "=== 190")
	desk.awaitPaddle(1, "=== 50")
	phone.Touch.MustEnd()
}
