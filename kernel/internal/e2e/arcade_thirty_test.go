package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// hand waits for a player's cards.
func (p player) hand() string {
	p.t.Helper()
	var cards []string
	for _, label := range []string{"Left card", "Middle card", "Right card"} {
		cards = append(cards, p.control(label).MustEval("() => this.textContent").Str())
	}
	return strings.Join(cards, " ")
}

// The lesson ends with these steps.
func TestThirtyAsAProgramSurvivesAKill(t *testing.T) {
	program, data := build(t, gameFile("thirty")), t.TempDir()
	game := &arcade{t: t, browser: startBrowser(t)}
	game.Launcher, _ = startProgram(t, program, data)
	ada := game.enter(false)
	bo := game.follow(ada.MustInfo().URL, true)
	ada.joinAs("Ada")
	ada.sees("Waiting for a player.")
	bo.joinAs("Bo")
	bo.control("Deal").MustTap()
	first, err := strconv.Atoi(strings.TrimSpace(strings.Fields(ada.hand())[0]))
	must(t, err)
	ada.control("Left card").MustClick()
	bo.sees("Your turn.")
	ada.sees("Waiting for Bo to move.")
	hands := ada.hand() + " and " + bo.hand()
	ada.screenshot("thirty")
	bo.screenshot("thirty-phone")

	address := game.URL().Host
	game.Signal(syscall.SIGKILL)
	bo.await("word of the loss", `document.querySelector("#banner").textContent`)
	game.Launcher, _ = startProgram(t, program, data, "--addr", address)
	for _, p := range []player{ada, bo} {
		p.await("a connection", `!document.querySelector("#banner").textContent`)
	}
	bo.sees("Your turn.")
	ada.sees(strconv.Itoa(first) + "of 30")
	if after := ada.hand() + " and " + bo.hand(); after != hands {
		t.Errorf("the hands %s became %s", hands, after)
	}
	bo.control("Right card").MustTap()
	ada.sees("Your turn.")
}
