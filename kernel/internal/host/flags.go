package host

import (
	"flag"
	"os"
	"slices"
)

// A process defines and parses its flags once, but a notebook does both again
// with each run of a cell.

func (r cellRuntime) ForgetFlag(name string) string {
	if flag.Lookup(name) != nil {
		rebuildFlags(name)
	}
	return name
}

// rebuildFlags makes the command line unparsed, and leaves one flag out of it.
func rebuildFlags(without string) {
	old := *flag.CommandLine
	*flag.CommandLine = flag.FlagSet{Usage: old.Usage}
	flag.CommandLine.Init(old.Name(), flag.PanicOnError)
	flag.CommandLine.SetOutput(old.Output())
	old.VisitAll(func(f *flag.Flag) {
		if f.Name != without {
			flag.Var(f.Value, f.Name, f.Usage)
			flag.Lookup(f.Name).DefValue = f.DefValue
		}
	})
}

func (r cellRuntime) ParseFlags() {
	flag.VisitAll(func(f *flag.Flag) {
		// A flag of the user's own type may collect its values, so it is left alone.
		if _, isPlain := f.Value.(flag.Getter); isPlain && slices.Contains(r.parsedFlags, f.Name) {
			_ = f.Value.Set(f.DefValue) // A default is valid.
		}
	})
	rebuildFlags("")
	defer func() {
		r.parsedFlags = nil
		flag.Visit(func(f *flag.Flag) { r.parsedFlags = append(r.parsedFlags, f.Name) })
	}()
	_ = flag.CommandLine.Parse(os.Args[1:]) // It panics on an error.
}
