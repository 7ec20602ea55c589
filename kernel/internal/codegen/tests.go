package codegen

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// tests writes the call that runs the tests and benchmarks that the cell
// declares. If it declares none, that is all tests, and benchmarks if asked.
func (w *entryWriter) tests() error {
	from, flags := w.Declared, w.Test.Flags
	if w.Test.All || len(named("Test", from))+len(named("Benchmark", from)) == 0 {
		from = w.Next.Decls()
	} else if !w.Test.Benchmarks {
		flags = append([]string{"-test.bench=."}, flags...)
	}
	suite := fmt.Sprintf("Flags: %#v", flags)
	for _, prefix := range []string{"Test", "Benchmark"} {
		suite += fmt.Sprintf(", %ss: []%s%[1]s{", prefix, celltest)
		for _, d := range named(prefix, from) {
			if w.next.units.Get(d.Key()).signature != "func(*testing."+prefix[:1]+",) ()" {
				return cell.Errorf(d.Position(), "wrong signature for %s, must be: func %[1]s(%s *testing.%s)", d.Title(), strings.ToLower(prefix[:1]), prefix[:1])
			}
			suite += fmt.Sprintf("{Name: %q, F: %s},", d.Title(), ref(d.Key()))
		}
		suite += "}"
	}
	w.release()
	w.line(token.NoPos, celltest+"Suite{"+suite+"}.Run()")
	return nil
}

// named returns the functions that go test would take for their prefix.
func named(prefix string, decls []*notebook.Decl) []*notebook.Decl {
	return slices.DeleteFunc(slices.Clone(decls), func(d *notebook.Decl) bool {
		rest, ok := strings.CutPrefix(d.Name, prefix)
		startsLower := token.IsIdentifier(rest) && rest[0] != '_' && !token.IsExported(rest) || token.IsKeyword(rest)
		return !ok || d.Kind != notebook.Func || d.Name == "TestMain" || startsLower
	})
}
