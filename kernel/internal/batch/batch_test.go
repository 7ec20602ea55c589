package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

var checkout = os.DirFS("../../..")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("want %q in:\n%v", want, got)
		}
	}
}

// optionsFor writes a notebook whose cells have outputs of an earlier run. It is saved in place.
func optionsFor(t *testing.T, cells ...string) Options {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a notebook's process")
	}
	t.Parallel()
	var list []any
	for i, source := range cells {
		tags := []string{}
		for _, tag := range []string{"raises-exception", "skip-execution"} {
			if rest, ok := strings.CutPrefix(source, "["+tag+"]"); ok {
				source, tags = rest, append(tags, tag)
			}
		}
		list = append(list, map[string]any{
			"cell_type": "code", "id": fmt.Sprint("c", i+1), "metadata": map[string]any{"tags": tags}, "source": source, "execution_count": 99,
			"outputs": []any{map[string]any{"output_type": "stream", "name": "stdout", "text": []string{"stale"}}},
		})
	}
	data, err := json.Marshal(map[string]any{"cells": list, "metadata": map[string]any{}, "nbformat": 4, "nbformat_minor": 5})
	must(t, err)
	path := filepath.Join(t.TempDir(), "book.ipynb")
	must(t, os.WriteFile(path, data, 0o600))
	return Options{Files: checkout, Path: path, Output: path, Stdout: &strings.Builder{}, Stderr: &strings.Builder{}}
}

// saved describes each cell of a file by its count and its outputs.
func saved(t *testing.T, path string) string {
	t.Helper()
	var file struct {
		Cells []struct {
			Count   int `json:"execution_count"`
			Outputs []struct {
				Type        string `json:"output_type"`
				Name, Ename string
				Text        []string
				Data        map[string]any
			}
		}
	}
	data, err := os.ReadFile(path)
	must(t, errors.Join(err, json.Unmarshal(data, &file)))
	text := ""
	for _, c := range file.Cells {
		text += fmt.Sprintf("[%d]", c.Count)
		for _, o := range c.Outputs {
			text += " " + o.Type + ":" + o.Name + o.Ename + strings.TrimSpace(":"+strings.Join(o.Text, ""))
			if o.Data != nil {
				text += fmt.Sprint(o.Data["text/plain"])
			}
		}
		text += "\n"
	}
	return text
}

func TestRunPrintsAndSaves(t *testing.T) {
	o := optionsFor(t,
		`func f() int { return 1 }; func g() int { return f() }; fmt.Print("a"); fmt.Println("b")`,
		" \n",
		`func f() string { return "" }`,
		`_, err := os.Stat("book.ipynb"); fmt.Fprintln(os.Stderr, "aside"); err == nil`,
		`frame := widgets.NewFrame(); frame.Render("first"); widgets.Show(frame); frame.Render("last")`,
		`[raises-exception]panic("on purpose")`,
		"%test\nfunc TestNo(t *testing.T) { t.Fail() }",
		`fmt.Println("never")`,
		`[skip-execution]fmt.Println("never")`)
	wantText(t, Run(t.Context(), o), "cell[6] (", "book.ipynb:1, id c7) failed")
	if got := fmt.Sprint(o.Stdout); !strings.HasPrefix(got, "ab\ntrue\nfirst\n=== RUN   TestNo\n--- FAIL") || strings.Contains(got, "never") {
		t.Errorf("stdout is:\n%s", got)
	}
	wantText(t, o.Stderr, "cannot use f()", "aside\n", "panic: on purpose", "TestError")
	wantText(t, saved(t, o.Path), "[1] stream:stdout:ab\n[0]\n[2] display_data::", "[3] stream:stderr:aside execute_result::[true]\n",
		"[4] display_data::[last]\n[5] error:panic:\n[6] stream:stdout:=== RUN", "error:TestError:\n[0]\n[99] stream:stdout:stale\n")
}

type writerFunc func(text string) error

func (f writerFunc) Write(data []byte) (int, error) { return len(data), f(string(data)) }

func TestInterruptStillSaves(t *testing.T) {
	o := optionsFor(t, `fmt.Println("ready"); for {}`, "1")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.Stdout = writerFunc(func(string) error { cancel(); return nil })
	if err := Run(ctx, o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantText(t, saved(t, o.Path), "[1] stream:stdout:ready error:", "\n[0]\n")
}

func TestTimeout(t *testing.T) {
	o := optionsFor(t, "time.Sleep(time.Hour)")
	o.Timeout = 2 * time.Second
	wantText(t, Run(t.Context(), o), "the time limit of 2s ran out in cell[1]")
	wantText(t, saved(t, o.Path), "[1] error:")
}

func TestEditsDuringARunAreNotLost(t *testing.T) {
	o := optionsFor(t, `os.WriteFile("book.ipynb", []byte("edited"), 0o600)`)
	wantText(t, Run(t.Context(), o), "changed while it ran")
	aside, _ := filepath.Glob(filepath.Join(filepath.Dir(o.Path), "book.run-*.ipynb"))
	if data, _ := os.ReadFile(o.Path); string(data) != "edited" || len(aside) != 1 || saved(t, aside[0]) != "[1]\n" {
		t.Errorf("the notebook is %q, beside %q", data, aside)
	}
}

func TestLostOutputIsAnError(t *testing.T) {
	o := optionsFor(t, "1")
	o.Stdout = writerFunc(func(string) error { return syscall.ENOSPC })
	if err := Run(t.Context(), o); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestABadDestinationIsRefusedFirst(t *testing.T) {
	o := optionsFor(t, "1")
	o.Output = filepath.Join(o.Path, "inside.ipynb")
	if wantText(t, Run(t.Context(), o), "cannot save"); fmt.Sprint(o.Stdout) != "" {
		t.Errorf("the notebook ran: %s", o.Stdout)
	}
}

func TestSavedOutputIsLimited(t *testing.T) {
	printed, remarks := 0, &strings.Builder{}
	out := &output{keeps: true, terminal: &terminal{stdout: writerFunc(func(text string) error { printed += len(text); return nil }), stderr: remarks}}
	for range 3 {
		out.Print(false, strings.Repeat("x", maxKept/2+1))
	}
	out.Display(engine.Display{Bundle: map[string]string{"text/plain": "late"}})
	if outputs := out.saved(); len(outputs) != 2 || printed < maxKept*3/2 || strings.Count(remarks.String(), "limit") != 1 {
		t.Errorf("%d outputs are saved and %d bytes printed, with the remarks %q", len(outputs), printed, remarks)
	}
}

func TestStandardInputSpansCells(t *testing.T) {
	o := optionsFor(t, "var a, b int\nfmt.Scan(&a);", "fmt.Scan(&b)\n_, err := fmt.Scan(&b)\nfmt.Print(a+b, err)")
	o.Stdin = strings.NewReader("1\n2\n")
	must(t, Run(t.Context(), o))
	wantText(t, o.Stdout, "3 EOF")
}

func TestPanicOfAGoroutineFailsTheRun(t *testing.T) {
	o := optionsFor(t, "var wg sync.WaitGroup\nwg.Go(func() { panic(`lost`) })\nwg.Wait()", "fmt.Print(`went on`)")
	wantText(t, Run(t.Context(), o), "panicked")
	wantText(t, o.Stderr, "panic in a goroutine: lost")
	wantText(t, o.Stdout, "went on")
}
