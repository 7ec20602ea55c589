// Package notebook holds what a notebook's cells have declared, and checks a
// new cell against it. It runs nothing and generates nothing.
package notebook

import (
	"cmp"
	"fmt"
	"go/token"
	"iter"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cowmap"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// Notebook is the declarations after some cells. It never changes: each step
// returns a new one, so a cell that fails leaves no trace.
type Notebook struct {
	fset    *token.FileSet
	decls   *cowmap.Map[*Decl] // by Key
	index   *index
	imports imports
	stale   []string // keys to check again with the next cell
	// displaced are declarations that have been replaced or removed, of which the next cell has to tell.
	displaced    []*Decl
	enumerations map[string]enumeration      // by the name of the type
	lastMain     *Decl                       // that any cell has had, or nil
	locals       *cowmap.Map[token.Position] // where a main declared each name
	count        int                         // of all declarations so far
}

// New returns an empty notebook whose positions belong to fset.
func New(fset *token.FileSet) *Notebook {
	return &Notebook{fset: fset, decls: &cowmap.Map[*Decl]{}, locals: &cowmap.Map[token.Position]{}, index: &index{keys: map[topic]map[string]bool{}}}
}

func (n *Notebook) clone() *Notebook {
	next := *n
	next.decls, next.stale, next.displaced = n.decls.Clone(), slices.Clip(n.stale), slices.Clip(n.displaced)
	return &next
}

// number gives new declarations their place in the order of all.
func (n *Notebook) number(decls []*Decl, cellID string) {
	for _, d := range decls {
		n.count++
		d.order, d.CellID = n.count, cellID
	}
}

// Decls returns the declarations that compile, oldest first.
func (n *Notebook) Decls() []*Decl {
	return n.where(func(_ string, d *Decl) bool { return d.setAside == "" })
}

// Lookup returns the declaration with a key if it compiles, or else nil.
func (n *Notebook) Lookup(key string) *Decl {
	if d := n.decls.Get(key); d != nil && d.setAside == "" {
		return d
	}
	return nil
}

// SetAsideMethods lists, as "Type.Method", the methods that no longer compile.
func (n *Notebook) SetAsideMethods() []string {
	var names []string
	for _, d := range n.setAsideDecls() {
		if d.Kind == Method {
			names = append(names, d.Title())
		}
	}
	return names
}

func (n *Notebook) allKeys() (keys []string) {
	for key := range n.decls.All() {
		keys = append(keys, key)
	}
	return keys
}

func inOrder(decls iter.Seq[*Decl]) []*Decl {
	return slices.SortedFunc(decls, func(a, b *Decl) int { return cmp.Compare(a.order, b.order) })
}

// WithoutValues returns the notebook after its host has gone: the
// declarations stay, and using a variable is an error that gives the reason.
func (n *Notebook) WithoutValues(reason string) *Notebook {
	next := n.clone()
	for key, d := range n.decls.All() {
		if d.Kind == Var && !d.Link && d.Missing == "" {
			next.put(d.with(func(d *Decl) {
				d.Missing = fmt.Sprintf("%s was lost when %s: run %s again", d.Title(), reason, d.Position().Filename)
			}))
			next.stale = append(next.stale, key)
		}
	}
	return next
}

// Stale returns the notebook after an imported package has changed: the next
// cell checks every declaration again.
func (n *Notebook) Stale() *Notebook {
	next := n.clone()
	next.stale = n.allKeys()
	return next
}

// Link adds declarations on which generated code depends, such as the value of
// a constant expression in a closure. Like the user's, they are checked again
// whenever something that they use changes, but quietly. It returns those that
// compile.
func (n *Notebook) Link(declarations []string, packages Packages) (*Notebook, *Checked, error) {
	source, err := gotext.Parse(n.fset, "package main\n"+strings.Join(declarations, "\n"))
	if err != nil {
		return nil, nil, err
	}
	next, links := n.clone(), declsOf(source)
	next.number(links, "")
	for _, d := range links {
		d.Link = true
		next.put(d)
	}
	checked, errs := next.check(checkRequest{full: links, packages: packages})
	if len(errs) > 0 {
		return nil, nil, errs
	}
	return next, checked, nil
}

// affectedBy returns the declarations that use the names in keys, at any
// remove, and those named by keys. A type counts as using its methods.
func (n *Notebook) affectedBy(keys []string) []*Decl {
	var affected []*Decl
	seen := map[string]bool{}
	for queue := slices.Clone(keys); len(queue) > 0; queue = queue[1:] {
		key := queue[0]
		if seen[key] {
			continue
		}
		seen[key] = true
		if d := n.decls.Get(key); d != nil {
			affected = append(affected, d)
			if d.Kind == Method {
				queue = append(queue, d.Receiver)
			}
		}
		for _, user := range n.usersOf(key) {
			queue = append(queue, user.Key())
		}
	}
	return inOrder(slices.Values(affected))
}

// where returns the declarations that match, oldest first.
func (n *Notebook) where(match func(key string, d *Decl) bool) []*Decl {
	var found []*Decl
	for key, d := range n.decls.All() {
		if match(key, d) {
			found = append(found, d)
		}
	}
	return inOrder(slices.Values(found))
}

// neededBy returns what the type checker must see, beside decls and whatever
// is mentioned, though without the bodies of functions.
func (n *Notebook) neededBy(decls []*Decl, mentioned []string) []*Decl {
	seen, queue := map[string]bool{}, slices.Clone(mentioned)
	see := func(d *Decl) {
		seen[d.Key()] = true
		queue = append(queue, d.header...)
		if d.Kind == Type {
			for _, method := range n.methodsOf(d.Key()) {
				queue = append(queue, method.Key())
			}
		}
	}
	for _, d := range decls {
		see(d)
		queue = append(queue, d.body...)
	}
	var needed []*Decl
	for ; len(queue) > 0; queue = queue[1:] {
		if d := n.Lookup(queue[0]); d != nil && !seen[queue[0]] {
			see(d)
			needed = append(needed, d)
		}
	}
	return inOrder(slices.Values(needed))
}
