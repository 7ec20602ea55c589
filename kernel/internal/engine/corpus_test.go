package engine

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var corpusStride = flag.Int("corpus-stride", 20, "run every nth program of Go's own tests; 1 runs all")

var corpusRoot = flag.String("corpus-root", "", "a tree of Go that has the folder test, which a Go that GOTOOLCHAIN fetched lacks")
var corpusSeed = flag.Uint64("corpus-seed", 0, "shuffle the programs with this seed, unless it is 0")

type program struct{ name, source, output string }

// corpus reads the programs that Go's own tests run with no flags. Each must
// print what its .out file holds, or nothing.
func corpus(t *testing.T, stride int) []program {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	var all, sample []program
	for _, dir := range []string{"typeparam", "ken", "chan", "interface"} {
		paths, _ := filepath.Glob(filepath.Join(cmp.Or(*corpusRoot, strings.TrimSpace(string(root))), "test", dir, "*.go"))
		if len(paths) == 0 {
			t.Fatalf("$GOROOT/test/%s is missing: use a Go from go.dev/dl, which has it, or -corpus-root", dir)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if first, _, _ := strings.Cut(string(source), "\n"); first == "// run" {
				output, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out")
				all = append(all, program{dir + "/" + filepath.Base(path), string(source), string(output)})
			}
		}
	}
	if *corpusSeed != 0 {
		rand.New(rand.NewPCG(*corpusSeed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	}
	for i := 0; i < len(all); i += stride {
		sample = append(sample, all[i])
	}
	return sample
}

// runCorpus fails unless 98% of the programs pass.
func runCorpus(t *testing.T, stride int, run func(ctx context.Context, p program) (printed string, err error)) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	programs, passed := corpus(t, stride), 0
	for _, p := range programs {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		printed, err := run(ctx, p)
		if cancel(); err != nil {
			t.Logf("%s: %.1000s\n%.300s", p.name, report(err), printed)
		} else if printed != p.output {
			t.Logf("%s printed\n%.500s\nand not\n%.500s", p.name, printed, p.output)
		} else {
			passed++
		}
	}
	if t.Logf("%d of %d programs pass", passed, len(programs)); passed*100 < len(programs)*98 {
		t.Fail()
	}
}

func TestCorpusInOneNotebook(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	runCorpus(t, *corpusStride, func(ctx context.Context, p program) (string, error) {
		out, err := s.try(ctx, "", p.source)
		return out.text(), err
	})
}

func TestCorpusCutIntoCells(t *testing.T) {
	t.Parallel()
	runCorpus(t, *corpusStride*2-1, func(ctx context.Context, p program) (printed string, err error) {
		e := New(Options{Files: moduleFiles, Dir: t.TempDir()})
		defer func() { _ = e.Close() }()
		s := &session{Engine: e, t: t}
		for _, code := range cut(t, p.source) {
			out, err := s.try(ctx, "", code)
			if printed += out.text(); err != nil {
				return printed + fmt.Sprintf("\nin the cell\n%s", code), err
			}
		}
		return printed, nil
	})
}

// cut gives each declaration a cell, in an order in which they compile. Those
// that need each other share one.
func cut(t *testing.T, source string) []string {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	needs := dependencies(t, fset, file)
	var cells, last []string
	for _, group := range components(needs) {
		code, runsLast := "", false
		for _, i := range group {
			decl := file.Decls[i]
			code += source[fset.PositionFor(decl.Pos(), false).Offset:fset.PositionFor(decl.End(), false).Offset] + "\n"
			fn, isFunc := decl.(*ast.FuncDecl)
			runsLast = runsLast || isFunc && fn.Recv == nil && fn.Name.Name == "main"
		}
		if runsLast {
			last = append(last, code)
		} else {
			cells = append(cells, code)
		}
	}
	return append(cells, last...)
}
