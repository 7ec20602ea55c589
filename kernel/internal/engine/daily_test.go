package engine

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/assist"
	"github.com/gamebook/gamebook/kernel/internal/cell"
)

// interrupter ends its cell at the first notice.
type interrupter struct {
	*recording
	interrupt func()
}

func (i interrupter) Notice(text string) {
	i.recording.Notice(text)
	i.interrupt()
}

func TestDeadlock(t *testing.T) {
	t.Parallel()
	// Each wait that can end outlasts the host's first check.
	for name, c := range map[string]struct{ code, want string }{
		"send":   {"c := make(chan int)\nc <- 1", "waits at cell[1]:2, and nothing is left"},
		"select": {"%%\nselect {}", "waits at cell[1]:2, and nothing is left"},
		"range":  {"c := make(chan int)\ngo func() { c <- 1 }()\nfor range c {\n}", "waits at cell[1]:3, and nothing is left"},
		"locks": {
			"var mu sync.Mutex\nvar wg sync.WaitGroup\nmu.Lock()\nwg.Go(func() {\nmu.Lock()\n})\nwg.Wait()",
			"waits at cell[1]:7, and nothing is left that could wake it: a deadlock. Other goroutines wait at cell[1]:5.",
		},
		"timer":    {"never := make(chan int)\nselect {\ncase <-never:\ncase <-time.After(4 * time.Second):\n}", ""},
		"context":  {"ctx, stop := context.WithTimeout(context.Background(), 4*time.Second)\ndefer stop()\ndone := ctx.Done()\n<-done", ""},
		"sleeper":  {"c := make(chan int)\ngo func() { time.Sleep(4 * time.Second); c <- 1 }()\n<-c", ""},
		"callback": {"c := make(chan int)\ntime.AfterFunc(4*time.Second, func() { c <- 1 })\n<-c", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 6*patience)
			defer cancel()
			out := &recording{}
			err := start(t, Options{}).Execute(ctx, Cell{Code: c.code, Count: 1}, interrupter{out, cancel})
			if got := out.notices.String(); !strings.Contains(got, c.want) || (err == nil) != (c.want == "") {
				t.Errorf("got %q and %v, want %q", got, err, c.want)
			}
		})
	}
}

func TestProfile(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", "func spin(ctx context.Context) (x float64) {\n\tfor ctx.Err() == nil {\n\t\tfor i := range 100000 { x += math.Sin(float64(i)) }\n\t}\n\treturn x\n}")
	hottest := regexp.MustCompile(`total\n *[\d.]+% +[\d.]+%  cell\[1\]:3  for i := range 100000`)
	for _, code := range []string{
		"%pprof\nctx, stop := context.WithTimeout(context.Background(), time.Second)\ndefer stop()\nspin(ctx);",
		"go spin(widgets.Context())",
		"%pprof 1",
	} {
		if got := s.must("", code); code[0] == '%' && !hottest.MatchString(got) {
			t.Errorf("%s\nprinted %s", code, got)
		}
	}
	if testing.Short() {
		return // The go command may have to build pprof.
	}
	if got := s.must("", "!*go tool pprof -list spin cpu.pprof"); !strings.Contains(got, "3:\t\tfor i := range 100000") {
		t.Errorf("pprof lists no source:\n%s", got)
	}
}

func TestInputForShellCommands(t *testing.T) {
	t.Parallel()
	answers := map[bool][]string{false: {"one\n", "two\n"}, true: {"secret\nand more from a pipe\n"}}
	input := func(ctx context.Context, _ string, isPassword bool) (string, error) {
		if len(answers[isPassword]) == 0 {
			<-ctx.Done()
			return "", ctx.Err()
		}
		answer := answers[isPassword][0]
		answers[isPassword] = answers[isPassword][1:]
		return answer, nil
	}
	out, code := &recording{}, "%with_inputs\n!read a; read b; echo $a $b\n!cat\n%with_password\n!cat\nvar next string\nfmt.Scan(&next)\nfmt.Print(next)"
	check(t, start(t, Options{}).Execute(t.Context(), Cell{Code: code, Count: 1, Input: input}, out))
	if got := out.text(); got != "one two\nsecret\nand" {
		t.Errorf("printed %q", got)
	}
}

func TestCompleteBeforeTheImportHasRun(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	url, module := proxy(t)
	s.must("", "%env GOPROXY "+url+"\n%env GONOSUMDB example.test")
	code := "import \"" + module + "\"\nfar.Sa"
	if got := s.Complete(t.Context(), code, len(code)).Matches; len(got) != 1 || got[0].Text != "Say" {
		t.Errorf("got %v", got)
	}
	if got := s.must("", "!*cat go.mod"); strings.Contains(got, module) {
		t.Errorf("completion has changed go.mod:\n%s", got)
	}
}

var nameStride = flag.Int("name-stride", 31, "complete at about one in this many positions of the bundled notebooks")

// TestCompleteInBundledNotebooks asks before, within and after each name that a cell uses. With
// -name-stride 1 it leaves out no position.
func TestCompleteInBundledNotebooks(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("../../../notebooks/*.ipynb")
	if err != nil || len(files) == 0 {
		t.Fatalf("no notebooks: %v", err)
	}
	if testing.Short() {
		files = []string{"../../../notebooks/tour.ipynb"}
	}
	s := newSession(t, Options{})
	s.must("", "")
	for _, file := range files {
		var book struct {
			Cells []struct {
				Kind   string `json:"cell_type"`
				Source []string
			}
		}
		data, err := os.ReadFile(file)
		check(t, err)
		check(t, json.Unmarshal(data, &book))
		draft := s.NewDraft()
		for i, c := range book.Cells {
			if c.Kind != "code" {
				continue
			}
			code := strings.Join(c.Source, "")
			s.assistant.notebook.Store(draft.notebook)
			outline, failure := draft.Add(t.Context(), Cell{Code: code, ID: fmt.Sprint(i), Count: i}, &recording{})
			if failure != nil {
				t.Fatalf("%s: %v", file, failure)
			}
			for end, name := range namesInUse(code, outline, cell.FileName(i)) {
				for at := end - len(name); at <= end; at++ {
					if at%*nameStride == 0 && !slices.ContainsFunc(s.Complete(t.Context(), code, at).Matches, func(m assist.Match) bool { return m.Text == name }) {
						t.Errorf("%s, cell %d: %s is not offered after %q", filepath.Base(file), i, name, code[strings.LastIndexByte(code[:at], '\n')+1:at])
					}
				}
			}
		}
	}
}

// namesInUse has the names of a cell that declare nothing, by the offsets of their ends.
func namesInUse(code string, o *Outline, file string) map[int]string {
	isUse := map[[2]int]bool{}
	for _, info := range []*types.Info{o.update.Info, o.update.Entry.Info} {
		for id := range info.Uses {
			if at := o.update.Entry.Source.Position(id.Pos()); at.Filename == file && o.update.Info.Defs[id] == nil {
				isUse[[2]int{at.Line, at.Column}] = true
			}
		}
	}
	names := map[int]string{}
	lines := token.NewFileSet().AddFile("", -1, len(code))
	var lexer scanner.Scanner
	lexer.Init(lines, []byte(code), nil, 0)
	for pos, kind, text := lexer.Scan(); kind != token.EOF; pos, kind, text = lexer.Scan() {
		if at := lines.Position(pos); kind == token.IDENT && isUse[[2]int{at.Line, at.Column}] {
			names[at.Offset+len(text)] = text
		}
	}
	return names
}
