package notebook

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// Listed is a name that a notebook holds.
type Listed struct {
	Kind, Name string
	// Detail is its type or path, and Place is the line that declares it.
	Detail, Place string
}

// List returns the imports, then the user's declarations, oldest first.
func (n *Notebook) List() []Listed {
	var list []Listed
	for _, name := range slices.Sorted(maps.Keys(n.imports.named)) {
		list = append(list, Listed{Kind: "import", Name: name, Detail: n.imports.named[name]})
	}
	for _, path := range n.imports.dots {
		list = append(list, Listed{Kind: "import", Name: ".", Detail: path})
	}
	for _, d := range n.where(func(string, *Decl) bool { return true }) {
		if d.Link {
			continue
		}
		at := d.Position()
		item := Listed{Kind: d.Kind.String(), Name: d.Title(), Place: fmt.Sprintf("%s:%d", at.Filename, at.Line)}
		switch node := d.Node.(type) {
		case *ast.FuncDecl:
			item.Detail = gotext.Display(node.Type)
		case *ast.GenDecl:
			if spec, ok := node.Specs[len(node.Specs)-1].(*ast.ValueSpec); ok && spec.Type != nil {
				item.Detail = gotext.Display(spec.Type)
			}
		}
		if d.setAside != "" {
			item.Place += ", set aside"
		} else if d.Missing != "" {
			item.Place += ", no value"
		}
		list = append(list, item)
	}
	return list
}

func (k Kind) String() string { return [...]string{"const", "type", "func", "method", "var"}[k] }

// Without returns the notebook with these names forgotten, and the methods of
// any that is a type. What used them is set aside by the next cell.
func (n *Notebook) Without(names []string) (*Notebook, error) {
	next := n.clone()
	next.imports = n.imports.plus(imports{})
	for _, name := range names {
		_, found := next.imports.named[name]
		delete(next.imports.named, name)
		if name == "main" && next.lastMain != nil {
			found, next.lastMain = true, nil
		}
		if name == "." {
			found, next.imports.dots = len(next.imports.dots) > 0, nil
		}
		for key, d := range n.decls.All() {
			// gonb writes a method as Type~Method.
			if !d.Link && (d.Title() == strings.ReplaceAll(name, "~", ".") || d.Kind == Method && mark.Clean(d.Receiver) == name) {
				next.remove(key)
				found, next.stale = true, append(next.stale, key, d.Receiver)
			}
		}
		if !found {
			return nil, fmt.Errorf("%s is not declared; %%ls lists what is", name)
		}
	}
	return next, nil
}
