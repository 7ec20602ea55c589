package e2e

import (
	"fmt"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// JavaScript for lists of what is wrong with a page.
const (
	measuring = `
		const all = (selector, root = document) => [...root.querySelectorAll(selector)].filter((e) => e.getClientRects().length > 0);
		const box = (e) => e.getBoundingClientRect();
		const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
		const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1;
		const name = (e) => e.ariaLabel || e.textContent || e.localName;`
	smallTargets = `all("button, select, input").map((e) => e.type === "checkbox" ? e.closest("label") : e)
		.filter((e) => Math.min(box(e).width, box(e).height) < 43.9).map(name)`
	spillingCells = `all(".gamebook-grid > *").flatMap((cell) =>
		all(":not(svg *)", cell).filter((e) => !within(box(e), box(cell)) || e.localName !== "input" && e.localName !== "select" && e.scrollWidth > e.clientWidth + 1).map(name))`
	clashingTexts = `all("svg text").filter((text) => !within(box(text), box(text.ownerSVGElement)) ||
		all("text, circle, line", text.ownerSVGElement).some((other) => other !== text && overlap(box(text), box(other)))).map(name)`
	coveredSwitches = `all('[aria-pressed="true"]').filter((e) => all(".gamebook-pad button").some((key) => overlap(box(e), box(key)))).map(name)`
)

func (b *tab) expectNo(what, list string) {
	b.t.Helper()
	if found := b.MustEval(fmt.Sprintf("() => { %s; return %s }", measuring, list)).Arr(); len(found) > 0 {
		b.t.Errorf("%s: %.400s", what, fmt.Sprint(found))
	}
}

// middle returns the middle of an element, which it brings just into view.
func (b *tab) middle(selector string) proto.Point {
	element := b.MustElement(selector)
	element.MustEval(`() => this.scrollIntoView({block: "nearest"})`)
	box := element.MustShape().Box()
	return proto.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2}
}

func TestControlsFitAPhone(t *testing.T) {
	slow(t)
	play, _ := startPlay(t, nil, "testdata/phone.md")
	phone := visit(t, startBrowser(t), play.URL().String(), true)
	phone.await("three links", `document.querySelectorAll(".gamebook-share a").length === 3 || document.querySelector(".error")`)
	player{phone}.expectNoError()
	links := phone.MustEval(`() => [...document.querySelectorAll(".gamebook-share a")].map((a) => a.href)`).Arr()

	for way, size := range map[string][2]int{"upright": {375, 667}, "sideways": {667, 375}} {
		phone.MustSetViewport(size[0], size[1], 2, true).MustNavigate(links[0].Str())
		phone.await("the controls", `document.querySelectorAll(".gamebook-grid").length === 2 && document.querySelector("svg text") && document.querySelector(".gamebook-row")`)
		phone.expect(way+", a page that fits", fmt.Sprint("document.documentElement.scrollWidth <= ", size[0]))
		phone.expectNo(way+", targets under 44 pixels", smallTargets)
		phone.expectNo(way+", things that leave their cell of a grid", spillingCells)
		phone.expectNo(way+", texts of a chart that clash", clashingTexts)
		phone.screenshot("controls-" + way)
		phone.middle(".gamebook-keyboard")
		phone.screenshot("grid-" + way)

		for i, link := range links[1:] {
			phone.MustNavigate(link.Str()).MustElement("svg")
			at := phone.middle("[aria-pressed]")
			phone.Touch.MustTap(at.X, at.Y)
			phone.MustElement(".gamebook-pad")
			must(t, phone.WaitRepaint())
			must(t, phone.WaitRepaint())
			phone.screenshot(fmt.Sprint("pad-", way, i))
			phone.expectNo(way+", a pad over its switch", coveredSwitches)
			phone.expectNo(way+", small keys", smallTargets)
			phone.MustSetViewport(size[1], size[0], 2, true).MustEval(`() => scrollTo(0, 1e6)`)
			must(t, phone.WaitRepaint())
			must(t, phone.WaitRepaint())
			phone.expectNo(way+" and turned, a pad over its switch", coveredSwitches)
			phone.MustSetViewport(size[0], size[1], 2, true)
		}
	}
}
