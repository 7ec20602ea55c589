package notebook

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// maxErrors is how many errors of one cell are shown, as with go build.
const maxErrors = 10

// Checked is the type checker's view of part of a notebook.
type Checked struct {
	Package *types.Package
	Info    *types.Info
	// Decls were checked whole. Others are there only as far as these need them.
	Decls []*Decl
}

type checkRequest struct {
	full     []*Decl
	isNew    func(*Decl) bool // nil if none is; an error in any other sets it aside
	noBodies bool
	packages Packages

	extra     []ast.Decl // of the new cell
	mentioned []string   // by extra
	allowed   func(types.Error) bool
}

// check checks declarations of n, in which it sets aside the older ones that
// fail. It returns the errors of the others.
func (n *Notebook) check(req checkRequest) (*Checked, cell.Errors) {
	for {
		full := slices.DeleteFunc(slices.Clone(req.full), func(d *Decl) bool {
			held := n.decls.Get(d.Key())
			return held != nil && held.setAside != ""
		})
		checked, errs := n.checkOnce(full, req)
		var remaining cell.Errors
		again := false
		for _, e := range errs {
			d := blame(full, e.Pos)
			report := cell.Error{Pos: n.fset.Position(e.Pos), Msg: mark.Clean(e.Msg)}
			if d == nil || req.isNew != nil && req.isNew(d) || n.decls.Get(d.Key()) == nil {
				report.Msg += n.hint(e.Msg)
				remaining = append(remaining, report)
			} else if n.decls.Get(d.Key()).setAside == "" {
				n.put(d.with(func(d *Decl) { d.setAside = report.Error() }))
				again = true
			}
		}
		if !again {
			slices.SortStableFunc(remaining, func(a, b cell.Error) int { return cmp.Compare(a.Pos.Line, b.Pos.Line) })
			return checked, remaining[:min(len(remaining), maxErrors)]
		}
	}
}

func blame(decls []*Decl, pos token.Pos) *Decl {
	// The constants of a group share expressions, so a name decides first.
	i := slices.IndexFunc(decls, func(d *Decl) bool { return d.Ident.Pos() == pos })
	if i < 0 {
		i = slices.IndexFunc(decls, func(d *Decl) bool { return d.covers(pos) })
	}
	if i < 0 {
		return nil
	}
	return decls[i]
}

// hint explains an error that follows from a declaration being set aside.
func (n *Notebook) hint(message string) string {
	for _, d := range n.setAsideDecls() {
		if message == "undefined: "+d.Key() || d.Kind == Method && strings.Contains(message, d.Receiver) && strings.Contains(message, "method "+d.Name) {
			return fmt.Sprintf("\n\t%s is set aside: %s", d.Title(), d.setAside)
		}
	}
	if message == "undefined: _ctx" {
		return "\n\tlgo's _ctx is widgets.Context() here: it is done when the cell is interrupted"
	}
	return n.localHint(message)
}

func (n *Notebook) checkOnce(full []*Decl, req checkRequest) (*Checked, []types.Error) {
	file := &ast.File{Name: ast.NewIdent("main")}
	names := slices.Clone(req.mentioned)
	for _, d := range n.neededBy(full, req.mentioned) {
		file.Decls = append(file.Decls, withoutBody(d.Node))
		names = append(names, d.header...)
	}
	for _, d := range full {
		if req.noBodies {
			file.Decls = append(file.Decls, withoutBody(d.Node))
		} else {
			file.Decls = append(file.Decls, d.Node)
		}
		names = append(append(names, d.header...), d.body...)
	}
	file.Decls = append(append(file.Decls, req.extra...), importDecls(names)...)

	var errs []types.Error
	config := types.Config{
		Importer: req.packages,
		Sizes:    types.SizesFor("gc", runtime.GOARCH),
		Error: func(err error) {
			var e types.Error
			switch {
			case !errors.As(err, &e) || e.Soft && !e.Pos.IsValid(): // An import that only a left-out body uses.
			case strings.HasPrefix(e.Msg, "\t") && len(errs) > 0:
				errs[len(errs)-1].Msg += "\n\t" + n.fset.Position(e.Pos).String() + ": " + e.Msg[1:]
			case req.allowed == nil || !req.allowed(e):
				errs = append(errs, e)
			}
		},
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
	}
	pkg, _ := config.Check("main", n.fset, []*ast.File{file}, info) // Errors went to config.Error.
	return &Checked{pkg, info, full}, append(errs, misplacedMethods(full, info)...)
}

// misplacedMethods finds methods whose receiver has become an alias, which
// would move them to another type unseen.
func misplacedMethods(decls []*Decl, info *types.Info) []types.Error {
	var errs []types.Error
	for _, d := range decls {
		if fn, ok := info.Defs[d.Ident].(*types.Func); ok && d.Kind == Method && fn.Signature().Recv() != nil {
			if named := ReceiverType(fn); named != nil && gotext.IsOwn(named.Obj()) && named.Obj().Name() != d.Receiver {
				errs = append(errs, types.Error{Pos: d.Ident.Pos(), Msg: d.Receiver + " is now another name for " + named.Obj().Name()})
			}
		}
	}
	return errs
}

// ReceiverType returns the type that a method belongs to, or nil.
func ReceiverType(method *types.Func) *types.Named {
	receiver := method.Signature().Recv()
	if receiver == nil {
		return nil
	}
	t := types.Unalias(receiver.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	named, _ := t.(*types.Named)
	return named
}

func withoutBody(decl ast.Decl) ast.Decl {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok || fn.Body == nil {
		return decl
	}
	bare := *fn
	forever := &ast.ForStmt{For: fn.Body.Lbrace, Body: &ast.BlockStmt{Lbrace: fn.Body.Lbrace, Rbrace: fn.Body.Rbrace}}
	bare.Body = &ast.BlockStmt{Lbrace: fn.Body.Lbrace, List: []ast.Stmt{forever}, Rbrace: fn.Body.Rbrace}
	return &bare
}

// importDecls imports the packages among names.
func importDecls(names []string) []ast.Decl {
	var decls []ast.Decl
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if path, ok := mark.ImportPath(name); ok {
			spec := &ast.ImportSpec{Name: ast.NewIdent(name), Path: &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(path)}}
			decls = append(decls, &ast.GenDecl{Tok: token.IMPORT, Specs: []ast.Spec{spec}})
		}
	}
	return decls
}
