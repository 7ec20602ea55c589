package notebook

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// What follows is for running a cell again in its place in a file, whatever has run since.

// Keys lists, oldest first, what the user has declared, also if it is set aside.
func (n *Notebook) Keys() []string {
	var keys []string
	for _, d := range n.where(func(_ string, d *Decl) bool { return !d.Link }) {
		keys = append(keys, d.Key())
	}
	return keys
}

// Forgetting returns the notebook without those of these keys that it has.
func (n *Notebook) Forgetting(keys []string) *Notebook {
	next := n.clone()
	for _, key := range keys {
		if d := n.decls.Get(key); d != nil {
			next.remove(key)
			next.stale = append(next.stale, key, d.Receiver)
		}
	}
	return next
}

// ForCell returns the notebook with the imports of above, which is that of the cells
// above one. That cell no longer owns its methods, so running it again drops none.
func (n *Notebook) ForCell(cellID string, above *Notebook) *Notebook {
	next := n.clone()
	next.imports = above.imports
	for _, d := range n.decls.All() {
		if d.Kind == Method && d.CellID == cellID {
			next.put(d.with(func(d *Decl) { d.CellID = "" }))
		}
	}
	return next
}

// Hiders lists the keys that would hide a package or a predeclared name from the cell.
func (u *Update) Hiders() []string {
	var keys []string
	scope := newLexicalScope(u.Entry.Source.File)
	for id := range scope.declaredBy {
		if scope.binding(id) != free {
			continue
		}
		if _, isPackage := mark.ImportPath(id.Name); isPackage {
			keys = append(keys, mark.Clean(id.Name))
		} else if types.Universe.Lookup(id.Name) != nil {
			keys = append(keys, internalName(id.Name))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Text is the declaration without its comments and layout.
func (d *Decl) Text() string {
	parts := []string{d.Kind.String()}
	if d.Kind == Const { // Its place in its group is the value of iota.
		parts = append(parts, strconv.Itoa(len(d.Node.(*ast.GenDecl).Specs)))
	}
	for _, part := range d.parts() {
		parts = append(parts, gotext.Compact(d.Source.Slice(part)))
	}
	return strings.Join(parts, " ")
}

// MentionsIn is Mentions for one part of the cell.
func (u *Update) MentionsIn(part ast.Node) []string {
	return newLexicalScope(u.Entry.Source.File).mentions(part, nil)
}
