package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// drag takes a slider at a share of its length, and moves it by a share at a
// time until a condition holds. shown is JavaScript for the text that answers each move.
func (b *tab) drag(slider string, from, by float64, shown, what, condition string) {
	b.t.Helper()
	b.see("the slider", slider)
	box := b.MustEval("() => " + slider + ".getBoundingClientRect().toJSON()")
	const thumb = 16
	left, width := box.Get("left").Num()+thumb/2, box.Get("width").Num()-thumb
	at := proto.Point{X: left + from*width, Y: box.Get("top").Num() + box.Get("height").Num()/2}
	must(b.t, b.Mouse.MoveTo(at))
	b.Mouse.MustDown(proto.InputMouseButtonLeft)
	defer b.Mouse.MustUp(proto.InputMouseButtonLeft)
	for !b.MustEval("() => Boolean(" + condition + ")").Bool() {
		if at.X += by * width; at.X < left-thumb || at.X > left+width {
			b.screenshot("failure")
			b.t.Fatalf("dragged a slider to its end, and never saw %s", what)
		}
		before := b.MustEval("() => " + shown).Str()
		must(b.t, b.Mouse.MoveTo(at))
		b.await("an answer to the drag", fmt.Sprintf("%s !== %q", shown, before))
	}
}

func (b *tab) press(id, label string) {
	b.t.Helper()
	b.await("the button "+label, labelled(b.cell(id), label))
	b.MustElementByJS("() => " + labelled(b.cell(id), label)).MustClick()
}

// rewind misses the ball, drags time back and gravity up, and sees the same move return it.
// It calls paused before it resumes.
func (b *tab) rewind(within string, paused func()) {
	b.t.Helper()
	in := func(selector string) string { return fmt.Sprintf("%s.querySelector(%q)", within, selector) }
	balls := fmt.Sprintf(`[...%s.querySelectorAll(".gamebook svg circle")].map((c) => Number(c.getAttribute("cx")))`, within)
	markup, caption, code := in(anySVG)+".innerHTML", in(".gamebook-caption")+".textContent", in(".gamebook-code")+".textContent"
	b.clickInSight("the court", in(anySVG))
	b.await("a miss", score(within)+" === 1")
	b.choose(within, "Pause")
	b.await("the pause", caption+`.includes("0.00 s back")`)

	// However short the history, each move must reach another message.
	recorded := b.number("Number(" + caption + `.split(" of ")[1])`)
	dragBack := func() {
		b.drag(in("input[aria-label=Time]"), 1, -3/min(recorded, 300), caption, "the ball in flight", fmt.Sprintf("%[1]s[0] > 110 && %[1]s[0] < 200", balls))
	}
	dragBack()
	b.await("a trail that ends in the miss", fmt.Sprintf("%s.length > 10 && %s === 0 && %s.includes(200)", balls, score(within), balls))
	b.screenshot("rewind-missed")
	b.drag(in("input[aria-label=gravity]"), 0, 0.02, markup, "a trail that comes back", "!"+balls+".includes(200)")
	b.await("the value as Go", `/^gravity = 0\.\d*[1-9]$/.test(`+code+")")
	b.screenshot("rewind-saved")

	b.traceBall(within)
	b.choose(within, "Replay")
	b.await("the ball to come off the paddle", "trace.some((x, i) => i > 0 && x > trace[i - 1] && x < 150)")
	b.await("the replay to end", "!"+labelled(within, "Replay"))
	dragBack()
	paused()
	b.choose(within, "Resume")
	b.await("the live game, with no trail", caption+` === "live" && `+balls+".length === 1")

	// What follows needs a level court.
	b.drag(in("input[aria-label=gravity]"), 0.95, -0.04, code, "no gravity", code+` === "gravity = 0.0"`)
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
