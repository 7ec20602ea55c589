package engine

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// A magic is a command in a cell that is not Go.
type magic struct {
	names, usage, help string
	// run is nil for one of gonb's that Gamebook lacks; help then says what to do.
	run func(*invocation) error
}

// magics is the source of %help, of completion, and of the table in the docs.
func magics() []magic {
	return []magic{
		{"%% %main", "[ARGS]", "runs the lines below as `func main`, after parsing ARGS as flags", (*invocation).main},
		{"%exec", "FUNC [ARGS]", "the same, with a call of FUNC as `main`", (*invocation).exec},
		{"%args", "ARGS", "sets `os.Args` for the next cell that runs code, this one included", (*invocation).setArgs},
		{"%test", "[FLAGS]", "runs the cell's tests and benchmarks, or all tests if it has none; takes " + "`-" + strings.Join(testFlags, "`, `-") + "`", (*invocation).test},
		{"%time", "[STATEMENT]", "says how long the statement took, or else the code below", (*invocation).time},
		{"%timeit", "[STATEMENT]", "the same, as the mean of many runs, with their allocations", (*invocation).time},
		{"%pprof", "[SECONDS]", "profiles the cell, and all that runs for SECONDS after it, and shows the hot lines of cells; alone in a cell, it takes 3 seconds", (*invocation).profile},
		{"%capture", "[-a] FILE", "copies the output of the cell's Go code to a file, or appends it", (*invocation).capture},
		{"%fmt", "", "formats the cell", (*invocation).format},
		{"%ls %list", "", "lists the notebook's imports and declarations", (*invocation).list},
		{"%rm %remove", "NAMES", "forgets declarations or imports; a method is `Type.Method`", (*invocation).remove},
		{"%restart", "", "starts a new process with the declarations kept, but no variables, actors or listeners", (*invocation).restart},
		{"%reset", "[go.mod]", "forgets everything; with `go.mod`, is `%restart` and forgets the versions of modules", (*invocation).reset},
		{"%get", "MODULE@VERSION", "fetches that version, as `go get` does", (*invocation).get},
		{"%env", "NAME [VALUE]", "sets or shows an environment variable, for cells, shell commands and the go command", (*invocation).setEnv},
		{"%cd", "[DIR]", "changes or shows the folder in which cells and shell commands run", (*invocation).changeDir},
		{"!", "COMMAND", "runs a shell command; a line that ends in a backslash goes on in the next", (*invocation).shell},
		{"!*", "COMMAND", "the same, in the folder of the notebook's own `go.mod` and `main.go`", (*invocation).shell},
		{"%with_inputs %with_password", "", "asks for the input of the cell's next `!` command: line after line, or one password", (*invocation).withInputs},
		{"%%writefile", "[-a] FILE", "writes the rest of the cell to a file, or appends it", (*invocation).writeFile},
		{"%%bash %%sh", "", "runs the rest of the cell in that shell", (*invocation).script},
		{"%%script", "COMMAND", "gives the rest of the cell to a command's standard input", (*invocation).script},
		{"%version", "", "shows the versions of Gamebook and Go", (*invocation).version},
		{"%help", "", "shows this list", (*invocation).help},
		{"%goflags", "[FLAGS]", "accepts flags of `go build` that change no result; for `-race`, `-cover` or `-tags`, it says what to do", (*invocation).goFlags},
		{"%autoget %noautoget %track %untrack %goworkfix", "", "does nothing: modules are always fetched, edits on disk noticed, and `go.work` honoured", func(*invocation) error { return nil }},
		{"%widgets %widgets_hb", "", "does nothing: gonb's widgets connect by themselves", func(*invocation) error { return nil }},
		{"%wasm", "", "use packages `scene` and `widgets` to draw in the browser, or build with `GOOS=js GOARCH=wasm go build` in a `!` command", nil},
	}
}

func findMagic(name string) (magic, bool) {
	all := magics()
	if i := slices.IndexFunc(all, func(m magic) bool { return slices.Contains(strings.Fields(m.names), name) }); i >= 0 {
		return all[i], true
	}
	return magic{}, false
}

func (m magic) form(name string) string {
	if name[0] == '!' || m.usage == "" {
		return name + m.usage
	}
	return name + " " + m.usage
}

func (m magic) description() string {
	if m.run == nil {
		return "is not supported: " + m.help
	}
	return m.help
}

func magicsTable() string {
	table := "| Magic | Does |\n|---|---|\n"
	for _, m := range magics() {
		var forms []string
		for name := range strings.FieldsSeq(m.names) {
			forms = append(forms, "`"+m.form(name)+"`")
		}
		table += fmt.Sprintf("| %s | %s |\n", strings.Join(forms, ", "), m.description())
	}
	return table
}

// An invocation is one magic of a cell, being carried out.
type invocation struct {
	*Engine
	cell.Magic
	ctx      context.Context
	cell     Cell
	words    []string
	request  *codegen.Request
	settings *cellSettings
}

