package export

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

type set = map[string]bool

// facts are what a piece of code may do. They may say too much, which costs a refusal.
type facts struct {
	refs    []*ast.Ident // of the notebook's names
	touched []*ast.Ident // variables that it may change, or hand to code that does
	read    []*ast.Ident // variables that it uses, as the compiler counts uses
	kept    []*ast.Ident // names in code that may run after the cell has ended

	selected set // names of methods that it calls
	asserted set // names of methods that it tests a value for
	// Types of the notebook whose values it puts in an interface: for a moment,
	// as fmt does, or for longer.
	printed, stored set
	embedded        set

	effects
}

type effects uint

const (
	startsWork     effects = 1 << iota // that goes on by itself
	showsTypeNames                     // as %T does
	reflects                           // and so may find any exported method
	exitsWell                          // os.Exit(0)
	definesFlags
)

const (
	scenePath   = build.Module + "/scene"
	widgetsPath = build.Module + "/widgets"
)

var (
	// brief packages are done with their arguments when a call returns.
	brief = []string{"fmt", "log", "testing", "sort", "slices", "strings", "bytes", "encoding/json", "encoding/xml", "encoding/gob"}
	// lasting standard packages may call their arguments at any later time.
	lasting    = []string{"time", "context", "sync", "runtime", "flag", "expvar", "log/slog", "net/http", "net/http/httptest", "net/rpc", "database/sql", "image"}
	reflective = []string{"reflect", "text/template", "html/template", "net/rpc"}

	typeVerb     = regexp.MustCompile(`%[-+# \d.\[\]*]*T|%[-+ 0]*#[-+ \d.\[\]*]*v`)
	flagDefiners = regexp.MustCompile(`^(Bool|Duration|Float64|Int|Int64|String|Uint|Uint64|Text|)(Var|Func|)$`)
)

func isStandard(path string) bool { return !strings.Contains(strings.Split(path, "/")[0], ".") }

func isOurs(path string) bool { return strings.HasPrefix(path, build.Module+"/") }

type gatherer struct {
	*facts
	info      *types.Info
	variables map[types.Object]*symbol
	types     typeutil.Map // of all expressions
}

func gather(info *types.Info, variables map[types.Object]*symbol, roots ...ast.Node) *facts {
	g := &gatherer{facts: &facts{selected: set{}, asserted: set{}, printed: set{}, stored: set{}, embedded: set{}}, info: info, variables: variables}
	for _, root := range roots {
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			g.visit(n, stack)
			return true
		})
	}
	// Rather than follow each assignment, return and literal, assume that a value
	// goes into any interface nearby that can take it.
	all := g.types.Keys()
	for _, holder := range interfacesIn(all...) {
		for _, t := range all {
			if types.Implements(t, holder) {
				addOwnTypes(g.stored, t)
			}
		}
	}
	return g.facts
}

func (g *gatherer) visit(n ast.Node, stack []ast.Node) {
	if expr, ok := n.(ast.Expr); ok {
		switch t := g.info.TypeOf(expr); t.(type) {
		case nil, *types.Basic, *types.Signature:
		case *types.Tuple:
			for _, value := range notebook.ValuesOf(t) {
				g.types.Set(value, true)
			}
		default:
			g.types.Set(t, true)
		}
	}
	switch n := n.(type) {
	case *ast.Ident:
		g.ident(n, stack)
	case *ast.CallExpr:
		g.call(n)
	case *ast.GoStmt:
		g.effects |= startsWork
	case *ast.BasicLit:
		if n.Kind == token.STRING && typeVerb.MatchString(n.Value) {
			g.effects |= showsTypeNames
		}
	case *ast.TypeAssertExpr:
		g.assert(n.Type)
	case *ast.CaseClause:
		for _, expr := range n.List {
			g.assert(expr)
		}
	}
}

func (g *gatherer) assert(expr ast.Expr) {
	if recorded := g.info.Types[expr]; recorded.IsType() {
		if wanted, ok := recorded.Type.Underlying().(*types.Interface); ok {
			for method := range wanted.Methods() {
				g.asserted[method.Name()] = true
			}
		}
	}
}

func (g *gatherer) ident(id *ast.Ident, stack []ast.Node) {
	obj := g.info.Uses[id]
	if obj == nil {
		return
	}
	if field, ok := g.info.Defs[id].(*types.Var); ok && field.Embedded() && gotext.IsOwn(obj) {
		g.embedded[id.Name] = true
	}
	if instance, ok := g.info.Instances[id]; ok && gotext.IsOwn(obj) {
		for argument := range instance.TypeArgs.Types() {
			addOwnTypes(g.stored, argument)
		}
	}
	fn, isFunc := obj.(*types.Func)
	isKept := g.isKept(stack) || isFunc && !g.isUsedAtOnce(id, stack)
	if isFunc && fn.Signature().Recv() != nil {
		g.selected[id.Name] = true
		if isKept {
			addOwnTypes(g.stored, fn.Signature().Recv().Type())
		}
		return
	}
	if g.variables[obj] == nil && (!gotext.IsOwn(obj) || !gotext.IsTopLevel(obj)) {
		return
	}
	g.refs = append(g.refs, id)
	if isKept {
		g.kept = append(g.kept, id)
	}
	if _, isVar := obj.(*types.Var); isVar && len(stack) > 0 {
		if !isAssigned(id, stack[len(stack)-1]) {
			g.read = append(g.read, id)
		}
		if !g.onlyReads(id, stack) {
			g.touched = append(g.touched, id)
		}
	}
}

