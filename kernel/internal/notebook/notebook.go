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
	return n.where(func(_ string, d *Decl) bool { return d.setAside == "" })
}

// Lookup returns the declaration with a key if it compiles, or else nil.
func (n *Notebook) Lookup(key string) *Decl {
	if d := n.decls[key]; d != nil && d.setAside == "" {
		return d
	}
	return nil
}

// SetAsideMethods lists, as "Type.Method", the methods that no longer compile.
func (n *Notebook) SetAsideMethods() []string {
	var names []string
	for _, d := range n.where(func(_ string, d *Decl) bool { return d.Kind == Method && d.setAside != "" }) {
		names = append(names, d.Title())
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
	changed := map[string]bool{}
	for _, key := range keys {
		changed[key] = true
	}
	isChanged := func(name string) bool { return changed[name] }
	// A few passes cost less than an index of who uses what.
	for known := 0; known < len(changed); {
		known = len(changed)
		for key, d := range n.decls {
			if changed[key] || slices.ContainsFunc(d.header, isChanged) || slices.ContainsFunc(d.body, isChanged) {
				if changed[key] = true; d.Kind == Method {
					changed[d.Receiver] = true
				}
			}
		}
	}
	return n.where(func(key string, _ *Decl) bool { return changed[key] })
}

// where returns the declarations that match, oldest first.
func (n *Notebook) where(match func(key string, d *Decl) bool) []*Decl {
	var found []*Decl
	for key, d := range n.decls {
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
	for _, d := range decls {
		seen[d.Key()] = true
		queue = append(append(queue, d.header...), d.body...)
	}
	var needed []*Decl
	need := func(key string) {
		if d := n.Lookup(key); d != nil && !seen[key] {
			seen[key], needed, queue = true, append(needed, d), append(queue, d.header...)
		}
	}
	for more := true; more; more = len(queue) > 0 {
		for ; len(queue) > 0; queue = queue[1:] {
			need(queue[0])
		}
		for key, d := range n.decls {
			if d.Kind == Method && seen[d.Receiver] {
				need(key)
			}
		}
	}
	return inOrder(slices.Values(needed))
}
