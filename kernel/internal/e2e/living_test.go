package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// writeCounter saves a game that counts key presses, prints each, and panics at a p.
func writeCounter(t *testing.T, dir string) notebookFile {
	return writeNotebook(t, filepath.Join(dir, "counter.ipynb"),
		"rules", "const step = 1",
		"game", `type Counter struct{ n int }

func (g *Counter) Handle(_ *actor.Context, msg any) {
	if key, ok := msg.(widgets.KeyDown); ok {
		if key.Key == "p" {
			panic("the p key")
		}
		g.n += step
		fmt.Println("pressed", key.Key)
	}
}

func (g *Counter) View() any { return scene.New(200, 60, scene.Text{X: 100, Y: 30, Text: fmt.Sprint("count ", g.n, ".")}) }`,
		"start", "keys := widgets.NewKeyboard()\ngame := actor.Start(&Counter{}, keys)",
		"show", "widgets.Column(keys, game)",
		"twice", "twice := 2 * step",
		"spare", "")
}

func (b *tab) awaitCounted(within string, n int) {
	b.t.Helper()
	b.await(fmt.Sprint("the count ", n), fmt.Sprintf(`%s?.querySelector(".gamebook svg")?.textContent.includes("count %d.")`, within, n))
}

func (b *tab) runAll(last string, count int) {
	b.t.Helper()
	b.menu("Run", "Run All Cells")
	b.awaitCount(last, count)
}

func TestNothingThatHasEndedLooksAlive(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	notebook := writeCounter(t, dir)
	lab := startLab(t, dir)
	link := lab.URL()
	link.Path = "/lab/tree/counter.ipynb"
	first := lab.open(link.String(), notebook)
	first.runAll("twice", 5)
	second := lab.open(link.String(), notebook)

	// A layout follows its variables, in each tab.
	first.rewrite("start", strings.Replace(notebook.source("start"), "{}", "{n: 40}", 1))
	second.scrollTo("show")
	second.awaitCounted(second.cell("show"), 40)
	first.click("show", keyboardButton)
	first.Keyboard.MustType(input.KeyA)
	second.awaitCounted(second.cell("show"), 41)
	first.runWith(input.ControlLeft, "show")
	first.awaitCounted(first.cell("show"), 41)

	// A value cannot.
	first.rewrite("rules", "const step = 2")
	second.awaitOutput("twice", "Stale. This cell used step")
	first.awaitOutput("rules", "Marked stale")
	first.rewrite("twice", notebook.source("twice"))
	first.await("no mark", `!document.querySelector(".gamebook-stale")`)

	// Once the page that started the game has gone, its output is still shown, and only once.
	first.MustReload()
	first.awaitKernel()
	first.click("show", keyboardButton)
	first.Keyboard.MustType(input.KeyB, input.KeyP)
	for _, b := range []*tab{first, second} {
		b.scrollTo("start")
		b.awaitOutput("start", "panic in Handle: the p key")
		b.expect("each line once", b.in("start", ".jp-OutputArea")+`.textContent.match(/pressed b|the p key/g).length === 2`)
	}

	first.rewrite("spare", "fmt.Scanln()")
	first.await("the input box", first.in("spare", ".jp-Stdin"))
	first.menu("Kernel", "Interrupt Kernel")
	first.await("the input box to go", "!"+first.in("spare", ".jp-Stdin"))

	first.rewrite("spare", "game.Stop()")
	for _, b := range []*tab{first, second} {
		b.scrollTo("show")
		b.awaitOutput("show", "Stopped")
	}
	first.screenshot("stopped")
	first.rewrite("start", notebook.source("start"))
	first.scrollTo("show")
	first.awaitCounted(first.cell("show"), 0)
	first.expect("no sign", `!document.querySelector(".gamebook-halt")`)

	first.menu("Kernel", "Restart Kernel…")
	first.MustElementR(".jp-Dialog button", "Restart").MustClick()
	for _, b := range []*tab{first, second} {
		b.scrollTo("show")
		b.await("a sign of the end", `/Ended|Saved earlier/.test(`+b.in("show", ".jp-OutputArea")+".textContent)")
	}
	first.screenshot("restarted")
}

// This server has no collaboration, so only the kernel can bring output to a reloaded page.
func TestPinAndOutputInJupyterNotebook(t *testing.T) {
	slow(t)
	home, addr := t.TempDir(), freeAddr(t)
	notebook := writeCounter(t, home)
	cache, err := os.UserCacheDir()
	must(t, err)
	_, port, _ := strings.Cut(addr, ":")
	cmd := exec.Command("jupyter-notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port="+port, "--IdentityProvider.token=secret", "--YDocExtension.disable_rtc=True")
	cmd.Dir = home
	cmd.Env = append(goEnvironment(t), install(t, gamebook(t))...)
	cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME="+cache)
	run(t, "", cmd.Env, "go", "telemetry", "off") // It would write to home while that is removed.
	run(t, "", cmd.Env, "jupyter", "labextension", "disable", "--level=user", "@jupyter/docprovider-extension")
	server := &lab{Launcher: labtest.Start(t, cmd), t: t, browser: startBrowser(t)}
	defer server.Signal(syscall.SIGTERM) // Jupyter ignores an interrupt if it was started in the background.
	server.Await("the server", func() bool { return strings.Contains(server.Output(), "is running at") })
	b := server.open("http://"+addr+"/notebooks/counter.ipynb?token=secret", notebook)
	b.runAll("twice", 5)

	b.click("show", ".gamebook-pin-button")
	b.choose(pinned, "Keyboard")
	b.Keyboard.MustType(input.KeyA)
	b.awaitCounted(pinned, 1)
	b.screenshot("notebook-docked")
	b.choose(pinned, "Float")
	b.rewrite("show", `widgets.Column("anew", keys, game)`)
	b.await("the new run in the pin", pinned+`.textContent.includes("anew")`)
	b.scrollTo("rules")
	b.see("the floating game", pinned+`.querySelector(".gamebook svg")`)
	b.screenshot("notebook-floating")

	b.chord(input.ControlLeft, input.KeyS)
	server.Await("the save", func() bool {
		saved, _ := os.ReadFile(filepath.Join(home, "counter.ipynb")) // It may be half written.
		return strings.Contains(string(saved), "anew")
	})
	b.MustReload()
	b.awaitCounted(pinned, 1)
	b.choose(pinned, "Keyboard")
	b.Keyboard.MustType(input.KeyB, input.KeyP)
	b.awaitCounted(pinned, 2)
	b.awaitOutput("start", "pressed b")
	b.awaitOutput("start", "panic in Handle: the p key")

	b.choose(pinned, "Unpin")
	b.MustReload()
	b.awaitKernel()
	b.scrollTo("show")
	b.awaitCounted(b.cell("show"), 2)
	b.expect("no pin", "!"+pinned)
}
