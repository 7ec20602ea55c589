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
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

// Test is a test function with its name.
type Test struct {
	Name string
	Func func(*testing.T)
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

// Run prints what go test -v prints, and fails the cell unless a test ran and
// all passed. pattern is that of -run.
func Run(pattern string, tests ...Test) {
	if len(tests) == 0 {
		cellrt.Host.Fail("TestError", "there is no test to run: declare one, such as func TestBounce(t *testing.T)")
		return
	}
	defer useFlags(flags())()
	if err := flag.CommandLine.Parse([]string{"-test.v=true", "-test.run=" + pattern}); err != nil {
		panic(err)
	}
	var ran, failed atomic.Int32
	var guarded []testing.InternalTest
	for _, test := range tests {
		guarded = append(guarded, testing.InternalTest{Name: test.Name, F: func(t *testing.T) {
			ran.Add(1)
			t.Cleanup(func() { // Only now have parallel subtests ended.
				if t.Failed() {
					failed.Add(1)
				}
			})
			Guard(test.Func)(t)
		}})
	}
	status := testing.MainStart(dependencies{}, guarded, nil, nil, nil).Run()
	switch {
	case ran.Load() == 0:
		cellrt.Host.Fail("TestError", fmt.Sprintf("no test matches %q", pattern))
	case status != 0:
		cellrt.Host.Fail("TestError", fmt.Sprintf("%d of %d tests failed", failed.Load(), ran.Load()))
	}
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
