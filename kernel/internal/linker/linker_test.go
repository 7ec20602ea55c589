//go:build linux && amd64

package linker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/toolchain"
	"github.com/gamebook/gamebook/kernel/internal/toolchain/toolchaintest"
)

// loader runs the plugins that its arguments name.
const loader = `package main
import ("fmt"; "os"; "plugin"; "reflect")
func main() {
	fmt.Sprint(reflect.ValueOf(0))
	for _, path := range os.Args[1:] {
		p, err := plugin.Open(path)
		if err != nil { panic(err) }
		cell, err := p.Lookup("Cell")
		if err != nil { panic(err) }
		cell.(func())()
	}
}`

const cellHead = `package main
import ("fmt"; "reflect"; "runtime"; "strings"; "time"; "unsafe")
var _, _, _, _, _, _ = fmt.Sprint, reflect.TypeOf, runtime.GC, strings.Cut, time.Now, unsafe.Pointer(nil)
//go:linkname Cell %s.Cell
`

type fixture struct {
	*toolchaintest.Tools
	host string
}

func newFixture(t *testing.T) fixture {
	tools := toolchaintest.New(t, "fmt", "plugin", "strings", "time")
	return fixture{tools, tools.Write("host", tools.Link(tools.Compile(loader), "pie"))}
}

func (f fixture) linker(t *testing.T) *Linker {
	l, err := New(f.host, f.Version, f.Root)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func (f fixture) request(name, source string) Request {
	return Request{Name: name, Archive: f.Compile(fmt.Sprintf(cellHead, name) + source), Shared: []string{"shared"}, Archives: f.Archives}
}

// Each case stands for one table that the runtime reads, and is named after it.
func TestRuntimeReadsWhatIsLinked(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, c := range []struct {
		name  string
		cells []string
		want  string
	}{
		{"module", []string{`func Cell() { fmt.Print("loaded") }`}, "loaded"},
		{"symbols that the host lacks", []string{`func Cell() { fmt.Print(strings.NewReplacer("a", "bc").Replace("a a")) }`}, "bc bc"},
		{"shared and private variables", []string{
			`var shared, private int; func Cell() { shared, private = 1, 2 }`,
			`var shared, private int; func Cell() { fmt.Print(shared, private) }`,
		}, "1 0"},
		{"functions, lines and inlining", []string{`
func here() string {
	pc, file, line, _ := runtime.Caller(1)
	return fmt.Sprint(runtime.FuncForPC(pc).Name(), " ", file, line)
}
//line other.go:70
func small() string { return here() }
func Cell() { fmt.Print(small()) }`}, "main.small other.go70"},
		{"frames", []string{`
func deep(n int, p *int) int { if n == 0 { runtime.GC(); return *p }; next := *p + 1; return deep(n-1, &next) }
func rescued() (r any) { for range 2 { defer func() { r = fmt.Sprint(r, recover()) }() }; panic(deep(50000, new(int))) }
func Cell() { fmt.Print(rescued()) }`}, "<nil> 50000<nil>"},
		{"closures of one name", []string{`
func adder(n int) func(int) int { return func(x int) int { return x + n } }
var kept []func(int) int
func Cell() { kept = append(kept, adder(1), adder(20)); for _, add := range kept { fmt.Print(add(1), ";") } }`}, "2;21;"},
		{"pointers in variables", []string{`
var large struct{ plain [3000]int; cells [40000]struct{ n int; p *[64]int } }
var small = struct{ n int; p *[64]int }{n: 1}
func Cell() {
	for _, at := range []**[64]int{&large.cells[39999].p, &small.p} {
		*at = new([64]int)
		runtime.SetFinalizer(*at, func(*[64]int) { fmt.Print("collected ") })
	}
	for range 3 { runtime.GC(); time.Sleep(time.Millisecond) }
	fmt.Print("done")
}`}, "done"},
		{"unnamed types", []string{`
type T struct{ n int }
func Cell() {
	t := reflect.TypeFor[T]()
	for made, value := range map[reflect.Type]any{
		reflect.SliceOf(t): []T{}, reflect.MapOf(t, t): map[T]T{}, reflect.ArrayOf(3, t): [3]T{}, reflect.ChanOf(reflect.BothDir, t): make(chan T),
		reflect.FuncOf([]reflect.Type{t, t, t}, nil, false): func(T, T, T) {},
		reflect.StructOf([]reflect.StructField{{Name: "F", Type: t}}): struct{ F T }{},
	} { fmt.Print(made == reflect.TypeOf(value), ";") }
}`}, strings.Repeat("true;", 6)},
		{"method tables", []string{`
type T struct{ n int }
func (T) String() string { return "T" }
func (T) Error() string { return "" }
type Both interface{ error; fmt.Stringer }
var value any
var both Both
var stringer fmt.Stringer
var failure error
func Cell() {
	value, both, stringer, failure = T{}, T{}, T{}, T{}
	fmt.Print(value.(Both) == both, value.(fmt.Stringer) == stringer, value.(error) == failure, reflect.ValueOf(value).Method(1).Call(nil)[0])
}`}, "true true true T"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, l := fixture{f.For(t), f.host}, f.linker(t)
			var files []string
			for i, source := range c.cells {
				name := fmt.Sprint("cell", i)
				plugin, err := l.Link(f.request(name, source))
				if err != nil {
					t.Fatal(err)
				}
				l.Loaded(plugin.Exports)
				files = append(files, f.Write(name+".so", plugin.Content))
			}
			if got := f.Run(f.host, files...); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	cut := f.request("cell", "func Cell() {}")
	cut.Archive = cut.Archive[: len(cut.Archive)/2 : len(cut.Archive)/2]
	for want, request := range map[string]Request{
		"out of range":                        cut,
		"the variables with pointers take":    f.request("cell", "var vast [1<<23 + 1]*int\nfunc Cell() { vast[1] = new(int) }"),
		"no package defines nowhere.Function": f.request("cell", "//go:linkname absent nowhere.Function\nfunc absent()\nfunc Cell() { absent() }"),
		"may have a second definition":        f.request("cell", "//go:linkname far nowhere.variable\nvar far int\nfunc Cell() { far++ }"),
	} {
		if _, err := f.linker(t).Link(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	for goVersion, other := range formats {
		if _, err := New(f.host, goVersion, f.Root); (err == nil) != (other == f.linker(t).format) {
			t.Errorf("taken for a program of %s, one of %s gave the error %v", goVersion, f.Version, err)
		}
	}
}

func TestKnows(t *testing.T) {
	for goVersion, want := range map[string]bool{
		toolchain.Running(): true, "go1.26.8-X:nodwarf5": true, "go1.27rc1": true, "go1.25.3": false, "go1.260.1": false, "": false,
	} {
		if Knows(goVersion, "amd64") != want || Knows(goVersion, "arm64") {
			t.Errorf("%q: want %t on amd64, and false on arm64", goVersion, want)
		}
	}
}
