package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

var patience = 2 * time.Minute

func init() { flag.DurationVar(&patience, "patience", patience, "how long to wait for a condition") }

const cellsInFront = `document.querySelectorAll(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell")`

// A lab is `gamebook lab` for a new user, and a browser.
type lab struct {
	*labtest.Launcher
	t       testing.TB
	browser *rod.Browser
	home    string
}

func startLab(t testing.TB, args ...string) *lab {
	t.Helper()
	l := startLabAlone(t, args...)
	l.browser = startBrowser(t)
	return l
}

// startLabAlone starts no browser. It uses a cache that tests share, so that JupyterLab
// is installed only once and the user's own keeps its settings.
func startLabAlone(t testing.TB, args ...string) *lab {
	t.Helper()
	l := &lab{t: t, home: t.TempDir()}
	cache, err := os.UserCacheDir()
	must(t, err)
	cache = filepath.Join(cache, "gamebook-tests")
	cmd := exec.Command(gamebook(t), append([]string{"lab", "--no-browser", "--port", "0"}, args...)...)
	cmd.Dir = l.home
	cmd.Env = append(os.Environ(), "HOME="+l.home, "XDG_CACHE_HOME="+cache, "XDG_DATA_HOME=", "XDG_CONFIG_HOME=")
	for _, name := range []string{"GOCACHE", "GOENV", "GOMODCACHE"} {
		cmd.Env = append(cmd.Env, name+"="+strings.TrimSpace(run(t, "", nil, "go", "env", name)))
	}
	run(t, "", cmd.Env, "go", "telemetry", "off") // It would write to home while that is removed.
	l.Launcher = labtest.Start(t, cmd)
	return l
}

func startBrowser(t testing.TB) *rod.Browser {
	t.Helper()
	path, found := launcher.LookPath()
	if !found {
		t.Fatal("this test needs Chromium or Chrome on PATH")
	}
	process := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-background-networking").Set("disable-component-update").Set("disable-gpu").Set("disable-quic")
	address, err := process.Launch()
	must(t, err)
	browser := rod.New().ControlURL(address).NoDefaultDevice().MustConnect()
	t.Cleanup(func() {
		_ = browser.Close() // Kill follows.
		process.Kill()
		process.Cleanup()
	})
	return browser
}

// A tab shows a notebook, whose cells it knows by their ids.
type tab struct {
	*rod.Page
	t     testing.TB
	cells map[string]int
}

func newTab(page *rod.Page, t testing.TB, notebook notebookFile) *tab {
	b := &tab{page, t, map[string]int{}}
	for i, cell := range notebook.Cells {
		b.cells[cell.ID] = i
	}
	return b
}

// open uses a window of its own, so that the tab is not hidden by the next.
func (l *lab) open(link string, notebook notebookFile) *tab {
	l.t.Helper()
	page, err := l.browser.Page(proto.TargetCreateTarget{NewWindow: true})
	must(l.t, err)
	page = page.Timeout(5 * patience)
	l.watch(page)
	b := newTab(page, l.t, notebook)
	// anywidget gives a widget two seconds to load, which a busy machine can miss. Here every widget does.
	page.MustEvalOnNewDocument(`{
		const {timeout} = AbortSignal;
		AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms === 2000 && new Error().stack.includes("/anywidget/") ? 0 : ms);
	}`)
	page.MustSetViewport(laptopWidth, laptopHeight, 1, false).MustNavigate(link)
	b.awaitKernel()
	return b
}

// watch fails the test on an exception in our extension, and lets a page with unsaved changes be left.
func (l *lab) watch(page *rod.Page) {
	go page.Context(l.t.Context()).EachEvent(func(*proto.PageJavascriptDialogOpening) {
		_ = proto.PageHandleJavaScriptDialog{Accept: true}.Call(page) // The page may have gone.
	}, func(e *proto.RuntimeExceptionThrown) {
		if thrown := e.ExceptionDetails.Exception; thrown != nil && strings.Contains(thrown.Description, "/extensions/gamebook/") {
			l.t.Error(thrown.Description)
		}
	})()
}

func (b *tab) awaitKernel() {
	b.t.Helper()
	b.await("the notebook and its kernel", isReady(len(b.cells)))
}

