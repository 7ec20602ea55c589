package objfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/toolchain/toolchaintest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, o Object, name string) int {
	t.Helper()
	for symbol := range o.Definitions() {
		if string(o.Name(symbol)) == name {
			return symbol
		}
	}
	t.Fatalf("%s is not defined", name)
	return 0
}

func TestReadsWhatTheCompilerWrote(t *testing.T) {
	t.Parallel()
	tools := toolchaintest.New(t, "os")
	o := Objects(tools.Compile(`package main
import ("os"; _ "unsafe")
type T struct{}
func (T) Error() string { return "" }
var numbers = [4]uint16{1, 2}
var pointer = &numbers[1]
var failure, list any
//go:linkname far other.far
var far int
func f() error { os.Exit(far); list = []T{}; panic(error(T{}).Error) }`))[0]

	numbers := find(t, o, "main.numbers")
	if s := o.Symbol(numbers); s.Size != 8 || s.IsHashed || s.IsLinkname || !bytes.HasPrefix(o.Data(numbers), []byte{1, 0, 2, 0}) || o.FuncInfo(numbers) != nil {
		t.Errorf("an array is %+v, with the data %v", s, o.Data(numbers))
	}
	if of := o.Aux(numbers, AuxType); len(of) != 1 || string(o.Name(of[0].Index)) != "type:[4]uint16" {
		t.Errorf("its type is %+v", of)
	}
	want := []Reloc{{Size: 8, Kind: 1, Addend: 2, Target: Ref{Index: numbers, IsSet: true}}}
	if got := slices.Collect(o.Relocs(find(t, o, "main.pointer"))); !slices.Equal(got, want) {
		t.Errorf("a pointer has the relocations %+v, want %+v", got, want)
	}
	for name, isFlagged := range map[string]func(Symbol) bool{
		"type:[]main.T":        func(s Symbol) bool { return s.IsTypelink && !s.IsItab },
		"go:itab.main.T,error": func(s Symbol) bool { return s.IsItab && s.IsHashed && !s.IsTypelink },
		"other.far":            func(s Symbol) bool { return s.IsLinkname },
	} {
		if s := o.Symbol(find(t, o, name)); !isFlagged(s) {
			t.Errorf("%s is %+v", name, s)
		}
	}

	f := find(t, o, "main.f")
	relocs := slices.Collect(o.Relocs(f))
	if !slices.ContainsFunc(relocs, func(r Reloc) bool { return r.Target.Package == "os" }) || !slices.ContainsFunc(relocs, func(r Reloc) bool { return r.Target.IsBuiltin }) {
		t.Errorf("a function that calls os and the runtime has the relocations %+v", relocs)
	}
	if o.FuncInfo(f) == nil || len(o.Aux(f, AuxStack)) != 1 || len(o.Aux(f, AuxLine)) != 1 || !bytes.Contains(bytes.Join(o.Files(), nil), []byte("source.go")) {
		t.Errorf("a function lacks its tables, or its file is not among %q", o.Files())
	}
}

func TestEditsShowInTheRunningProgram(t *testing.T) {
	t.Parallel()
	tools := toolchaintest.New(t, "fmt", "plugin")
	marks := strings.NewReplacer("Ball", mark.Suffix("Ball", "v1"), "stub", mark.Prefix(StubTag, "f"))
	archive := tools.Compile(marks.Replace(`package main
import ("fmt"; _ "plugin"; "runtime")
type Ball struct{ X int }
//go:noinline
func body() { _, file, line, _ := runtime.Caller(1); fmt.Print(file, ":", line, " ") }
//go:noinline
func stub() { body() }
//go:noinline
func (Ball) Method() { body() }
//line longer-name.go:1
func main() {
	stub()
	Ball{}.Method()
	fmt.Printf("%T", []Ball{})
}
`) + WrapperSample)
	check(t, Disguise(archive, map[string]bool{marks.Replace("main.Ball.Method"): true}))
	check(t, RenameFiles(archive, map[string]string{"longer-name.go": "cell[1]"}))
	if got, want := tools.Run(tools.Write("program", tools.Link(archive, "pie"))), "cell[1]:2 cell[1]:3 []main.Ball"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPluginIsRenamedAndFinished(t *testing.T) {
	t.Parallel()
	tools, helper := toolchaintest.New(t), mark.Prefix("v1", "helper")
	archive := tools.Compile(`package main
import _ "unsafe"
type T struct{ n int }
func (T) Error() string { return "" }
//go:noinline
func ` + helper + `() error { return T{} }
//go:linkname Cell cell0.Cell
func Cell() error { return ` + helper + `() }`)
	check(t, RenamePlugin(archive, "cell0", "cell7"))
	find(t, Objects(archive)[0], "cell7.Cell")

	linked, plugin := tools.Link(archive, "plugin", "-pluginpath", "cell7"), &protocol.Plugin{}
	clean := []byte("\x00main.helper\x00")
	if bytes.Contains(linked, clean) {
		t.Fatal("the name has no mark to cut")
	}
	check(t, Finish(linked, plugin))
	if !bytes.Contains(linked, clean) || len(plugin.Itabs) == 0 {
		t.Errorf("the mark is still there, or no method table was noted: %d", len(plugin.Itabs))
	}
	for _, r := range plugin.Itabs {
		if r.Offset >= plugin.Size {
			t.Errorf("a pointer at %d lies outside the %d bytes of the plugin", r.Offset, plugin.Size)
		}
	}
}

func TestUnknownFormatsAreErrors(t *testing.T) {
	t.Parallel()
	tools := toolchaintest.New(t)
	archive := tools.Compile("package main\n" + WrapperSample)
	for name, damaged := range map[string][]byte{
		"empty":         nil,
		"cut short":     slices.Clip(archive[:len(archive)/2]),
		"another magic": bytes.ReplaceAll(archive, []byte(magic), []byte("\x00go999ld")),
		"no sample":     tools.Compile("package main"),
	} {
		if err := Disguise(damaged, nil); !errors.Is(err, errFormat) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if Finish(archive, &protocol.Plugin{}) == nil {
		t.Error("an archive was taken for a plugin")
	}
}
