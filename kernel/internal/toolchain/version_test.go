package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRelease(t *testing.T) {
	for printed, want := range map[string]string{
		"go1.26.8":                        "go1.26.8",
		"go1.26.8-X:nodwarf5":             "go1.26.8",
		"go1.26.8 X:nodwarf5,jsonv2":      "go1.26.8",
		"go1.26.8 (Red Hat 1.26.8-1.el9)": "go1.26.8",
		"go1.27.3-20261101-microsoft":     "go1.27.3",
		"go1.27rc2":                       "go1.27rc2",
		"go1.28-devel_0123abc Mon Jan 4":  "go1.28",
		"devel go1.28-0123abc Mon Jan 4":  "go1.28",
	} {
		if got := release(printed); got != want {
			t.Errorf("%s: got %s, want %s", printed, got, want)
		}
	}
}

// goPrinting returns the real go command, but for the version that it gives as its own.
func goPrinting(t *testing.T, printed string) string {
	real, err := Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	script := fmt.Sprintf(`#!/bin/sh
[ "$GOTOOLCHAIN" = local ] || { echo "cannot download $GOTOOLCHAIN" >&2; exit 1; }
%s/bin/go "$@" | sed 's/"GOVERSION": ".*"/"GOVERSION": "%s"/'
`, real.Root, printed)
	path := filepath.Join(t.TempDir(), "go")
	if err := os.WriteFile(path, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyAnotherReleaseIsFetched(t *testing.T) {
	for _, c := range []struct{ built, installed, want string }{
		{"go1.26.8", "go1.26.8-X:nodwarf5", ""},
		{"go1.26.8", "go1.26.8 (Red Hat 1.26.8-1.el9)", ""},
		{"go1.28", "go1.28-devel_0123abc", ""},
		{"go1.26.8", "go1.26.9-X:nodwarf5", "cannot download go1.26.8"},
		{"go1.28", "go1.27.3", "is go1.27.3, but a development version of go1.28 built this Gamebook"},
	} {
		tools := &Toolchain{Go: goPrinting(t, c.installed), Version: c.built}
		_, err := tools.selectGo(t.Context())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("built by %s, with %s: got the error %v, want %q", c.built, c.installed, err, c.want)
		}
	}
}