// isKept reports whether stack leads into a go statement, or a function literal that may be stored.
func (g *gatherer) isKept(stack []ast.Node) bool {
	for i, n := range stack {
		switch n := n.(type) {
		case *ast.GoStmt:
			return true
		case *ast.FuncLit:
			if !g.isUsedAtOnce(n, stack[:i]) {
				return true
			}
		}
	}
	return false
}

// isUsedAtOnce reports whether a function is called, or passed to a brief package.
func (g *gatherer) isUsedAtOnce(fn ast.Expr, stack []ast.Node) bool {
	for _, n := range slices.Backward(stack) {
		switch n := n.(type) {
		case *ast.SelectorExpr, *ast.ParenExpr, *ast.IndexExpr, *ast.IndexListExpr:
			fn = n.(ast.Expr)
		case *ast.CallExpr:
			return n.Fun == fn || g.isBrief(n)
		default:
			return false
		}
	}
	return false
}

// callee names the function or method of a package that call calls.
func callee(info *types.Info, call *ast.CallExpr) (path, name string) {
	if fn, ok := typeutil.Callee(info, call).(*types.Func); ok && fn.Pkg() != nil && !gotext.IsOwn(fn) {
		return fn.Pkg().Path(), fn.Name()
	}
	return "", ""
}

func (g *gatherer) isBrief(call *ast.CallExpr) bool {
	path, name := callee(g.info, call)
	return slices.Contains(brief, path) && name != "Errorf" && !strings.HasPrefix(name, "New") && !strings.HasPrefix(name, "Set") ||
		path == "testing" || path == widgetsPath && name == "Show"
}

func (g *gatherer) call(call *ast.CallExpr) {
	path, name := callee(g.info, call)
	isUnknown := path != "" && !isStandard(path) && !isOurs(path)
	switch {
	case path == "os" && name == "Exit":
		if status := g.info.Types[call.Args[0]].Value; status == nil || constant.Sign(status) == 0 {
			g.effects |= exitsWell
		}
	case path == "flag" && flagDefiners.MatchString(name) && gotext.IsTopLevel(typeutil.Callee(g.info, call)):
		g.effects |= definesFlags
	case isUnknown || slices.Contains(reflective, path):
		g.effects |= reflects | showsTypeNames
	case strings.HasPrefix(path, widgetsPath) || path == "encoding/xml" || path == "encoding/gob":
		g.effects |= showsTypeNames
	}
	fn := g.info.TypeOf(call.Fun)
	if fn == nil {
		return
	}
	signature, ok := fn.Underlying().(*types.Signature)
	if !ok {
		return
	}
	var arguments []types.Type
	for _, argument := range call.Args {
		arguments = append(arguments, notebook.ValuesOf(g.info.TypeOf(argument))...)
	}
	into := g.stored
	if g.isBrief(call) {
		into = g.printed
	}
	isLasting := isUnknown || slices.Contains(lasting, path) || strings.HasPrefix(path, widgetsPath) && !g.isBrief(call)
	for i, argument := range arguments {
		parameter := parameterAt(signature, i)
		if parameter == nil {
			continue
		}
		if types.IsInterface(parameter) {
			addOwnTypes(into, argument)
		}
		if isLasting && holdsCode(parameter) && (holdsCode(argument) || len(addOwnTypes(set{}, argument)) > 0) {
			g.effects |= startsWork
		}
	}
}

func parameterAt(signature *types.Signature, i int) types.Type {
	last := signature.Params().Len() - 1
	if signature.Variadic() && i >= last {
		if list, ok := signature.Params().At(last).Type().(*types.Slice); ok {
			return list.Elem()
		}
	}
	if i > last {
		return nil
	}
	return signature.Params().At(i).Type()
}

// isAssigned reports whether parent gives expr a value without reading it.
func isAssigned(expr ast.Expr, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) && slices.Contains(parent.Lhs, expr)
	case *ast.RangeStmt:
		return parent.Key == expr || parent.Value == expr
	}
	return false
}

// onlyReads reports whether this use of a variable can never lead to a change in it.
func (g *gatherer) onlyReads(expr ast.Expr, stack []ast.Node) bool {
	for _, parent := range slices.Backward(stack) {
		switch parent := parent.(type) {
		case *ast.ParenExpr, *ast.StarExpr:
			expr = parent.(ast.Expr)
			continue
		case *ast.IndexExpr:
			if parent.X == expr {
				expr = parent
				continue
			}
		case *ast.SelectorExpr:
			method, isMethod := g.info.Uses[parent.Sel].(*types.Func)
			if isMethod {
				return isFlat(method.Signature().Recv().Type()) || method.Pkg() != nil && method.Pkg().Path() == "regexp"
			}
			expr = parent
			continue
		case *ast.AssignStmt:
			if slices.Contains(parent.Lhs, expr) {
				return false
			}
		case *ast.IncDecStmt, *ast.SliceExpr:
			return false
		case *ast.UnaryExpr:
			return parent.Op != token.AND && parent.Op != token.ARROW
		case *ast.BinaryExpr:
			return true
		case *ast.RangeStmt:
			return parent.X == expr && hasFlatElements(g.info.TypeOf(expr))
		case *ast.CallExpr:
			path, name := callee(g.info, parent)
			builtin, _ := typeutil.Callee(g.info, parent).(*types.Builtin)
			if builtin != nil && builtin.Name() == "len" || path == "testing" || path == "errors" && name == "Is" ||
				path == "fmt" && (strings.HasPrefix(name, "Print") || strings.HasPrefix(name, "Sprint")) {
				return true
			}
		}
		break
	}
	return isFlat(g.info.TypeOf(expr))
}
