package widgetstest

import (
	"encoding/xml"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A View is what a tab shows of a widget at one moment.
type View struct {
	// Text has a line or more for each piece of text, those in scenes too, in
	// order. Markdown and HTML appear as their source, a table as readable Go, and a
	// control as "[Start]" or "[Speed: 3]".
	Text string
	// SVG is the document of the last scene, or "" if there is none.
	SVG string
}

// An Element is one element of a scene's SVG, such as a circle.
type Element struct {
	Attributes map[string]string
	Text       string // what lies directly within it
}

// View returns what the tab shows of a frame, an actor or a scene now. That is
// its private view, if it has one.
func (tab *Tab) View(widget any) View {
	tab.t.Helper()
	return viewOf(tab.look(tree.Capture(widget)))
}

// look puts a widget on the tab's page, if it is not there yet, and returns the
// pictures that the tab sees.
func (tab *Tab) look(picture tree.Picture) []tree.Picture {
	tab.t.Helper()
	widget := picture.Live()
	if !tab.closed && !slices.Contains(tab.watched, widget) {
		tab.watched = append(tab.watched, widget)
		widget.Admit(string(tab.origin))
		for _, owner := range widget.Owners() {
			settle(tab.t, []*mailbox.Mailbox{owner.(*mailbox.Mailbox)}, tab.Timeout)
		}
	}
	if !tab.closed {
		tab.knock(widget)
	}
	return widget.PicturesFor(string(tab.origin))
}

// Wait returns the first view of a frame or an actor that satisfies ok, looking
// now and after each change. Like a real tab it may skip pictures that pass
// quickly. After Timeout it fails the test and prints the last view.
func (tab *Tab) Wait(widget any, ok func(View) bool) View {
	tab.t.Helper()
	picture := tree.Capture(widget)
	if picture.Format != tree.Nested && picture.Format != tree.Layout {
		tab.t.Fatalf("widgetstest: Wait needs a frame or an actor, got %T", widget)
	}
	picture = tree.Picture{Format: tree.Nested, Widget: picture.Live()}
	changed := make(chan struct{}, 1)
	defer picture.Widget.Watch(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	host, timeout := bridge.Current(), time.After(tab.Timeout)
	for {
		view := viewOf(tab.look(picture))
		if ok(view) {
			return view
		}
		host.Yield()
		select {
		case <-changed:
		case <-host.Context().Done():
			tab.t.Fatal("widgetstest: the cell was stopped")
		case <-timeout:
			tab.t.Fatalf("widgetstest: no such view came in %v; the last was:\n%s\n%s", tab.Timeout, view.Text, view.SVG)
		}
	}
}

func viewOf(pictures []tree.Picture) View {
	var view View
	var lines []string
	for _, p := range pictures {
		if p.Format == tree.Open || p.Format == tree.Close || isKind(p, "door") {
			continue
		}
		if p.Format != tree.Scene {
			lines = append(lines, p.Plain())
			continue
		}
		view.SVG = p.Scene.SVG()
		for _, text := range view.Elements("text") {
			lines = append(lines, text.Text)
		}
	}
	view.Text = strings.Join(lines, "\n")
	return view
}

// Elements returns the elements of SVG with that name, such as "rect", "circle"
// or "text", in the order in which they were drawn.
func (v View) Elements(name string) []Element {
	var found []Element
	var open []int // for each open element, its index in found or -1
	decoder := xml.NewDecoder(strings.NewReader(v.SVG))
	for {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		switch token := token.(type) {
		case xml.StartElement:
			index := -1
			if token.Name.Local == name {
				index = len(found)
				found = append(found, elementOf(token))
			}
			open = append(open, index)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(open) > 0 && open[len(open)-1] >= 0 {
				found[open[len(open)-1]].Text += string(token)
			}
		}
	}
}

func elementOf(start xml.StartElement) Element {
	element := Element{Attributes: map[string]string{}}
	for _, attr := range start.Attr {
		element.Attributes[attr.Name.Local] = attr.Value
	}
	return element
}

// Number returns an attribute such as "x", "cy" or "width" as a number, or NaN
// if it is missing or is none. A position is relative to the enclosing groups,
// and has about seven digits.
func (e Element) Number(attribute string) float64 {
	n, err := strconv.ParseFloat(e.Attributes[attribute], 64)
	if err != nil {
		return math.NaN()
	}
	return n
}
