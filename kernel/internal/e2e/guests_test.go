package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

const tug = "testdata/tug.md"

// writeTug saves the game as tug.ipynb, with the code cells rules, game, play and share.
func writeTug(t testing.TB, dir string) notebookFile {
	t.Helper()
	source, err := nbfile.Read(tug)
	must(t, err)
	var cells []string
	for i, id := range []string{"rules", "game", "play", "share"} {
		cells = append(cells, id, source.Runnable()[i].Source)
	}
	return writeNotebook(t, filepath.Join(dir, "tug.ipynb"), cells...)
}

// writeNotebook saves code cells, each given as its id and its code.
func writeNotebook(t testing.TB, path string, idsAndCode ...string) notebookFile {
	t.Helper()
	var cells []any
	for pair := range slices.Chunk(idsAndCode, 2) {
		cells = append(cells, map[string]any{
			"id": pair[0], "cell_type": "code", "source": pair[1:],
			"metadata": struct{}{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	kernel := map[string]string{"name": "gamebook", "display_name": "Gamebook", "language": "go"}
	data, err := json.Marshal(map[string]any{"cells": cells, "nbformat": 4, "nbformat_minor": 5, "metadata": map[string]any{"kernelspec": kernel}})
	must(t, err)
	must(t, os.WriteFile(path, data, 0o600))
	return readNotebook(t, path)
}

// startPlay runs `gamebook play`, and returns its process id too.
func startPlay(t testing.TB, env []string, args ...string) (*labtest.Launcher, int) {
	t.Helper()
	cmd := exec.Command(gamebook(t), append([]string{"play", "--no-browser"}, args...)...)
	cmd.Env = append(os.Environ(), env...)
	launcher := labtest.Start(t, cmd)
	return launcher, cmd.Process.Pid
}

// visit opens a play page in a window of its own.
func visit(t testing.TB, browser *rod.Browser, link string, isPhone bool) *tab {
	t.Helper()
	page, err := browser.Page(proto.TargetCreateTarget{NewWindow: true})
	must(t, err)
	page = page.Timeout(3*patience).MustSetViewport(1100, 800, 1, false)
	if isPhone {
		page.MustSetViewport(375, 667, 2, true)
		must(t, proto.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)}.Call(page))
	}
	return &tab{Page: page.MustNavigate(link), t: t}
}

func (b *tab) awaitText(text string) {
	b.t.Helper()
	b.await(strconv.Quote(text), fmt.Sprintf("document.body.textContent.includes(%q)", text))
}

func (b *tab) awaitKnot(x int) {
	b.t.Helper()
	b.await(fmt.Sprint("the knot at ", x), fmt.Sprintf(`document.querySelector('.gamebook circle[cx="%d"]')`, x))
}

func (b *tab) expect(what, expression string) {
	b.t.Helper()
	if !b.MustEval("() => Boolean(" + expression + ")").Bool() {
		b.t.Errorf("want %s: %s", what, expression)
	}
}

func (b *tab) screenshotInBothThemes(name string) {
	for _, theme := range []string{"dark", "light"} {
		must(b.t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: theme}}}.Call(b))
		b.screenshot(name + "-" + theme)
	}
}

// A socket is a guest without a browser.
type socket struct {
	*websocket.Conn
	t    testing.TB
	read strings.Builder // all so far, as text
	held tabstest.Guest
}

func dial(t testing.TB, link, secret string) *socket {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), link+"socket?tab="+url.QueryEscape(fmt.Sprintf("%-16s", secret)), nil) //nolint:bodyclose // Dial owns the body.
	must(t, err)
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return &socket{Conn: conn, t: t, held: tabstest.Guest{}}
}

// find reads until what has come holds the pattern, and returns the match.
func (s *socket) find(pattern string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for wanted := regexp.MustCompile(pattern); ; {
		if match := wanted.FindString(s.read.String()); match != "" {
			return match
		}
		kind, data, err := s.Read(ctx)
		if err != nil {
			s.t.Fatalf("waiting for %s: %v\n%.5000s", pattern, err, s.read.String())
		}
		text, err := s.held.Text(data, kind == websocket.MessageBinary)
		must(s.t, err)
		s.read.WriteString(text)
	}
}

func (s *socket) send(widget, message string) {
	s.t.Helper()
	must(s.t, s.Write(s.t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"widget":%q,"message":%s}`, widget, message)))
}

// memoryOf returns the proportional set size, in MiB, of a process and of each
// kind of its descendants, by their names.
func memoryOf(pid int) map[string]float64 {
	sizes := map[string]float64{}
	for pending := []string{strconv.Itoa(pid)}; len(pending) > 0; pending = pending[1:] {
		read := func(path string) string {
			data, _ := os.ReadFile(path) // The process may have ended.
			return string(data)
		}
		dir := "/proc/" + pending[0]
		_, rest, _ := strings.Cut(read(dir+"/smaps_rollup"), "\nPss:")
		var kiB float64
		_, _ = fmt.Sscan(rest, &kiB)
		sizes[strings.TrimSpace(read(dir+"/comm"))] += kiB / 1024
		lists, _ := filepath.Glob(dir + "/task/*/children")
		for _, list := range lists {
			pending = append(pending, strings.Fields(read(list))...)
		}
	}
	return sizes
}
