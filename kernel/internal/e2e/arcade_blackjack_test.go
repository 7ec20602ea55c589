package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// A cardPlayer keeps the WebSocket frames that its browser receives, with patches
// applied, and the waves of the tones that it plays.
type cardPlayer struct {
	player
	mu     sync.Mutex
	frames []string
	err    error
}

func newCardPlayer(p player) *cardPlayer {
	c, link := &cardPlayer{player: p}, p.MustInfo().URL
	lastCell := `document.querySelector(".gamebook-share")`
	p.await("the last cell", lastCell)
	p.MustNavigate("about:blank")
	held := tabstest.Guest{}
	go p.EachEvent(func(e *proto.NetworkWebSocketFrameReceived) {
		c.mu.Lock()
		defer c.mu.Unlock()
		known := len(held)
		if e.Response.Opcode != 2 { // Pictures are binary.
			return
		}
		data, _ := base64.StdEncoding.DecodeString(e.Response.PayloadData)
		text, err := held.Text(data, true)
		// The sections, and each widget's first picture, have the lesson's own cards.
		c.err = errors.Join(c.err, err)
		if known > 0 && len(held) == known {
			c.frames = append(c.frames, text)
		}
	})()
	p.MustNavigate(link) // Differences can be followed only from the start of a connection.
	p.await("the game", gamePicture+" && "+lastCell)
	p.MustEval(`() => ` + gamePicture + `.scrollIntoView({block: "center"})`)
	p.MustEval(`() => {
		window.waves = [];
		const { start } = AudioScheduledSourceNode.prototype;
		OscillatorNode.prototype.start = function (at) { waves.push(this.type); start.call(this, at) };
		AudioBufferSourceNode.prototype.start = function (at) { waves.push("noise"); start.call(this, at) };
	}`)
	return c
}

// cards waits for n cards to lie face up, and returns them from the first seat to the dealer.
func (c *cardPlayer) cards(n int) []string {
	c.t.Helper()
	titles := fmt.Sprintf(`[...%s.querySelectorAll("title")].map((e) => e.textContent)`, gamePicture)
	c.await(fmt.Sprint(n, " cards"), fmt.Sprintf("%s.length >= %d", titles, n))
	return strings.Split(c.MustEval(`() => `+titles+`.join()`).Str(), ",")
}

// received waits for the round to end, and returns the frames from before and after
// the turn. That is the first frame with all three totals after nobody is thinking.
func (c *cardPlayer) received() (before, after string) {
	c.t.Helper()
	var frames []string
	labtest.Await(c.t, "the frame that ends the round", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		must(c.t, c.err)
		frames = slices.Clone(c.frames)
		return slices.ContainsFunc(frames, regexp.MustCompile(`won \d of 1`).MatchString)
	})
	turn := len(frames)
	for turn > 0 && !strings.Contains(frames[turn-1], "thinking") {
		turn--
	}
	const badge = `width=\"32\"`
	for turn < len(frames) && strings.Count(frames[turn], badge) < 3 {
		turn++
	}
	return strings.Join(frames[:turn], "\n"), strings.Join(frames[turn:], "\n")
}

func cardsNamedIn(text string) []string {
	names := regexp.MustCompile(`(10|[2-9AJQK]) of (spades|hearts|diamonds|clubs)`).FindAllString(text, -1)
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestBlackjackKeepsItsSecrets(t *testing.T) {
	game := startGame(t, gameFile("blackjack"), t.TempDir())
	ada, bo, watcher := newCardPlayer(game.enter(false)), newCardPlayer(game.enter(true)), newCardPlayer(game.enter(false))
	ada.control("Join").MustClick()
	watcher.sees("Player 1")
	bo.control("Join").MustTap()
	watcher.sees("Player 2")
	ada.Keyboard.MustType(input.Space)
	bo.cards(3)
	bo.control("Hit").MustTap()
	adaSees, boSees, watcherSees := ada.cards(3), bo.cards(4), watcher.cards(1)
	bo.await("the sound of the hit", `waves.includes("square")`)

	if strings.Contains(bo.MustEval(`() => `+gamePicture+`.textContent`).Str(), "Hit or stand?") {
		bo.control("Stand").MustTap()
	}
	ada.Keyboard.MustType(input.KeyS)
	const playersCards = 2 + 3
	hidden := watcher.cards(playersCards + 2)[playersCards+1]

	for _, c := range []struct {
		name string
		*cardPlayer
		mayKnow []string
	}{
		{"Ada", ada, adaSees}, {"Bo", bo, boSees}, {"the spectator", watcher, watcherSees},
	} {
		before, after := c.received()
		if got := cardsNamedIn(before); !slices.Equal(got, slices.Sorted(slices.Values(c.mayKnow))) || slices.Contains(got, hidden) {
			t.Errorf("before %s was turned, %s was sent %q, want %q", hidden, c.name, got, c.mayKnow)
		}
		if !slices.Contains(cardsNamedIn(after), hidden) {
			t.Errorf("%s was never sent %s", c.name, hidden)
		}
		if got, want := strings.Contains(before+after, "square"), c.cardPlayer == bo; got != want {
			t.Errorf("%s was sent the sound of Bo's hit: %v", c.name, got)
		}
		if got, want := strings.Contains(before, "Hit or stand?"), c.cardPlayer != watcher; got != want {
			t.Errorf("%s was sent a player's view: %v", c.name, got)
		}
	}
	if len(adaSees) != 3 || len(boSees) != 4 || len(cardsNamedIn(fmt.Sprint(adaSees, boSees, watcherSees))) != playersCards+1 {
		t.Errorf("the tabs saw %q, %q and %q, want only the dealer's first card in common", adaSees, boSees, watcherSees)
	}
	ada.await("the sound of her own result", `waves.includes("sine") || waves.includes("triangle")`)
	ada.expect("no sound of Bo's hit", `!waves.includes("square")`)
}
