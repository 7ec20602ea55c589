package browser_test

import (
	"fmt"
	"image"
	"io"
	"testing"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
)

func court(ballX float64) scene.Stage {
	return scene.New(400, 200,
		scene.Line{X1: 200, Y1: 40, X2: 200, Y2: 200, Transparency: 0.8},
		scene.Text{X: 200, Y: 20, Text: "3  :  1"},
		scene.Text{X: 6, Y: 196, Text: "two\nlines", Size: 9, Align: scene.AlignLeft | scene.AlignBottom},
		scene.Rect{Y: 80, W: 2, H: 40}, scene.Rect{X: 398, Y: 50, W: 2, H: 40},
		scene.Circle{X: ballX, Y: 100, R: 8, Fill: "tomato"})
}

const ball = `document.querySelector("circle")`

func TestFrameIsPatchedInPlace(t *testing.T) {
	frame := widgets.NewFrame()
	n := newNotebook(t, frame)
	frame.Render(court(10))
	page := n.open()
	page.await(ball + `?.getAttribute("cx") === "10"`)
	page.MustEval(`() => { window.first = ` + ball + ` }`)

	frame.Render(court(20).Add(scene.Path{D: "M0 0H9"}))
	page.await(`document.querySelector("path")`)
	frame.Render(court(30))
	page.await(`first.getAttribute("cx") === "30" && first.isConnected && !document.querySelector("path")`)

	page.expect(`(views[0].remove(), `+ball+`)`, "null")
	page.expect(`(views[0].render(), `+ball+`.getAttribute("cx"))`, "30")

	frame.Render("<i>plain</i>")
	frame.Append(widgets.HTML("<em>rich</em>"))
	frame.Append(image.NewGray(image.Rect(0, 0, 3, 2)))
	page.await(`document.querySelector("img")?.naturalWidth === 3`)
	page.expect(`document.querySelector(".gamebook").textContent`, "<i>plain</i>rich")
	page.expect(`document.querySelectorAll("em, i, svg").length`, "1")
	frame.Clear()
	page.await(`!document.querySelector(".gamebook-frame > *")`)
}

func TestTextKeepsItsSpaces(t *testing.T) {
	frame := widgets.NewFrame()
	page := newNotebook(t, frame).open()
	for _, text := range []string{"a   b", "a b", " a  b "} {
		frame.Render(scene.New(200, 100, scene.Text{X: 100, Y: 50, Text: text}))
		page.await(fmt.Sprintf(`document.querySelector("text")?.textContent === %q`, text))
		page.expect(`document.querySelector("text").getNumberOfChars()`, fmt.Sprint(len(text)))
	}
}

func TestFrameFitsItsOutputAndTheme(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render(court(120))
	frame.Append("A line of text")
	frame.Append(widgets.HTML(`<p>Some <strong>Markdown</strong> with a <a href="/">link</a></p>`))
	page := newNotebook(t, widgets.NewKeyboard(), frame).open()
	const size = `(({width, height}) => [width, height])(document.querySelector("svg").getBoundingClientRect())`
	const paddle = `getComputedStyle(document.querySelector("rect")).fill`
	page.await(ball)
	page.expect(size, "800,400")
	page.expect(paddle, "rgb(0, 0, 0)")
	page.keep("desktop")

	page.MustSetViewport(360, 640, 2, true)
	page.MustEval(`() => document.body.classList.add("dark")`)
	page.MustElement("button").MustClick()
	page.expect(size, "336,168")
	page.expect(paddle, "rgb(255, 255, 255)")
	page.keep("phone")
}

func TestAnyUnitsGiveAUsableSize(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Append(scene.New(4, 4))
	frame.Append(scene.New(1000, 4000))
	page := newNotebook(t, frame).open()
	page.await(`document.querySelector("svg")`)
	page.expect(`[...document.querySelectorAll("svg")].map((e) => e.clientWidth + "x" + e.clientHeight)`, "400x400,140x560")
}

func TestStillFormShowsOnAnyPage(t *testing.T) {
	page := newNotebook(t).open()
	page.MustEval(`async (source) => {
		const image = new Image();
		image.src = "data:image/svg+xml," + encodeURIComponent(source);
		await image.decode();
		const context = new OffscreenCanvas(400, 200).getContext("2d");
		context.drawImage(image, 0, 0);
		window.pixel = (x, y) => context.getImageData(x, y, 1, 1).data;
	}`, scene.SVG(court(120)))
	page.expect(`pixel(50, 50)[3]`, "255")
	page.expect(`Math.abs(pixel(1, 100)[1] - pixel(50, 50)[1]) > 150`, "true")
}

type markup string

func (m markup) Render(c *scene.Canvas) { _, _ = io.WriteString(c.SVG().Writer, string(m)) }

func TestMarkupRunsNothing(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render(scene.New(10, 10, markup(`
		<script>window.ran = true</script>
		<style>body { display: none }</style>
		<foreignObject><img xmlns="http://www.w3.org/1999/xhtml" src="missing" onerror="window.ran = true"/></foreignObject>
		<a href="javascript:window.ran = true"><rect width="9" height="9"/></a>
		<image href="missing" onerror="window.ran = true"><set attributeName="onclick" to="window.ran = true"/></image>
		<linearGradient id="sky"/><circle r="5" fill="url(#sky)" onclick="window.ran = true"/>`)))
	frame.Append(widgets.HTML(`<script>window.ran = true</script><a href=" javascript:1" onclick="1">link</a>`))
	page := newNotebook(t, frame).open()
	page.await(ball)
	page.expect(`/script|onclick|onerror|foreignObject|display/.test(document.querySelector(".gamebook").innerHTML)`, "false")
	page.expect(`window.ran`, "undefined")
	page.expect(ball+`.getAttribute("fill") === "url(#" + document.querySelector("linearGradient").id + ")"`, "true")
}

func TestEndedWidgetsKeepTheirPicture(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render(court(120))
	page := newNotebook(t, widgets.NewKeyboard(), frame).open()
	page.await(ball)
	page.MustElement("button").MustClick()
	page.MustEval(`() => views.forEach((view) => { view.state.ended = "out of memory"; view.emit("change:ended") })`)
	page.expect(`[...document.querySelectorAll("[role=status]")].map((e) => e.textContent)`, "Ended: out of memory,Ended: out of memory")
	page.expect(`document.querySelector("button").matches(":disabled[aria-pressed=false]") && Boolean(`+ball+`)`, "true")
	page.keep("ended")
}

func TestAViewThatMissesAnUpdateAsksUntilItHasAWholePicture(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render("one apple")
	page := newNotebook(t, frame).open()
	const text = `document.querySelector(".gamebook").textContent`
	page.await(text + ` === "one apple"`)
	page.MustEval(`() => {
		const [{ deliver }, { send }] = [window, XMLHttpRequest.prototype];
		window.deliver = () => { window.deliver = deliver; window.wasLost = true };
		window.asked = 0;
		XMLHttpRequest.prototype.send = function (body) { if (++asked > 1) send.call(this, body) }; // The first is lost too.
		window.seen = [];
		new MutationObserver(() => seen.push(` + text + `)).observe(document.body, {subtree: true, childList: true});
	}`)
	frame.Render("two apples")
	page.await("window.wasLost")
	frame.Render("two pears")
	page.await(text + ` === "two pears"`)
	page.expect(`[asked, seen]`, "2,two pears")
}
