package engine

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/linker"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// The scenarios show that fast paths change no meaning. These show that they are taken.

// compiles runs a cell, and reports whether that took the compiler.
func (s *session) compiles(id, code string) bool {
	s.t.Helper()
	source := filepath.Join(s.workspace.Dir, "_generated.go")
	check(s.t, os.RemoveAll(source))
	s.must(id, code)
	_, err := os.Stat(source)
	return err == nil
}

func TestFastPathsAreTakenUnlessTurnedOff(t *testing.T) {
	for setting, isOff := range map[string]bool{"": false, "off": true} {
		t.Setenv(fastPathsVariable, setting)
		var generated strings.Builder
		s, other := newSession(t, Options{Generated: &generated}), newSession(t, Options{})
		novel := "x := 1\nfunc twice(n int) int { return 2 * n }\nfor range 3 { x = twice(x) }" + unseen()
		s.must("", "")
		if other.must("", ""); !s.compiles("novel", novel) || strings.Contains(generated.String(), ".IsOpen()") == isOff {
			t.Errorf("with %q, a new cell gave\n%s", setting, &generated)
		}
		if _, err := os.Stat(filepath.Join(s.workspace.Dir, "symbols.map")); (err == nil) != (isOff || !linker.Knows(toolchain.Running(), runtime.GOARCH)) {
			t.Errorf("with %q, the input of Go's linker gave %v", setting, err)
		}
		if s.compiles("novel", novel) != isOff || other.compiles("", novel) != isOff {
			t.Errorf("with %q, the same cell again, here and in another kernel, went the wrong way", setting)
		}
		for _, code := range []string{"x", "x = 5"} {
			generated.Reset()
			if s.must("", code); (generated.Len() > 0) != isOff {
				t.Errorf("with %q, %s gave\n%s", setting, code, &generated)
			}
		}
	}
}

func TestWhatOurLinkerRefusesGoesToGos(t *testing.T) {
	t.Parallel()
	var generated strings.Builder
	s := newSession(t, Options{Generated: &generated})
	s.must("", "type Item struct{ name string }\nfirst := any(Item{`first`})")
	s.must("", "var vast [1 << 22 + 1]Item\nvast[1] = first.(Item)")
	s.want("runtime.GC()\nfmt.Print(vast[1] == first)", "true")
	if !strings.Contains(generated.String(), leftToGo) && !s.options.isPlain {
		t.Error("nothing was refused")
	}
}
