package e2e

import (
	"path/filepath"
	"testing"
)

const customWidgets = "tally := widgets.NewCustom(\"Tally\", `" + `export default ({element, send}) => {
	const button = element.appendChild(document.createElement("button"))
	const log = element.appendChild(document.createElement("p"))
	button.id = "tally"
	button.onclick = () => send({add: 2})
	return {show(sum) { button.textContent = "sum " + sum }, receive(word) { log.textContent += word + ";" }}
}` + "`)" + `
tally.Set(0)
sum := 0
widgets.Listen(func(e widgets.Event) {
	var click struct{ Add int }
	if e.(widgets.Message).Decode(&click) == nil {
		sum += click.Add
		tally.Set(sum)
		tally.Send("one")
		tally.Send("two")
	}
}, tally)
widgets.Show(tally, widgets.NewCustom("Broken", "export default {"))`

func TestACustomWidgetInEveryHome(t *testing.T) {
	slow(t)
	path := filepath.Join(t.TempDir(), "custom.ipynb")
	notebook := writeNotebook(t, path, "play", customWidgets,
		"unshared", `widgets.Show(widgets.NewCustom("Own", "export default () => { window.sawUnshared = true }"))`,
		"share", "widgets.Share(tally)")
	use := func(b *tab, before, after string) {
		b.awaitText("sum " + before)
		b.MustElement("#tally").MustClick()
		b.awaitText("sum " + after)
		b.awaitText("one;two;")
	}

	lab := startLab(t, filepath.Dir(path))
	link := lab.URL()
	link.Path = "/lab/tree/custom.ipynb"
	author := lab.open(link.String(), notebook)
	author.menu("Run", "Run All Cells")
	author.awaitCount("share", 3)
	author.scrollTo("play")
	author.await("the module that is not shared", "window.sawUnshared")
	author.awaitText("The widget Broken has failed: SyntaxError")
	use(author, "0", "2")
	author.screenshot("custom")
	author.scrollTo("share")
	guest := visit(t, lab.browser, author.MustElement(".gamebook-share a").MustProperty("href").Str(), true)
	use(guest, "2", "4")
	guest.expect("no code that was not shared", "!window.sawUnshared")

	program, _ := startProgram(t, build(t, path), t.TempDir())
	use(visit(t, lab.browser, program.URL().String(), false), "0", "2")
	use(visit(t, lab.browser, serveSite(t, build(t, "--web", path))+"a/", false), "0", "2")
}
