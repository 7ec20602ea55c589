package e2e

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
)

func TestFifteenTakesMovesAndSolves(t *testing.T) {
	p := startGame(t, gameFile("fifteen"), t.TempDir()).enter(false)
	p.control("Show moves").MustClick()
	p.sees("Moves so far: none")
	p.control("Play").MustClick()

	// From anywhere, these take the gap to its corner and then make two moves.
	p.Keyboard.MustType(input.ArrowUp, input.ArrowUp, input.ArrowUp, input.ArrowLeft, input.ArrowLeft, input.ArrowLeft, input.ArrowRight, input.ArrowDown)
	p.await("the arrows' moves", `/so far: [ul]*rd/.test(`+gameOutput+`.textContent)`)

	p.control("Moves (udlr)").MustInput("uu").MustType(input.Enter)
	p.sees("move 2, 'u', takes the gap off the board")
	p.control("Moves (udlr)").MustSelectAllText().MustInput("ddr").MustType(input.Enter)
	p.sees("rdddr")

	p.control("Solve").MustClick()
	p.await("the solver's moves", `/rdddr[udlr]{10}|Solved in/.test(`+gameOutput+`.textContent)`)
}
