package e2e

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// These do only what a person can: they never scroll by script, and click only what is in sight.

const (
	laptopWidth, laptopHeight = 1366, 768

	pinned   = `document.querySelector(".gamebook-pin")`
	scroller = `document.querySelector(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-WindowedPanel-outer")`
	anySVG   = ".gamebook svg"
)

// inSight is JavaScript that tells whether all of an element is in the window, with nothing over it.
func inSight(element string) string {
	return `((e) => {
		const box = e?.getClientRects()[0];
		const isClear = (hit) => e.contains(hit) || hit?.closest(".jp-cell-toolbar");
		return box?.height > 0 && [box.top + 3, box.bottom - 3].every((y) => [box.left + 4, box.right - 4].every((x) => isClear(document.elementFromPoint(x, y))));
	})(` + element + `)`
}

// labelled is JavaScript for the button or link with that text.
func labelled(within, text string) string {
	return fmt.Sprintf(`[...%s?.querySelectorAll("button, a") ?? []].find((e) => e.textContent === %q && !e.disabled)`, within, text)
}

// see waits until all the elements are in sight, and have come to rest.
func (b *tab) see(what string, elements ...string) {
	b.t.Helper()
	var conditions []string
	for _, element := range elements {
		conditions = append(conditions, inSight(element))
	}
	b.await(what+" to be in sight", strings.Join(conditions, " && ")+" && "+fmt.Sprintf(`((top) => {
		const now = performance.now();
		if (window.resting?.top !== top) window.resting = {top, since: now};
		return now - resting.since > 100;
	})(%s.getBoundingClientRect().top)`, elements[0]))
}

func (b *tab) centreOf(element string) proto.Point {
	box := b.MustEval("() => " + element + ".getClientRects()[0].toJSON()")
	return proto.Point{X: box.Get("x").Num() + box.Get("width").Num()/2, Y: box.Get("y").Num() + box.Get("height").Num()/2}
}

func (b *tab) clickInSight(what, element string) {
	b.t.Helper()
	b.see(what, element)
	must(b.t, b.Mouse.MoveTo(b.centreOf(element)))
	b.Mouse.MustClick(proto.InputMouseButtonLeft)
}

func (b *tab) choose(within, label string) {
	b.t.Helper()
	b.clickInSight(label, labelled(within, label))
}

// wheelTo turns the wheel over the notebook's margin until an element is in sight.
func (b *tab) wheelTo(element string) {
	b.t.Helper()
	b.Mouse.MustMoveTo(b.number(scroller+".getBoundingClientRect().left")+20, laptopHeight/2)
	for turns := 0; !b.MustEval("() => Boolean(" + inSight(element) + ")").Bool(); turns++ {
		if turns == 20 {
			b.screenshot("failure")
			b.t.Fatalf("the wheel does not bring %s into sight", element)
		}
		before := b.number(scroller + ".scrollTop")
		b.Mouse.MustScroll(0, b.centreOf(element).Y-laptopHeight/2)
		b.await("the wheel to scroll", fmt.Sprintf("%s.scrollTop !== %v || %s", scroller, before, inSight(element)))
	}
}

func (b *tab) chord(modifier, key input.Key) { b.KeyActions().Press(modifier).Type(key).MustDo() }

func (b *tab) awaitSelected(id string) {
	b.t.Helper()
	b.await(id+" to be selected", fmt.Sprintf(`%[1]s.matches(".jp-mod-active") && %[1]s.contains(document.activeElement)`, b.cell(id)))
}

func (b *tab) prompt(id string) string { return b.in(id, ".jp-InputPrompt") + ".textContent" }

// runWith presses a key with Enter, and waits for a new run of the cell to end.
func (b *tab) runWith(modifier input.Key, id string) {
	b.t.Helper()
	before := b.MustEval("() => " + b.prompt(id)).Str()
	b.chord(modifier, input.Enter)
	b.await(id+" to run", fmt.Sprintf(`/\d/.test(%[1]s) && %[1]s !== %q`, b.prompt(id), before))
}

// replaceIn turns the wheel to some text in a cell's code, selects it by mouse and keys, and types over it.
func (b *tab) replaceIn(id, old, typed string) {
	b.t.Helper()
	line := fmt.Sprintf(`[...%s.querySelectorAll(".cm-line")].find((e) => e.textContent.includes(%q))`, b.cell(id), old)
	if !b.MustEval("() => Boolean(" + line + ")").Bool() { // An editor holds only the lines near the window.
		b.wheelTo(b.in(id, ".jp-InputPrompt") + ".parentElement.parentElement.querySelector('.cm-line, .cm-gap')")
	}
	b.await(strconv.Quote(old)+" in "+id, line)
	word := "(" + line + ".firstElementChild ?? " + line + ")"
	b.wheelTo(word)
	b.clickInSight("the line to edit", word)
	text := b.MustEval("() => " + line + ".textContent").Str()
	b.Keyboard.MustType(input.End)
	_, after, _ := strings.Cut(text, old)
	for range []rune(after) {
		b.Keyboard.MustType(input.ArrowLeft)
	}
	for range []rune(old) {
		b.chord(input.ShiftLeft, input.ArrowLeft)
	}
	b.MustInsertText(typed)
	b.Keyboard.MustType(input.Home) // A long line has scrolled the editor sideways.
}

// change edits a cell and runs it.
func (b *tab) change(id string, oldAndNew ...string) {
	b.t.Helper()
	for i := 0; i < len(oldAndNew); i += 2 {
		b.replaceIn(id, oldAndNew[i], oldAndNew[i+1])
	}
	b.runWith(input.ShiftLeft, id)
	b.expectNoErrors()
}

const anError = `document.querySelector('[data-mime-type="application/vnd.jupyter.error"], [data-mime-type="application/vnd.jupyter.stderr"]')`

func (b *tab) expectNoErrors() {
	b.t.Helper()
	if failure := b.MustEval("() => " + anError + `?.textContent ?? ""`).Str(); failure != "" {
		b.screenshot("failure")
		b.t.Fatalf("a cell shows an error: %s", failure)
	}
}

// opened returns the tab that an action opens, at a laptop's size.
func (l *lab) opened(from *tab, notebook notebookFile, action func()) *tab {
	l.t.Helper()
	known := map[proto.TargetTargetID]bool{}
	for _, page := range l.browser.MustPages() {
		known[page.TargetID] = true
	}
	action()
	var page *rod.Page
	l.Await("a new tab", func() bool {
		for _, other := range l.browser.MustPages() {
			if !known[other.TargetID] {
				page = other
			}
		}
		return page != nil
	})
	l.watch(page)
	b := newTab(page.Timeout(5*patience), from.t, notebook)
	b.MustSetViewport(laptopWidth, laptopHeight, 1, false)
	return b
}
