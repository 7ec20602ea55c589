package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct {
		env      map[string]string // $DIR is a folder with a file named kernels/gamebook/kernel.json
		selfTest error
		problems string
		want     []string
	}{
		"all is well": {want: []string{`ok +Tools +go1\.`, `ok +JupyterLab +not set up yet`, `ok +Cells`}},
		"nothing on PATH": {
			env:      map[string]string{"PATH": "$DIR"},
			problems: "Tools, JupyterLab",
			want:     []string{`PROBLEM +Tools .*Install Go`, `PROBLEM +JupyterLab .*Install one`, `- +Cells +cannot be tested`},
		},
		"no cache": {
			env:      map[string]string{"XDG_CACHE_HOME": "$DIR/kernels/gamebook/kernel.json"},
			problems: "Cache",
			want:     []string{`PROBLEM +Cache .*XDG_CACHE_HOME`},
		},
		"damaged kernelspec": {
			env:      map[string]string{"JUPYTER_DATA_DIR": "$DIR"},
			problems: "Kernelspec",
			want:     []string{`PROBLEM +Kernelspec .*damaged.*gamebook install`},
		},
		"self-test fails": {selfTest: errors.New("wrong sum"), problems: "Cells", want: []string{`PROBLEM +Cells +wrong sum`}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := atomicfile.Write(filepath.Join(dir, "kernels/gamebook/kernel.json"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("XDG_CACHE_HOME", t.TempDir())
			t.Setenv("GOCACHE", t.TempDir())
			t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
			for name, value := range c.env {
				t.Setenv(name, os.Expand(value, func(string) string { return dir }))
			}
			var out strings.Builder
			var problems string
			if err := Run(t.Context(), &out, func(context.Context, func(string)) error { return c.selfTest }); err != nil {
				_, problems, _ = strings.Cut(err.Error(), ": ")
			}
			if problems != c.problems {
				t.Errorf("problems with %q, want %q, in:\n%s", problems, c.problems, &out)
			}
			for _, want := range c.want {
				if !regexp.MustCompile(want).MatchString(out.String()) {
					t.Errorf("want %s in:\n%s", want, &out)
				}
			}
		})
	}
}
