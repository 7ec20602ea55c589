//go:build go1.27

package export

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestGenericMethods(t *testing.T) {
	slow(t)
	const scenario = "testdata/generic_methods.txtar"
	testLastWord(t, scenario)

	markdown, want := "", ""
	for _, section := range txtar.Parse([]byte(read(t, scenario))).Files {
		if section.Name == "cell" {
			markdown += fenced(section)
		} else if section.Name == "exported" {
			want = string(section.Data)
		}
	}
	o := optionsFor(t, markdown)
	must(t, Write(t.Context(), o))
	if got := goIn(t, o.Dir, "run", "."); got != want {
		t.Errorf("the program prints:\n%s\nwant:\n%s", got, want)
	}

	o = optionsFor(t, markdown+"```go\nfunc (Tag) Of[T any](v T) string { return \"\" }\nTag{}.Of(1)\n```")
	if err := Write(t.Context(), o); err == nil || !strings.Contains(err.Error(), "changes Tag.Of") {
		t.Errorf("want a changed generic method refused, got %v", err)
	}
}
