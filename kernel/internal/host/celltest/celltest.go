// Package celltest runs a cell's tests with the testing package, in a process
// that has to outlive them.
package celltest

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

// Test and Benchmark are a function with its name.
type (
	Test      = testing.InternalTest
	Benchmark = testing.InternalBenchmark
)

// Suite is what a cell asks to run.
type Suite struct {
	Flags      []string
	Tests      []Test
	Benchmarks []Benchmark
}

// flags are those of the testing package, kept apart from the user's own.
var flags = sync.OnceValue(func() *flag.FlagSet {
	defer useFlags(flag.NewFlagSet("%test", flag.ContinueOnError))()
	testing.Init()
	flag.CommandLine.SetOutput(io.Discard)
	return flag.CommandLine
})

func useFlags(set *flag.FlagSet) (restore func()) {
	users := flag.CommandLine
	flag.CommandLine = set
	return func() { flag.CommandLine = users }
}

// Run prints what go test -v prints, and fails the cell unless something ran
// and all passed.
func (s Suite) Run() {
	if len(s.Tests)+len(s.Benchmarks) == 0 {
		cellrt.Host.Fail("TestError", "there is no test to run: declare one, such as func TestBounce(t *testing.T)")
		return
	}
	defer useFlags(flags())()
	flag.Visit(func(f *flag.Flag) { _ = f.Value.Set(f.DefValue) }) // A default is valid.
	if err := flag.CommandLine.Parse(append([]string{"-test.v=true"}, s.Flags...)); err != nil {
		cellrt.Host.Fail("TestError", err.Error())
		return
	}
	var ran, failed sync.Map // of names
	note := func(t testing.TB) {
		ran.Store(t.Name(), true)
		t.Cleanup(func() { // Only now have parallel subtests ended.
			if t.Failed() {
				failed.Store(t.Name(), true)
			}
		})
	}
	for i, test := range s.Tests {
		s.Tests[i].F = func(t *testing.T) { note(t); Guard(test.F)(t) }
	}
	for i, benchmark := range s.Benchmarks {
		s.Benchmarks[i].F = func(b *testing.B) { note(b); Guard(benchmark.F)(b) }
	}
	switch status := testing.MainStart(dependencies{}, s.Tests, s.Benchmarks, nil, nil).Run(); {
	case count(&ran) == 0:
		cellrt.Host.Fail("TestError", "no test or benchmark was selected")
	case status != 0:
		cellrt.Host.Fail("TestError", fmt.Sprintf("%d of %d tests failed", count(&failed), count(&ran)))
	}
}

func count(names *sync.Map) (n int) {
	for range names.Range {
		n++
	}
	return n
}

// Guard makes a panic or an interrupt in f fail its test. Left to itself, the
// testing package would end the process.
func Guard[T testing.TB](f func(T)) func(T) {
	return func(t T) {
		returned := false
		defer func() {
			if !returned {
				abort(t, recover())
			}
		}()
		f(t)
		returned = true
	}
}

// Cleanup is t.Cleanup, with a Guard.
func Cleanup(t testing.TB) func(f func()) {
	return func(f func()) {
		t.Cleanup(func() { Guard(func(testing.TB) { f() })(t) })
	}
}

func abort(t testing.TB, recovered any) {
	if recovered != nil {
		_, _ = fmt.Fprintln(t.Output(), cellrt.Host.Describe(recovered)) // It is a buffer.
	} else if t.Skipped() {
		return
	}
	t.FailNow()
}

// dependencies is what go test's generated main gives the testing package.
type dependencies struct{}

type corpusEntry = struct {
	Parent, Path string
	Data         []byte
	Values       []any
	Generation   int
	IsSeed       bool
}

var errUnsupported = errors.New("not available in a cell")

func (dependencies) MatchString(pattern, name string) (bool, error) {
	return regexp.MatchString(pattern, name)
}
func (dependencies) ImportPath() string                          { return "" }
func (dependencies) ModulePath() string                          { return "" }
func (dependencies) SetPanicOnExit0(bool)                        {}
func (dependencies) StartCPUProfile(io.Writer) error             { return errUnsupported }
func (dependencies) StopCPUProfile()                             {}
func (dependencies) StartTestLog(io.Writer)                      {}
func (dependencies) StopTestLog() error                          { return errUnsupported }
func (dependencies) WriteProfileTo(string, io.Writer, int) error { return errUnsupported }
func (dependencies) CoordinateFuzzing(time.Duration, int64, time.Duration, int64, int, []corpusEntry, []reflect.Type, string, string) error {
	return errUnsupported
}
func (dependencies) RunFuzzWorker(func(corpusEntry) error) error { return errUnsupported }
func (dependencies) ReadCorpus(string, []reflect.Type) ([]corpusEntry, error) {
	return nil, errUnsupported
}
func (dependencies) CheckCorpus([]any, []reflect.Type) error { return nil }
func (dependencies) ResetCoverage()                          {}
func (dependencies) SnapshotCoverage()                       {}
func (dependencies) InitRuntimeCoverage() (string, func(string, string) (string, error), func() float64) {
	return "", nil, nil
}
