package notebook

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// Packages gives a notebook the packages that it imports.
type Packages interface {
	// Import builds a package if need be.
	types.Importer
	// Prepare builds several packages at once, which is quicker. A failure
	// shows when the package is imported.
	Prepare(paths []string)
	// Known returns the package that imports itself under name, or "".
	Known(name string) (path string)
	// IsBundled reports whether a package is Go's or Gamebook's.
	IsBundled(path string) bool
}

// imports are the packages that a cell or a notebook has named.
type imports struct {
	named map[string]string // name to path
	dots  []string
}

func (older imports) plus(newer imports) imports {
	sum := imports{named: map[string]string{}}
	maps.Copy(sum.named, older.named)
	maps.Copy(sum.named, newer.named)
	sum.dots = slices.Clone(newer.dots)
	for _, path := range older.dots {
		if !slices.Contains(sum.dots, path) {
			sum.dots = append(sum.dots, path)
		}
	}
	return sum
}

// place is a position that survives the rewriting of a cell's text.
type place struct{ line, column int }

func placeOf(source *gotext.Source, n ast.Node) place {
	at := source.Position(n.Pos())
	return place{at.Line, at.Column}
}

// A resolver rewrites a cell so that no later cell can change what its names
// mean: packages get names that nothing hides, and notebook names that hide a
// predeclared one, such as max, get out of its way.
type resolver struct {
	source   *gotext.Source
	scope    lexicalScope
	packages Packages
	earlier  *Notebook // nil for a cell that stands alone
	own      imports
	paths    []string        // all that the cell imports, blank ones too
	vars     map[string]bool // that the cell declares

	// A selector whose left side is both a notebook name and a package's means
	// the former, until the type checker shows that it has no such member.
	ambiguous map[place]string
	isPackage map[place]bool
}

func newResolver(source *gotext.Source, packages Packages, earlier *Notebook) (*resolver, error) {
	r := &resolver{
		source: source, scope: newLexicalScope(source.File), packages: packages, earlier: earlier,
		own: imports{named: map[string]string{}}, vars: map[string]bool{}, isPackage: map[place]bool{},
	}
	for _, stmt := range entryOf(source.File).Body.List {
		for _, id := range DeclaredBy(stmt) {
			r.vars[id.Name] = true
		}
	}
	return r, r.readImports()
}

func (r *resolver) readImports() error {
	for _, spec := range r.source.File.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		if reason := r.refusal(path); reason != "" {
			return cell.Errorf(r.source.Position(spec.Pos()), "cannot import %q: %s", path, reason)
		}
		r.paths = append(r.paths, path)
	}
	r.packages.Prepare(r.paths)
	for i, spec := range r.source.File.Imports {
		pkg, err := r.packages.Import(r.paths[i])
		if err != nil {
			return cell.Errorf(r.source.Position(spec.Pos()), "%v", err)
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "." {
			r.own.dots = append(r.own.dots, pkg.Path())
		} else if name != "_" {
			r.own.named[name] = pkg.Path()
		}
	}
	return nil
}

func (r *resolver) refusal(path string) string {
	elements := strings.Split(path, "/")
	switch {
	case path == "C":
		return "a cell cannot use cgo itself. Put that code in a package, and import the package"
	case elements[0] == "." || elements[0] == ".." || elements[0] == "":
		return "write the full import path, which starts with the name of its module"
	case strings.HasPrefix(path, "-") || strings.Contains(path, "...") || slices.Contains([]string{"all", "std", "cmd", "tool", "work", "main"}, path):
		return "that is not the path of a package"
	case strings.Contains(path, "@"):
		return "an import has no version"
	case slices.Contains(elements, "internal") && r.packages.IsBundled(path):
		return "it is an internal package"
	}
	return ""
}

// internalName is what a notebook name is called once it is resolved.
func internalName(name string) string {
	if types.Universe.Lookup(name) != nil {
		return mark.Suffix(name, "own")
	}
	return name
}

