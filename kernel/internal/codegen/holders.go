package codegen

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// The host cannot look into a closure, a goroutine or a package's variables. So the code
// tells what those may hold: this file notes where pointers into a type are made, and
// what is handed to packages.

// pointerPrefix starts the stand-in for a key, which says that a pointer or slice of some type is held.
const pointerPrefix = "#pointer "

// A handover is a call that gives a package's function something that leads to a type of the notebook.
type handover struct {
	function string // such as "net/http.StripPrefix"
	key      string
	// mayKeep says that the package may put it in a variable of its own.
	mayKeep bool
}

// An interior is a pointer or slice into a value of one of the notebook's types.
type interior struct{ pointer, key string }

func pointerKey(t types.Type) string {
	switch t.(type) {
	case *types.Pointer, *types.Slice:
		return pointerPrefix + notebook.Identify(t)
	}
	return ""
}

// enclosing returns the keys of the types in whose memory the result of &x.f or x.f[:] lies.
func (p *printer) enclosing(expr ast.Expr) (keys []string) {
	var place ast.Expr
	switch expr := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		if expr.Op == token.AND {
			place = expr.X
		}
	case *ast.SliceExpr:
		if _, isArray := coreType(p.info.TypeOf(expr.X)).(*types.Array); isArray {
			place = expr.X
		}
	}
	for place != nil {
		switch part := ast.Unparen(place).(type) {
		case *ast.SelectorExpr:
			place = part.X
		case *ast.IndexExpr:
			place = part.X
		default:
			return keys
		}
		t := p.info.TypeOf(place)
		if t == nil {
			return keys
		}
		keys = append(keys, p.keysIn(t)...)
		switch t.Underlying().(type) {
		case *types.Pointer, *types.Slice:
			return keys
		}
	}
	return keys
}

func (p *printer) keysIn(t types.Type) []string {
	spelled, _ := p.spell(t)
	return refsOf(spelled)
}

func (p *printer) noteInterior(expr ast.Expr) {
	for _, key := range p.enclosing(expr) {
		p.unit.interiors = append(p.unit.interiors, interior{pointerKey(p.info.TypeOf(expr)), key})
	}
}

// passing matches the functions that have done with their arguments when they return.
var passing = regexp.MustCompile(`^(Must)?((Unm|M)arshal|(De|En)code|Parse|[FS]?[Pp]rint|[FS]?[Dd]ump|Equal|Diff|Compare|Sort|Read|Write|Scan|Copy|Clone|Validate)`)

// standardKeepers keep their arguments where the host does not look.
var standardKeepers = []string{"runtime.SetFinalizer", "runtime.AddCleanup", "net/rpc.Register", "net/rpc.RegisterName", "database/sql.Register"}

// noteHandovers leaves out methods, since the host finds what their receivers hold.
func (p *printer) noteHandovers(call *ast.CallExpr) {
	fn, ok := p.info.Uses[functionName(call.Fun)].(*types.Func)
	if !ok || fn.Pkg() == nil || gotext.IsOwn(fn) || fn.Signature().Recv() != nil || strings.HasPrefix(fn.Pkg().Path(), build.Module) {
		return
	}
	mayKeep := slices.Contains(standardKeepers, fn.FullName()) || !p.IsStandard(fn.Pkg().Path()) && !passing.MatchString(fn.Name())
	for _, argument := range call.Args {
		keys := p.enclosing(argument)
		switch t := p.info.TypeOf(argument); t.Underlying().(type) {
		case *types.Pointer, *types.Slice, *types.Map, *types.Struct, *types.Interface:
			keys = append(keys, p.keysIn(t)...)
		case *types.Signature:
			keys = append(keys, p.capturedBy(argument)...)
		}
		for _, key := range keys {
			p.unit.handovers = append(p.unit.handovers, handover{fn.FullName(), key, mayKeep})
		}
	}
}

// capturedBy returns the keys of the types that a closure or a method value works with.
func (p *printer) capturedBy(function ast.Expr) (keys []string) {
	for n := range ast.Preorder(function) {
		if id, ok := n.(*ast.Ident); ok {
			if v, isVar := p.info.Uses[id].(*types.Var); isVar {
				keys = append(keys, p.keysIn(v.Type())...)
			}
		}
	}
	return keys
}
