package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// resultPath is a package that the export adds to its copy of Gamebook's.
const resultPath = widgetsPath + "/result"

var (
	fmtDot     = mark.Import("fmt", "fmt") + "."
	widgetsDot = mark.Import(widgetsPath, "widgets") + "."
	jsonDot    = mark.Import("encoding/json", "") + "."
	resultDot  = mark.Import(resultPath, "result") + "."
)

// A result is a cell's last expression.
type result struct {
	notebook.Result
	expr ast.Expr
	info *types.Info
}

// readResult judges expr, which is nil or the cell's last expression as info has it.
func (s *step) readResult(info *types.Info, expr ast.Expr) {
	if expr == nil {
		return
	}
	s.last = result{notebook.ResultOf(info, expr), expr, info}
	isStop := len(s.last.Values) == 1 && notebook.IsNiladic(s.last.Values[0]) // Such as that of a listener.
	if s.parsed.Silenced || isStop {
		s.last.Values = nil
	}
}

// gatherResult adds the display of the last expression to the facts of the statements.
func (s *step) gatherResult() {
	for _, t := range s.last.Values {
		addOwnTypes(s.entry.printed, t)
		if verbFor(t) == "" {
			s.entry.effects |= showsTypeNames
		}
	}
}

// verbFor returns the verb with which fmt prints a t as a notebook does, or "".
func verbFor(t types.Type) string {
	basic, _ := types.Unalias(t).(*types.Basic)
	named, _ := types.Unalias(t).(*types.Named)
	isTime := named != nil && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "time" &&
		slices.Contains([]string{"Duration", "Time"}, named.Obj().Name())
	switch {
	case basic != nil && basic.Info()&types.IsString != 0:
		return "%q"
	case basic != nil && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0, isTime, notebook.IsError(t):
		return "%v"
	}
	return ""
}

// result writes the last expression so that it gives what a notebook displays.
func (w *bodyWriter) result() string {
	text, values := w.editor.Node(w.Entry.LastExpression()), w.last.Values
	switch {
	case len(values) == 0:
		return w.last.discard(text)
	case w.program.display != "":
		return w.last.displayed(w.program.display, text)
	case w.last.Literal != "":
		return fmtDot + "Println(" + strconv.Quote(w.last.Literal) + ")"
	}
	// Plain values need only fmt, so that such a module has no dependency.
	last := len(values) - 1
	switch isPlain := !slices.ContainsFunc(values, func(t types.Type) bool { return verbFor(t) == "" }); {
	case slices.ContainsFunc(values[:last], notebook.IsError):
		return w.check("", w.refuse("its last expression has an error before its other results. Assign them to variables, and print those"))
	case isPlain:
		return unlessNilError(text, values, printCall)
	case notebook.IsError(values[last]):
		return resultDot + "PrintOrError(" + text + ")"
	case last > 0 || isEmptyInterface(values[0]):
		return resultDot + "Print(" + text + ")"
	}
	return widgetsDot + "Show(" + text + ")"
}

// isEmptyInterface reports whether t can hold a string, which a result quotes and Show does not.
func isEmptyInterface(t types.Type) bool { return types.AssignableTo(types.Typ[types.String], t) }

// displayed passes the values to a function, without any error that is nil.
func (r result) displayed(display, text string) string {
	if r.Literal != "" { // A string would be shown in quotes.
		return display + "(" + jsonDot + "Number(" + strconv.Quote(r.Literal) + "))"
	}
	switch first := slices.IndexFunc(r.Values, notebook.IsError); first {
	case -1:
		return display + "(" + text + ")"
	case len(r.Values) - 1:
		return unlessNilError(text, r.Values, func(arguments []string, _ []types.Type) string {
			return display + "(" + strings.Join(arguments, ", ") + ")"
		})
	}
	var names []string
	steps := "var values []any\n"
	for i, t := range r.Values {
		names = append(names, fmt.Sprint("v", i+1))
		add := "values = append(values, " + names[i] + ")\n"
		if notebook.IsError(t) {
			add = "if " + names[i] + " != nil {\n" + add + "}\n"
		}
		steps += add
	}
	return "{ " + strings.Join(names, ", ") + " := " + text + "\n" + steps + display + "(values...)\n}"
}

// discard writes the expression as a statement.
func (r result) discard(text string) string {
	expr, info := r.expr, r.info
	if r.Literal != "" {
		return "const _ = " + text
	}
	switch inner := ast.Unparen(expr).(type) {
	case *ast.CallExpr:
		if fn := info.Types[inner.Fun]; info.Types[expr].IsVoid() || !fn.IsType() && !fn.IsBuiltin() {
			return text
		}
	case *ast.UnaryExpr:
		if inner.Op == token.ARROW {
			return text
		}
	}
	if info.Types[expr].IsNil() {
		return ""
	}
	return "_ = " + text
}

// unlessNilError shows the values of an expression, but not a last one that is a nil error.
func unlessNilError(text string, values []types.Type, show func([]string, []types.Type) string) string {
	var names []string
	for i, t := range values {
		if notebook.IsError(t) {
			names = append(names, "err")
		} else {
			names = append(names, fmt.Sprint("v", i+1))
		}
	}
	all, last := strings.Join(names, ", "), len(values)-1
	switch {
	case names[last] != "err" && last == 0:
		return show([]string{text}, values)
	case names[last] != "err":
		return "{\n" + all + " := " + text + "\n" + show(names, values) + "\n}"
	case strings.Contains(text, "{"): // A literal would be taken for the block of the if.
		text = "(" + text + ")"
	}
	statement := "if " + all + " := " + text + "; err != nil {\n" + show(names, values) + "\n}"
	if last > 0 {
		statement += " else {\n" + show(names[:last], values[:last]) + "\n}"
	}
	return statement
}

func printCall(arguments []string, values []types.Type) string {
	var verbs []string
	for _, t := range values {
		verbs = append(verbs, verbFor(t))
	}
	if format := strings.Join(verbs, ", "); format != "%v" {
		return fmtDot + "Printf(" + strconv.Quote(format+"\n") + ", " + strings.Join(arguments, ", ") + ")"
	}
	return fmtDot + "Println(" + arguments[0] + ")"
}
