package export

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// resultPath is a package that the export adds to its copy of Gamebook's.
const resultPath = widgetsPath + "/result"

var (
	fmtDot     = mark.Import("fmt", "fmt") + "."
	widgetsDot = mark.Import(widgetsPath, "widgets") + "."
	resultDot  = mark.Import(resultPath, "result") + "."
)

// shown returns the types of the values that the cell's last expression displays.
func (s *step) shown() []types.Type {
	expr := s.Entry.LastExpression()
	if expr == nil || s.parsed.Silenced || s.Entry.Info.Types[expr].IsVoid() {
		return nil
	}
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok {
		if path, name := callee(s.Entry.Info, call); path == "fmt" && (strings.HasPrefix(name, "Print") || strings.HasPrefix(name, "Fprint")) {
			return nil
		}
	}
	values := valuesOf(s.Entry.Info.TypeOf(expr))
	if len(values) == 1 && isNiladic(values[0]) {
		return nil // Such as the stop function of a listener.
	}
	return values
}

// gatherResult adds the display of the last expression to the facts of the statements.
func (s *step) gatherResult() {
	for _, t := range s.shown() {
		if addOwnTypes(s.entry.printed, t); verbFor(t) == "" {
			s.entry.effects |= showsTypeNames
		}
	}
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// verbFor returns the verb with which fmt prints a t as a notebook does, or "".
func verbFor(t types.Type) string {
	basic, _ := types.Unalias(t).(*types.Basic)
	switch name := t.String(); {
	case basic != nil && basic.Info()&types.IsString != 0:
		return "%q"
	case basic != nil && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0, name == "time.Duration", name == "time.Time", isError(t):
		return "%v"
	}
	return ""
}

// result writes the last expression so that it prints what a notebook displays.
// Plain values need only fmt, so that such a module has no dependency.
func (w *bodyWriter) result(expr ast.Expr) string {
	text, values := w.editor.Node(expr), w.shown()
	if value := w.Entry.Info.Types[expr].Value; value != nil && !fitsItsType(value, w.Entry.Info.TypeOf(expr)) {
		if len(values) == 0 {
			return "const _ = " + text
		} else if value.Kind() == constant.Int {
			return fmtDot + "Println(" + strconv.Quote(value.ExactString()) + ")"
		}
		return fmtDot + "Println(" + strconv.Quote(value.String()) + ")"
	}
	if len(values) == 0 {
		return w.discard(expr)
	}
	last := len(values) - 1
	switch isPlain := !slices.ContainsFunc(values, func(t types.Type) bool { return verbFor(t) == "" }); {
	case slices.ContainsFunc(values[:last], isError):
		return w.check("", w.refuse("its last expression has an error before its other results. Assign them to variables, and print those"))
	case isPlain:
		return printPlainly(text, values)
	case isError(values[last]):
		return resultDot + "PrintOrError(" + text + ")"
	case last > 0 || isEmptyInterface(values[0]):
		return resultDot + "Print(" + text + ")"
	}
	return widgetsDot + "Show(" + text + ")"
}

// isEmptyInterface reports whether t can hold a string, which a result quotes and Show does not.
func isEmptyInterface(t types.Type) bool { return types.AssignableTo(types.Typ[types.String], t) }

func fitsItsType(value constant.Value, t types.Type) bool {
	if basic, ok := t.(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 || value.Kind() < constant.Int {
		return true
	}
	_, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "any("+gotext.Constant(value, t)+")")
	return err == nil
}

// discard writes an expression as a statement.
func (w *bodyWriter) discard(expr ast.Expr) string {
	text, info := w.editor.Node(expr), w.Entry.Info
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

func printPlainly(text string, values []types.Type) string {
	var names []string
	for i, t := range values {
		if isError(t) {
			names = append(names, "err")
		} else {
			names = append(names, fmt.Sprint("v", i+1))
		}
	}
	all, last := strings.Join(names, ", "), len(values)-1
	switch {
	case names[last] != "err" && last == 0:
		return printCall([]string{text}, values)
	case names[last] != "err":
		return "{\n" + all + " := " + text + "\n" + printCall(names, values) + "\n}"
	case strings.Contains(text, "{"): // A literal would be taken for the block of the if.
		text = "(" + text + ")"
	}
	statement := "if " + all + " := " + text + "; err != nil {\n" + printCall(names, values) + "\n}"
	if last > 0 {
		statement += " else {\n" + printCall(names[:last], values[:last]) + "\n}"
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
