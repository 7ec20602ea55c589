package notebook

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// Most cells of a gonb notebook have a main. Were each an ordinary function, it would be
// checked again, and set aside with a notice, long after its cell. So main is only
// remembered, and becomes an ordinary function once other code names it.

func (d *Decl) isMain() bool { return d.Kind == Func && d.Name == "main" }

// placeMain comes before the cell's declarations go into the draft.
func (d *draft) placeMain() {
	namesMain := func(other *Decl) bool {
		return !other.isMain() && slices.Contains(slices.Concat(other.header, other.body), "main")
	}
	isNamed := slices.ContainsFunc(d.declared, namesMain) || slices.ContainsFunc(d.before.usersOf("main"), namesMain) ||
		slices.Contains(newLexicalScope(d.resolved.File).mentions(entryOf(d.resolved.File), nil), "main")
	if i := slices.IndexFunc(d.declared, (*Decl).isMain); i >= 0 {
		d.declared[i].Once = !isNamed
		d.next.lastMain = d.declared[i]
		d.next.noteLocals(d.declared[i])
	} else if last := d.before.lastMain; isNamed && last != nil && last.Once && d.before.decls.Get("main") == nil {
		d.next.lastMain = last.with(func(main *Decl) { main.Once = false })
		d.next.put(d.next.lastMain)
		d.next.stale = append(d.next.stale, "main")
	}
}

// callsMain reports whether the cell's statements call its main, which then needs no other call.
func (u *Update) callsMain() bool {
	if u.IsProgram || u.Entry.ByDependency {
		return false
	}
	var used []string
	for n := range ast.Preorder(u.Entry.Func) {
		if id, ok := n.(*ast.Ident); ok {
			if fn, ok := u.Entry.Info.Uses[id].(*types.Func); ok && gotext.IsOwn(fn) && gotext.IsTopLevel(fn) {
				used = append(used, fn.Name())
			}
		}
	}
	// Reach takes any word for a name, so the type checker must have seen main in use too.
	return slices.Contains(used, "main") || usesMain(u.Checked.Info) && slices.Contains(u.Next.Reach(used), "main")
}

func usesMain(info *types.Info) bool {
	for id, obj := range info.Uses {
		if id.Name == "main" && gotext.IsOwn(obj) && gotext.IsTopLevel(obj) {
			return true
		}
	}
	return false
}

// noteLocals remembers where main declares its names, for localHint.
func (n *Notebook) noteLocals(main *Decl) {
	n.locals = n.locals.Clone()
	note := func(ids ...*ast.Ident) {
		for _, id := range ids {
			n.locals.Set(id.Name, main.Source.Position(id.Pos()))
		}
	}
	body := main.Node.(*ast.FuncDecl).Body
	if body == nil {
		return
	}
	for _, stmt := range body.List {
		ast.Inspect(stmt, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.AssignStmt:
				for _, left := range node.Lhs {
					if id, ok := left.(*ast.Ident); ok && node.Tok == token.DEFINE {
						note(id)
					}
				}
			case *ast.ValueSpec:
				note(node.Names...)
			case *ast.TypeSpec:
				note(node.Name)
			case *ast.DeclStmt, *ast.GenDecl, *ast.LabeledStmt:
				return true
			}
			return false
		})
	}
}

// localHint explains an undefined name that a main has declared.
func (n *Notebook) localHint(message string) string {
	name, isUndefined := strings.CutPrefix(message, "undefined: ")
	name, _, _ = strings.Cut(name, " ")
	at, wasLocal := n.locals.Lookup(name)
	if !isUndefined || !wasLocal {
		return ""
	}
	return fmt.Sprintf("\n\t%s at %s:%d is local to that cell's %%%% or func main. To keep it, declare it outside, or take that wrapping away, and run the cell again",
		name, at.Filename, at.Line)
}