// cellSettings are what magics set for the rest of their cell. Each may be nil.
type cellSettings struct {
	capture *capture
	profile *protocol.Profile
	asks    *question // for the next shell command
}

// applyMagics carries out a cell's magics, in order and before its Go code.
func (e *Engine) applyMagics(ctx context.Context, c Cell, parsed *cell.Cell, settings *cellSettings) (codegen.Request, error) {
	request := codegen.Request{File: parsed.File, Silenced: parsed.Silenced}
	if err := checkMagics(c, parsed); err != nil {
		return request, err
	}
	for _, m := range parsed.Magics {
		known, _ := findMagic(m.Name)
		in := &invocation{Engine: e, Magic: m, ctx: ctx, cell: c, request: &request, settings: settings}
		var err error
		if m.Name[0] != '!' {
			in.words, err = m.Words()
		}
		if err == nil {
			err = known.run(in)
		}
		if err == nil {
			err = e.builder.FollowGoWork()
		}
		if errors.Is(err, errUsage) {
			err = fmt.Errorf("want %s", known.form(m.Name))
		}
		if ctx.Err() != nil {
			return request, &Error{Name: "Interrupted", Message: m.Name + " was interrupted"}
		} else if err != nil {
			return request, magicError(parsed, m, err)
		}
	}
	return request, nil
}

func checkMagics(c Cell, parsed *cell.Cell) error {
	at := func(m cell.Magic) token.Position { return token.Position{Filename: parsed.File, Line: m.Line} }
	for _, m := range parsed.Magics {
		if known, ok := findMagic(m.Name); !ok {
			return cell.Errorf(at(m), "%s is not a magic; %%help lists them", m.Name)
		} else if known.run == nil {
			return cell.Errorf(at(m), "%s %s", m.Name, known.description())
		} else if isWholeCell(m) && !strings.HasPrefix(strings.TrimPrefix(strings.TrimSpace(cell.Normalize(c.Code)), "//gonb:"), m.Name) {
			return cell.Errorf(at(m), "%s must be the first line of its cell", m.Name)
		}
	}
	return nil
}

func magicError(parsed *cell.Cell, m cell.Magic, err error) *Error {
	return &Error{Name: "MagicError", Message: fmt.Sprintf("%s:%d: %s: %v", parsed.File, m.Line, m.Name, err)}
}

var errUsage = errors.New("wrong arguments")

func (in *invocation) printf(format string, args ...any) {
	in.console.print("", false, fmt.Appendf(nil, format, args...))
}

func (in *invocation) main() error {
	in.request.ParsesFlags = true
	if len(in.words) > 0 {
		return in.setArgs()
	}
	return nil
}

func (in *invocation) exec() error {
	if len(in.words) == 0 || !token.IsIdentifier(in.words[0]) {
		return errUsage
	}
	in.words = in.words[1:]
	return in.main()
}

func (in *invocation) setArgs() error {
	in.args = in.words
	return nil
}

var (
	testFlags      = []string{"run", "skip", "bench", "benchtime", "count", "benchmem", "short", "failfast", "v"}
	testValueFlags = testFlags[:5]
)

func (in *invocation) test() error {
	// In gonb an empty argument does away with the default flags, which pick the cell's own tests.
	options := &codegen.TestOptions{All: slices.Equal(in.words, []string{""})}
	for words := in.words; len(words) > 0; words = words[1:] {
		if words[0] == "" {
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(words[0], "-"), "test."), "=")
		if words[0][0] != '-' || !slices.Contains(testFlags, name) {
			return fmt.Errorf("%q is not one of -%s", words[0], strings.Join(testFlags, ", -"))
		}
		if !hasValue && slices.Contains(testValueFlags, name) {
			words = words[1:]
			if len(words) == 0 {
				return fmt.Errorf("-%s needs a value", name)
			}
			value, hasValue = words[0], true
		}
		if !hasValue {
			value = "true"
		}
		if name == "run" || name == "skip" || name == "bench" {
			// The testing package ends the process over a bad pattern.
			for part := range strings.SplitSeq(value, "/") {
				if _, err := regexp.Compile(part); err != nil {
					return err
				}
			}
		}
		options.Flags = append(options.Flags, "-test."+name+"="+value)
		options.Benchmarks = options.Benchmarks || name == "bench"
	}
	in.request.Test = options
	return nil
}

func (in *invocation) time() error {
	in.request.Timings = append(in.request.Timings, codegen.Timing{Line: in.Line, OneLine: in.HasCode, Repeats: in.Name == "%timeit"})
	return nil
}

func (in *invocation) format() error {
	code, err := cell.Format(in.cell.Code, in.Name)
	if err == nil && in.cell.Rewrite != nil {
		in.cell.Rewrite(code)
	}
	return err
}

func (in *invocation) help() error {
	table := magicsTable()
	in.console.display("", Display{ID: "help", Bundle: map[string]string{"text/markdown": table, "text/plain": table}})
	return nil
}
