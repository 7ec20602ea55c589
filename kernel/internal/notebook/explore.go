package notebook

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// Exploration is what the type checker makes of a cell that may not compile.
// Its Package has every name of the notebook.
type Exploration struct {
	*Checked
	Source *gotext.Source
	// Roots are the cell's declarations and statements, as they were checked.
	Roots []ast.Node
	// Imports maps the names of the packages that were imported to their paths.
	Imports map[string]string
	Dots    []string

	fset *token.FileSet
}

// Explore checks a cell for the sake of an editor. It is safe to call while
// other methods of n run.
func (n *Notebook) Explore(c *cell.Cell, packages Packages) (*Exploration, error) {
	source, err := gotext.Parse(n.fset, c.Source)
	if err != nil {
		return nil, err
	}
	a := application{before: n, source: source, packages: packages}
	names, err := newResolver(source, packages, n)
	if err != nil {
		return nil, err
	}
	for {
		resolved, err := names.resolve(n.fset)
		if err != nil {
			return nil, err
		}
		d, err := a.draft(resolved, nil)
		if err != nil {
			return nil, err
		}
		entry, _ := d.checkEntry()
		if names.settle(resolved, entry.lookup) {
			continue
		}
		d.declareValid(entry)

		statements := *entry.Func
		body, carried := nestRedeclarations(entry.Func.Body)
		statements.Body = body
		all := n.imports.plus(names.own)
		e := &Exploration{Source: resolved, Roots: []ast.Node{&statements}, Imports: all.named, Dots: all.dots, fset: n.fset}
		for _, decl := range d.declared {
			e.Roots = append(e.Roots, decl.parts()...)
		}
		mentioned := append(newLexicalScope(resolved.File).mentions(entry.Func, nil), d.next.allKeys()...)
		e.Checked, _ = d.next.checkOnce(d.declared, checkRequest{packages: packages, extra: []ast.Decl{&statements}, mentioned: mentioned})
		uncarry(e.Info, carried)
		return e, nil
	}
}

// declareValid lets the cell's functions see those of its variables that have a type.
func (d *draft) declareValid(entry *Entry) {
	entry.names = slices.DeleteFunc(entry.names, func(w written) bool {
		obj := entry.Info.Defs[w.ident]
		if obj == nil || obj.Type() == types.Typ[types.Invalid] {
			return true
		}
		_, hasName := Spell(obj.Type())
		return !hasName
	})
	clear(entry.byName)
	for _, w := range entry.names {
		entry.byName[w.ident.Name] = append(entry.byName[w.ident.Name], w)
	}
	_, _ = d.declareVariables(entry) // Those before a failure are declared.
}

// Position is where an object of the exploration, or of a package, is declared.
func (e *Exploration) Position(pos token.Pos) token.Position { return e.fset.Position(pos) }
