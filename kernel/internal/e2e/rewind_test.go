package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// drag takes a slider of the cell "rewind" at a share of its length, and moves it by a share at a
// time until a condition holds. shown is JavaScript for the text that answers each move.
func (b *tab) drag(label string, from, by float64, shown, what, condition string) {
	b.t.Helper()
	box := b.MustEval("() => " + b.in("rewind", fmt.Sprintf("input[aria-label=%q]", label)) + ".getBoundingClientRect().toJSON()")
	const thumb = 16
	left, width := box.Get("left").Num()+thumb/2, box.Get("width").Num()-thumb
	at := proto.Point{X: left + from*width, Y: box.Get("top").Num() + box.Get("height").Num()/2}
	must(b.t, b.Mouse.MoveTo(at))
	b.Mouse.MustDown(proto.InputMouseButtonLeft)
	defer b.Mouse.MustUp(proto.InputMouseButtonLeft)
	for !b.MustEval("() => Boolean(" + condition + ")").Bool() {
		if at.X += by * width; at.X < left-thumb || at.X > left+width {
			b.screenshot("failure")
			b.t.Fatalf("dragged %s to its end, and never saw %s", label, what)
		}
		before := b.MustEval("() => " + shown).Str()
		must(b.t, b.Mouse.MoveTo(at))
		b.await("an answer to the drag of "+label, fmt.Sprintf("%s !== %q", shown, before))
	}
}

func (b *tab) press(id, label string) {
	b.t.Helper()
	button := fmt.Sprintf(`[...%s.querySelectorAll("button")].find((e) => e.textContent === %q && !e.disabled)`, b.cell(id), label)
	b.await("the button "+label, button)
	b.MustElementByJS("() => " + button).MustClick()
}

// rewind misses the ball, drags time back and gravity up, and sees the same move return it.
func (b *tab) rewind() {
	b.t.Helper()
	balls := fmt.Sprintf(`[...%s.querySelectorAll(".gamebook svg circle")].map((c) => Number(c.getAttribute("cx")))`, b.cell("rewind"))
	picture, caption := b.in("rewind", ".gamebook svg")+".innerHTML", b.in("rewind", ".gamebook-caption")+".textContent"
	code := b.in("rewind", ".gamebook-code") + ".textContent"
	b.click("rewind", ".gamebook svg")
	b.await("a miss", b.score("rewind")+" === 1")
	b.press("rewind", "Pause")
	b.awaitOutput("rewind", "0.00 s back")

	// However short the history, each move must reach another message.
	recorded := b.number("Number(" + caption + `.split(" of ")[1])`)
	b.drag("Time", 1, -3/min(recorded, 300), caption, "the ball in flight", fmt.Sprintf("%[1]s[0] > 110 && %[1]s[0] < 200", balls))
	b.await("a trail that ends in the miss", fmt.Sprintf("%s.length > 10 && %s === 0 && %s.includes(200)", balls, b.score("rewind"), balls))
	b.screenshot("rewind-missed")
	b.drag("gravity", 0, 0.02, picture, "a trail that comes back", "!"+balls+".includes(200)")
	b.await("the value as Go", `/^gravity = 0\.\d*[1-9]$/.test(`+code+")")
	b.screenshot("rewind-saved")

	b.traceBall("rewind")
	b.press("rewind", "Replay")
	b.await("the ball to come off the paddle", "trace.some((x, i) => i > 0 && x > trace[i - 1] && x < 150)")
	b.press("rewind", "Resume")
	b.await("the live game, with no trail", caption+` === "live" && `+balls+".length === 1")

	// The rest of the test needs a level court.
	b.drag("gravity", 0.95, -0.04, code, "no gravity", code+` === "gravity = 0.0"`)
}

// checkReadmePicture sees it play, in a document that may run no scripts.
func (l *lab) checkReadmePicture() {
	l.t.Helper()
	data, err := os.ReadFile(readmePicture)
	must(l.t, err)
	page := &tab{Page: l.browser.MustPage("about:blank"), t: l.t}
	defer page.MustClose()
	page.MustSetDocumentContent(`<img src="data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString(data) + `">`)
	page.await("the picture", `document.querySelector("img").naturalWidth > 0`)
	seen := map[string]bool{}
	l.Await("three different frames", func() bool {
		seen[string(page.MustElement("img").MustScreenshot())] = true
		return len(seen) >= 3
	})
	page.screenshot("readme")
	if strings.Contains(string(data), "<script") {
		l.t.Error("the picture has a script")
	}
}