// isReady is JavaScript for whether a notebook shows so many cells, and has its kernel.
func isReady(cells int) string {
	// Cells are drawn in idle time, which a headless browser has only between frames.
	return fmt.Sprintf("requestAnimationFrame(() => {}) && "+cellsInFront+`.length >= %d &&
		document.querySelector('.jp-Notebook-ExecutionIndicator:is([data-status="idle"], [data-status="busy"])') &&
		!/\| (?!Idle|Busy)/.test(document.querySelector("#jp-main-statusbar")?.textContent) && !document.querySelector("#jupyterlab-splash")`, cells)
}

// leaveBy runs JavaScript that leaves the page, which may be gone before it has answered.
func (b *tab) leaveBy(statement string) {
	b.t.Helper()
	if _, err := b.Eval("() => { " + statement + " }"); err != nil && !strings.Contains(err.Error(), "navigated or closed") {
		b.t.Fatal(err)
	}
}

// await waits until a JavaScript expression is true.
func (b *tab) await(what, expression string) {
	b.t.Helper()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		result, err := b.Eval("() => Boolean(" + expression + ")")
		if err == nil && result.Value.Bool() {
			return
		}
		if time.Since(start) > patience {
			b.screenshot("failure")
			b.t.Fatalf("waited %v for %s (last error: %v)", patience, what, err)
		}
	}
}

// cell is JavaScript for a cell's element.
func (b *tab) cell(id string) string {
	index, ok := b.cells[id]
	if !ok {
		b.t.Fatalf("there is no cell %q", id)
	}
	return fmt.Sprintf("%s[%d]", cellsInFront, index)
}

// in is JavaScript for the first match of selector in a cell.
func (b *tab) in(id, selector string) string {
	return fmt.Sprintf("%s.querySelector(%q)", b.cell(id), selector)
}

func (b *tab) scrollTo(id string) {
	b.t.Helper()
	b.await("the cell "+id, fmt.Sprintf(`(dispatchEvent(new WheelEvent("wheel")), %s.scrollIntoView({block: "center"}), true)`, b.cell(id)))
}

func (b *tab) click(id, selector string) {
	b.t.Helper()
	b.scrollTo(id)
	b.await(selector+" in "+id, b.in(id, selector))
	b.MustElementByJS("() => " + b.in(id, selector)).Timeout(patience).MustClick()
}

func (b *tab) awaitOutput(id, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%q in %s", text, id), fmt.Sprintf("%s?.textContent.includes(%q)", b.in(id, ".jp-OutputArea"), text))
}

func (b *tab) menu(path ...string) {
	b.t.Helper()
	b.Timeout(patience).MustElementR(".lm-MenuBar-itemLabel", "^"+path[0]+"$").MustClick()
	for _, label := range path[1:] {
		b.Timeout(patience).MustElementR(".lm-Menu-itemLabel", "^"+label+"$").MustClick()
	}
}

// awaitCount waits for a cell to have finished a run with this count.
func (b *tab) awaitCount(id string, count int) {
	b.t.Helper()
	b.scrollTo(id)
	b.await(fmt.Sprintf("[%d] at %s", count, id), fmt.Sprintf(`%s?.textContent === "[%d]:" || %s`, b.in(id, ".jp-InputPrompt"), count, anError))
	b.expectNoErrors()
}

// edit replaces a cell's code, by mouse and keyboard.
func (b *tab) edit(id, code string) {
	b.t.Helper()
	b.click(id, ".cm-content")
	b.KeyActions().Press(input.ControlLeft).Type(input.KeyA).MustDo()
	b.MustInsertText(code)
}

func (b *tab) rewrite(id, code string) {
	b.t.Helper()
	b.edit(id, code)
	b.KeyActions().Press(input.ControlLeft).Type(input.Enter).MustDo()
}

// screenshot saves the page if GAMEBOOK_SCREENSHOTS names a folder.
func (b *tab) screenshot(name string) {
	if dir := os.Getenv("GAMEBOOK_SCREENSHOTS"); dir != "" {
		picture, err := b.Timeout(patience).Screenshot(false, nil)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600)
		}
		if err != nil {
			b.t.Log(err)
		}
	}
}

func (n notebookFile) source(id string) string {
	for _, cell := range n.Cells {
		if cell.ID == id {
			return strings.Join(cell.Source, "")
		}
	}
	return ""
}

func (n notebookFile) codeCells() (ids []string) {
	for _, cell := range n.Cells {
		if cell.Kind == "code" {
			ids = append(ids, cell.ID)
		}
	}
	return ids
}
