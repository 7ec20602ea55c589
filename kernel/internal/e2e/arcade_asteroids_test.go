package e2e

import (
	"fmt"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// asteroidsRig is a cell that fills the sky with targets, and lets the game outlast a busy machine.
const asteroidsRig = `const foeRate, timeLimit = 10, time.Hour

func newShip() Ship {
	at := scene.Vec{X: 200, Y: 350}
	return Ship{Body: bodyAt(at, 11, scene.Vec{}), Target: at, Lives: 200}
}`

func TestAsteroidsByMouseKeysAndTouch(t *testing.T) {
	game := startGame(t, gameWith(t, "asteroids", asteroidsRig), t.TempDir())
	desk := game.enter(false)
	desk.sees("ASTEROIDS")
	desk.sees("3600 s")
	desk.control("Play").MustClick()
	desk.control("Pause")
	desk.Keyboard.MustType(input.Enter)
	desk.sees("Paused")

	from, to := desk.at(300, 370), desk.at(200, 370)
	desk.Mouse.MustMoveTo(from.X, from.Y).MustDown(proto.InputMouseButtonLeft)
	desk.Keyboard.MustType(input.Enter)
	desk.Mouse.MustMoveTo(to.X, to.Y).MustUp(proto.InputMouseButtonLeft)
	must(t, desk.Keyboard.Press(input.Space))
	desk.await("bolts from where the mouse dragged the ship", boltsNear(100))
	desk.await("a kill", "!"+gamePicture+`.textContent.includes("Score 0")`)
	must(t, desk.Keyboard.Release(input.Space))
	desk.screenshot("asteroids")

	phone := game.enter(true)
	desk.MustClose() // Its room sleeps, and leaves the machine to the phone.
	phone.control("Play").MustTap()
	phone.control("Pause")
	from, to = phone.at(200, 370), phone.at(300, 370)
	phone.Touch.MustStart(&proto.InputTouchPoint{X: from.X, Y: from.Y})
	phone.Touch.MustMove(&proto.InputTouchPoint{X: to.X, Y: to.Y})
	phone.await("bolts from where the finger dragged the ship", boltsNear(300))
	phone.Touch.MustEnd()
	pause := phone.at(370, 30)
	phone.Touch.MustTap(pause.X, pause.Y)
	phone.sees("Paused")
}

// boltsNear is JavaScript for whether a bolt flies at about x. All are in one path.
func boltsNear(x int) string {
	return fmt.Sprintf(`%s.querySelector('path[stroke-width="3"]')?.getAttribute("d")?.split("M")
		.some((bolt) => Math.abs(parseFloat(bolt) - %d) < 3)`, gamePicture, x)
}
