package e2e

import (
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

func TestGonbWidgetsInJupyterLab(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	notebook := writeNotebook(t, filepath.Join(dir, "gonb.ipynb"),
		"dom", `%%
root := dom.CreateTransientDiv()
dom.SetInnerHtml(root, "<b>one</b>")
dom.Append(root, "two")
fmt.Println("holds", dom.GetInnerHtml(root))
dom.Persist(root)`,
		"comms", `%%
back := comms.Listen[[]float64]("back")
dom.TransientJavascript("gonb_comm.subscribe('there', (_, n) => gonb_comm.send('back', [n, n + 1]))")
comms.Send("there", 0)
fmt.Println("echo", <-back.C, comms.ReadValue[int]("there"))`,
		"widgets", `import "github.com/janpfeifer/gonb/gonbui/widgets"
%%
slider, choice, button := widgets.Slider(0, 100, 50).Done(), widgets.Select([]string{"a", "b"}).Done(), widgets.Button("Go").Done()
moves, choices, clicks := slider.Listen(), choice.Listen(), button.Listen()
fmt.Println("ready")
fmt.Println("moved", <-moves.C)
fmt.Println("chose", <-choices.C)
fmt.Println("clicked", <-clicks.C)
slider.SetValue(7)`,
		"later", `comms.Subscribe("late", func(_, text string) { fmt.Println("heard", text) });`)
	lab := startLab(t, dir)
	link := lab.URL()
	link.Path = "/lab/tree/gonb.ipynb"
	tab := lab.open(link.String(), notebook)
	tab.menu("Run", "Run All Cells")
	tab.awaitOutput("dom", "holds <b>one</b>two")
	tab.awaitOutput("comms", "echo [0 1] 0")
	tab.awaitOutput("widgets", "ready")

	slider := tab.in("widgets", ".jp-OutputArea input")
	tab.scrollTo("widgets")
	box := tab.MustElementByJS("() => " + slider).MustShape().Box()
	tab.Mouse.MustMoveTo(box.X+box.Width-2, box.Y+box.Height/2).MustClick(proto.InputMouseButtonLeft)
	tab.awaitOutput("widgets", "moved 100")
	tab.MustElementByJS("() => " + tab.in("widgets", ".jp-OutputArea select")).MustSelect("b")
	tab.awaitOutput("widgets", "chose 1")
	tab.click("widgets", ".jp-RenderedHTML button")
	tab.awaitOutput("widgets", "clicked 1")
	tab.await("the value that the cell has set", slider+`.value === "7"`)
	tab.awaitCount("later", 4)
	tab.MustEval(`() => gonb_comm.send("late", "after its cell")`)
	tab.awaitOutput("later", "heard after its cell")
	tab.screenshot("gonb")
}
