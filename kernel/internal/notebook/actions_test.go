package notebook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// describe writes a call as NAME(), a declaration as its names, and any other statement as its line.
func describe(u *notebook.Update, a notebook.Action) string {
	switch {
	case a.Call != nil:
		return a.Call.Name + "()"
	case a.IsResult:
		return "result"
	case len(a.Bindings) == 0:
		return fmt.Sprint(u.Entry.Source.Position(a.Statement.Pos()).Line)
	}
	var names []string
	for _, b := range a.Bindings {
		for _, id := range b.Names {
			names = append(names, id.Name)
		}
	}
	return strings.Join(names, ",")
}

func TestOrderOfActions(t *testing.T) {
	for text, want := range map[string]string{
		"const c = 1\nfunc f() {}": "",
		"a, b := 1, 2\na++\na + b": "a,b 2 result",
		"var (\na = 1\nb = a\n)":   "a,b",
		"var a, b = c, 2\nvar c = f()\nvar d int\nfunc f() int { return b }": "d b c a",
		"var old = old + 1\nvar a = old":                                     "old a",
		"func main() {}\nfunc init() {}\nvar a = 1\nb := a\nb++":             "a init() b 5 main()",
		"a := 1\nfunc init_a() {}\nfunc init_b(int) {}":                      "a init_a()",
		"package main\nfunc init_a() {}\nfunc main() {}":                     "main()",
		"old++\n%%\nold++": "1 main()",
	} {
		update := newSession(t, "old := 1").apply(text)
		var got []string
		for _, a := range update.Actions() {
			got = append(got, describe(update, a))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\ngot %q, want %q", text, got, want)
		}
	}
}

func TestResults(t *testing.T) {
	for text, want := range map[string]string{
		"old":               "{[int] }",
		`strconv.Atoi("1")`: "{[int error] }",
		"fmt.Sprint(1)":     "{[string] }",
		"(fmt.Println(1))":  "{[] }",
		"func() {}()":       "{[] }",
		"1 << 62":           "{[untyped int] }",
		"1 << 70":           "{[untyped int] 1180591620717411303424}",
	} {
		entry := newSession(t, "old := 1").apply(text).Entry
		if got := fmt.Sprint(notebook.ResultOf(entry.Info, entry.LastExpression())); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