// resolve returns the rewritten cell, with its positions unchanged.
func (r *resolver) resolve(fset *token.FileSet) (*gotext.Source, error) {
	r.ambiguous = map[place]string{}
	editor := r.source.Edit()
	entry := entryOf(r.source.File)
	inOrder := !declaresOnly(entry)
	rename := func(id *ast.Ident, name string) {
		if name != id.Name {
			editor.Replace(id, name+r.source.LineComment(id.End()))
		}
	}
	for _, decl := range r.source.File.Decls {
		isNotebook := func(id *ast.Ident) bool {
			return r.scope.binding(id) == boundByCell || r.vars[id.Name] && (decl != entry || !inOrder) ||
				r.earlier != nil && r.earlier.decls.Get(internalName(id.Name)) != nil
		}
		r.eachReference(decl, func(id *ast.Ident, member string) {
			switch path := r.packagePath(id.Name); {
			case member != "" && path != "" && (!isNotebook(id) || r.meansPackage(id, path, member)):
				rename(id, mark.Import(path, id.Name))
			case r.dotted(id, isNotebook(id)) != "":
				rename(id, mark.Import(r.dotted(id, isNotebook(id)), "")+"."+id.Name)
			case isNotebook(id):
				rename(id, internalName(id.Name))
			}
		})
	}
	text := editor.Render(r.source.File.FileStart, r.source.File.FileEnd)
	r.packages.Prepare(importPaths(mark.Imports(text)))
	return gotext.Parse(fset, text)
}

func importPaths(aliases []string) []string {
	var paths []string
	for _, alias := range aliases {
		if path, ok := mark.ImportPath(alias); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// eachReference visits the names under root that are not local, with the
// member selected from each, if any.
func (r *resolver) eachReference(root ast.Node, visit func(id *ast.Ident, member string)) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok {
			return true
		}
		isReference, member := r.scope.binding(id) != boundLocally, ""
		switch parent := stack[len(stack)-1].(type) {
		case *ast.SelectorExpr:
			member = parent.Sel.Name
		case *ast.KeyValueExpr:
			if parent.Key == id { // The parser cannot tell a field from a value.
				isReference = r.hasValueKeys(stack[:len(stack)-1]) && (isReference || r.scope.declaredBy[id] == nil)
			}
		}
		if isReference {
			visit(id, member)
		}
		return true
	})
}

func (r *resolver) packagePath(name string) string {
	switch {
	case r.own.named[name] != "" || r.earlier == nil:
		return r.own.named[name]
	case r.earlier.imports.named[name] != "":
		return r.earlier.imports.named[name]
	}
	return r.packages.Known(name)
}

// meansPackage decides a selector whose left side is also a notebook name.
func (r *resolver) meansPackage(id *ast.Ident, path, member string) bool {
	at := placeOf(r.source, id)
	if r.own.named[id.Name] != "" {
		return r.exports(path, member)
	}
	if !r.isPackage[at] && token.IsExported(member) {
		r.ambiguous[at] = path
	}
	return r.isPackage[at]
}

func (r *resolver) exports(path, name string) bool {
	pkg, err := r.packages.Import(path)
	return err == nil && token.IsExported(name) && pkg.Scope().Lookup(name) != nil
}

// dotted returns the dot-imported package that id belongs to, or "".
func (r *resolver) dotted(id *ast.Ident, isNotebook bool) string {
	if r.scope.binding(id) == boundByCell || r.vars[id.Name] {
		return ""
	}
	dots := r.own.dots
	if r.earlier != nil && !isNotebook {
		dots = slices.Concat(dots, r.earlier.imports.dots)
	}
	for _, path := range dots {
		if r.exports(path, id.Name) {
			return path
		}
	}
	if id.Name == "Display" && r.earlier != nil && !isNotebook { // gophernotes has it built in.
		return r.packages.Known("display")
	}
	return ""
}

// settle decides the ambiguous selectors whose left side now has a type, and
// reports whether any of them turned out to mean the package.
func (r *resolver) settle(resolved *gotext.Source, lookup func(*ast.Ident) types.Object) (changed bool) {
	if len(r.ambiguous) == 0 {
		return false
	}
	for n := range ast.Preorder(resolved.File) {
		selector, ok := n.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		id, ok := selector.X.(*ast.Ident)
		at := placeOf(resolved, selector)
		if !ok || r.ambiguous[at] == "" {
			continue
		}
		if obj := lookup(id); obj != nil {
			if obj.Type() == types.Typ[types.Invalid] {
				continue
			}
			if member, _, _ := types.LookupFieldOrMethod(obj.Type(), true, obj.Pkg(), selector.Sel.Name); member != nil {
				continue
			}
		}
		if r.exports(r.ambiguous[at], selector.Sel.Name) {
			r.isPackage[at], changed = true, true
		}
	}
	return changed
}
