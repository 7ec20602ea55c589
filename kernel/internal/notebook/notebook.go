// Package notebook holds what a notebook's cells have declared, and checks a
// new cell against it. It runs nothing and generates nothing.
package notebook

import (
	"cmp"
	"fmt"
	"go/token"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// Notebook is the declarations after some cells. It never changes: each step
// returns a new one, so a cell that fails leaves no trace.
type Notebook struct {
	fset    *token.FileSet
	decls   map[string]*Decl // by Key
	imports imports
	stale   []string // keys to check again with the next cell
	count   int      // of all declarations so far
}

// New returns an empty notebook whose positions belong to fset.
func New(fset *token.FileSet) *Notebook { return &Notebook{fset: fset, decls: map[string]*Decl{}} }

func (n *Notebook) clone() *Notebook {
	next := *n
	next.decls, next.stale = maps.Clone(n.decls), slices.Clone(n.stale)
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
	return slices.DeleteFunc(inOrder(maps.Values(n.decls)), func(d *Decl) bool { return d.setAside != "" })
}

// SetAsideMethods lists, as "Type.Method", the methods that no longer compile.
func (n *Notebook) SetAsideMethods() []string {
	var names []string
	for _, d := range inOrder(maps.Values(n.decls)) {
		if d.Kind == Method && d.setAside != "" {
			names = append(names, d.Title())
		}
	}
	return names
}

// Lineages lists the variables, also those that are set aside.
func (n *Notebook) Lineages() []string {
	var lineages []string
	for _, d := range n.decls {
		if d.Lineage != "" {
			lineages = append(lineages, d.Lineage)
		}
	}
	return lineages
}

func inOrder(decls iter.Seq[*Decl]) []*Decl {
	return slices.SortedFunc(decls, func(a, b *Decl) int { return cmp.Compare(a.order, b.order) })
}

// WithoutValues returns the notebook after its host has gone: the
// declarations stay, and using a variable is an error that gives the reason.
func (n *Notebook) WithoutValues(reason string) *Notebook {
	next := n.clone()
	for key, d := range n.decls {
		if d.Kind == Var && !d.Link && d.Missing == "" {
			next.decls[key] = d.with(func(d *Decl) {
				d.Missing = fmt.Sprintf("%s was lost when %s: run %s again", d.Title(), reason, d.Position().Filename)
			})
			next.stale = append(next.stale, key)
		}
	}
	return next
}

// Stale returns the notebook after an imported package has changed: the next
// cell checks every declaration again.
func (n *Notebook) Stale() *Notebook {
	next := n.clone()
	next.stale = slices.Collect(maps.Keys(n.decls))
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
		next.decls[d.Key()] = d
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
	users := map[string][]string{}
	for key, d := range n.decls {
		for _, name := range slices.Concat(d.header, d.body) {
			users[name] = append(users[name], key)
		}
		if d.Kind == Method {
			users[key] = append(users[key], d.Receiver)
		}
	}
	affected := map[string]*Decl{}
	for seen, queue := map[string]bool{}, slices.Clone(keys); len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; !seen[key] {
			seen[key] = true
			queue = append(queue, users[key]...)
			if d := n.decls[key]; d != nil {
				affected[key] = d
			}
		}
	}
	return inOrder(maps.Values(affected))
}

// neededBy returns what the type checker must see, beside decls and whatever
// is mentioned, though without the bodies of functions.
func (n *Notebook) neededBy(decls []*Decl, mentioned []string) []*Decl {
	methods := map[string][]string{}
	for key, d := range n.decls {
		if d.Kind == Method {
			methods[d.Receiver] = append(methods[d.Receiver], key)
		}
	}
	seen, queue := map[string]bool{}, slices.Clone(mentioned)
	for _, d := range decls {
		seen[d.Key()] = true
		queue = append(append(append(queue, d.header...), d.body...), methods[d.Key()]...)
	}
	var needed []*Decl
	for ; len(queue) > 0; queue = queue[1:] {
		if d := n.decls[queue[0]]; d != nil && d.setAside == "" && !seen[queue[0]] {
			seen[queue[0]] = true
			needed = append(needed, d)
			queue = append(append(queue, d.header...), methods[queue[0]]...)
		}
	}
	return inOrder(slices.Values(needed))
}
