package e2e

import (
	"fmt"
	"testing"
	"time"
)

// JavaScript for the labels of the cards that are up, which name their faces.
const memoryCardsUp = `[...` + gameOutput + `.querySelectorAll('[data-label*=": "]')].map((card) => card.dataset.label)`

func TestMemoryClosesAWrongPair(t *testing.T) {
	p := startGame(t, gameFile("memory"), t.TempDir()).enter(true)
	p.control("Play").MustTap()
	p.await("the cards", "!"+gameOutput+`.querySelector('rect[y="44"]')`) // The veil lifts.

	// The deal is random, and a pair that is found stays up.
	for row := 1; row <= 6; row++ {
		p.control(fmt.Sprintf("Row %d, column 1", row)).MustTap()
		p.await("one more card up", fmt.Sprint(memoryCardsUp, ".length === ", 2*row-1))
		start := time.Now()
		p.control(fmt.Sprintf("Row %d, column 2", row)).MustTap()
		p.sees(fmt.Sprint("Flips ", 2*row))
		isFound := fmt.Sprintf(`%s.length === %d && new Set(%[1]s.map((label) => label.split(": ")[1])).size === %[3]d`, memoryCardsUp, 2*row, row)
		isClosed := fmt.Sprint(memoryCardsUp, ".length === ", 2*row-2)
		p.await("a pair that is found or closed", isFound+" || "+isClosed)
		if p.MustEval("() => " + isClosed).Bool() {
			if up := time.Since(start); up < 2*time.Second {
				t.Errorf("a wrong pair was up for %v, want 2 s", up)
			}
			p.expect("a clock that has run", "!"+gameOutput+`.textContent.includes("Time 0:00")`)
			p.control("New game").MustTap()
			p.sees("Flips 0")
			return
		}
	}
	t.Error("six rows begin with a pair")
}
