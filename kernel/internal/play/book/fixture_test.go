package book

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// A fixture is a book with a real engine, to which a test hands its saves.
type fixture struct {
	*book
	t        *testing.T
	path     string
	terminal *terminal
}

type terminal struct {
	sync.Mutex
	text strings.Builder
}

func (t *terminal) Write(data []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	return t.text.Write(data)
}

// take returns what has been printed since the last call.
func (t *terminal) take() string {
	t.Lock()
	defer t.Unlock()
	defer t.text.Reset()
	return t.text.String()
}

func newFixture(t *testing.T, name string, watch bool) *fixture {
	t.Helper()
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), name), terminal: &terminal{}}
	b, err := open(Options{Path: f.path, Files: os.DirFS("../../../.."), Watch: watch, Log: f.terminal}, play.NewServer(nil), &nbfile.Notebook{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	f.book = b
	t.Cleanup(func() {
		if err := b.close(); err != nil {
			t.Error(err)
		}
	})
	return f
}

// save returns once the cells have run.
func (f *fixture) save(text string) {
	notebook, err := nbfile.Parse(f.path, []byte(text))
	if f.show(save{notebook, err}) {
		f.update(f.t.Context(), notebook)
	}
}

// playAfresh does as play without --watch, in a new host.
func (f *fixture) playAfresh(text string) {
	f.engine.StartOver()
	f.view.startOver()
	notebook, err := nbfile.Parse(f.path, []byte(text))
	if f.show(save{notebook, err}) {
		f.runAll(f.t.Context(), notebook)
	}
}

func (f *fixture) banner() string {
	f.view.mu.Lock()
	defer f.view.mu.Unlock()
	return f.view.banner()
}

var tags = regexp.MustCompile(`<[^>]*>`)

// page is the page as text, with an item on a line that starts with its role.
func (f *fixture) page(roles ...string) string {
	f.view.mu.Lock()
	defer f.view.mu.Unlock()
	var lines []string
	for _, section := range f.view.sections() {
		for _, item := range section.Items {
			text := item.Part.Data
			if item.Part.Kind == "html" {
				text = html.UnescapeString(tags.ReplaceAllString(text, ""))
			}
			if slices.Contains(roles, item.Role) {
				lines = append(lines, strings.TrimSpace(item.Role+": "+text))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (f *fixture) awaitPage(role, text string) {
	f.t.Helper()
	labtest.Await(f.t, text, func() bool { return strings.Contains(f.page(role), text) })
}

// ask returns what code prints in the book's host, or its error.
func (f *fixture) ask(code string) string {
	out := f.view.aside()
	if err := f.engine.Aside(f.t.Context(), engine.Cell{Code: code, Count: f.view.count("")}, out); err != nil {
		return err.Error()
	}
	text := ""
	for _, p := range out.pieces.Items() {
		if p.Role == "stdout" {
			text += p.Part.Data
		}
	}
	return strings.TrimSpace(text)
}

func markdownFile(cells ...string) string {
	text := "# A game\n"
	for _, code := range cells {
		tag := ""
		if rest, mayFail := strings.CutPrefix(code, "// may fail\n"); mayFail {
			tag, code = " raises-exception", rest
		}
		text += fmt.Sprintf("\n```go%s\n%s\n```\n", tag, code)
	}
	return text
}

func jupyterFile(ids, cells []string) string {
	list := []any{}
	for i, code := range cells {
		list = append(list, map[string]any{"id": ids[i], "cell_type": "code", "source": code})
	}
	data, _ := json.MarshalIndent(map[string]any{"cells": list, "nbformat": 4, "nbformat_minor": 5}, "", " ") // Strings always encode.
	return string(data)
}
