package notebook

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

func ownName(obj *types.TypeName) (string, bool) { return obj.Name(), gotext.IsTopLevel(obj) }

// Spell writes t as notebook source. ok is false if it has no name there.
func Spell(t types.Type) (text string, ok bool) { return gotext.TypePrinter{Own: ownName}.Print(t) }

// Identify gives identical types, and no others, the same text.
func Identify(t types.Type) string {
	text, _ := gotext.TypePrinter{Own: ownName, Canonical: true}.Print(t)
	return text
}

// former returns the variable that had a name before this cell, under a name
// of its own, or nil.
func (d *draft) former(name string) *Decl {
	older := d.before.decls.Get(name)
	if older == nil || older.Kind != Var || d.alone {
		return nil
	}
	editor := older.Source.Edit()
	editor.Replace(older.Ident, mark.Prefix("former", name))
	source, err := gotext.Parse(d.next.fset, "package main\nvar "+editor.Node(older.Node.(*ast.GenDecl).Specs[0]))
	if err != nil {
		panic(err) // Only a name has changed.
	}
	former := declsOf(source)[0]
	former.Lineage, former.order, former.Once = older.Lineage, older.order, true
	return former
}

// declareVariables turns the variables of the entry into declarations of the
// notebook, and returns those that are to be checked.
func (d *draft) declareVariables(e *Entry) ([]*Decl, error) {
	var decls []*Decl
	for _, w := range e.names {
		obj, last := e.final(w.ident.Name)
		if last.ident != w.ident {
			continue
		}
		name := obj.Name()
		text := "package main\nvar " + e.declaration(obj, w)
		lineage := mark.Hash(name, Identify(obj.Type()))
		if d.alone { // Goroutines of an earlier program must not reach this one's variables.
			lineage = mark.Hash(lineage, fmt.Sprint(d.before.count))
		}

		older := e.Package.Scope().Lookup(name)
		if e.ByDependency {
			older = e.Package.Scope().Lookup(mark.Prefix("former", name))
		}
		if _, isVar := older.(*types.Var); isVar && d.before.decls.Get(name) != nil {
			if types.Identical(older.Type(), obj.Type()) {
				lineage = d.before.decls.Get(name).Lineage
				if _, ok := Spell(obj.Type()); !ok {
					text = d.before.decls.Get(name).Source.Text
				}
			} else if former := d.former(name); former != nil && e.uses(older) {
				e.Variables[older] = former
				decls = append(decls, former)
			}
		}

		source, err := gotext.Parse(d.next.fset, text)
		if err != nil {
			return nil, fmt.Errorf("declaring %s: %w", name, err)
		}
		decl := declsOf(source)[0]
		d.next.number([]*Decl{decl}, d.cellID)
		decl.Lineage = lineage
		d.next.put(decl)
		decls = append(decls, decl)
		e.Declared = append(e.Declared, Variable{decl, d.before.decls.Get(name)})
		for _, other := range e.byName[name] {
			if earlier := e.Info.Defs[other.ident]; earlier != nil && types.Identical(earlier.Type(), obj.Type()) {
				e.Variables[earlier] = decl
			}
		}
	}
	return decls, nil
}

func (e *Entry) uses(obj types.Object) bool {
	for n := range ast.Preorder(e.Func) {
		if id, ok := n.(*ast.Ident); ok && e.Info.Uses[id] == obj {
			return true
		}
	}
	return false
}

// declaration writes the spec of a variable without its initialiser.
func (e *Entry) declaration(obj types.Object, w written) string {
	name := e.Source.LineComment(w.ident.Pos()) + obj.Name()
	// A type as the user wrote it follows the constants in it.
	typeExpr := w.typeExpr
	if typeExpr == nil && len(w.values) == w.count {
		if literal, ok := w.values[w.index].(*ast.CompositeLit); ok && !strings.HasPrefix(e.Source.Slice(literal), "[...") {
			typeExpr = literal.Type
		}
	}
	if typeExpr != nil && !e.readsVariable(typeExpr) {
		return name + " " + e.Source.Slice(typeExpr)
	}
	if text, ok := Spell(obj.Type()); ok {
		return name + " " + text
	}
	// The type has no name here, like that of binary.BigEndian. An initialiser
	// gives it, and never runs: no cell runs package initialisers.
	if len(w.values) == w.count {
		return name + " = " + e.witness(w.values[w.index])
	}
	names := slices.Repeat([]string{"_"}, w.count)
	names[w.index] = name
	return strings.Join(names, ", ") + " = " + e.witness(w.values[0])
}

func (e *Entry) readsVariable(root ast.Node) bool {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok {
			if _, isVar := e.Info.Uses[id].(*types.Var); isVar {
				return true
			}
		}
	}
	return false
}

// witness writes an expression of the same type as value that uses as little
// of the notebook as it can.
func (e *Entry) witness(value ast.Expr) string {
	editor := e.Source.Edit()
	ast.Inspect(value, func(n ast.Node) bool {
		expr, _ := n.(ast.Expr)
		recorded := e.Info.Types[expr]
		if expr == value || !recorded.IsValue() || recorded.Value != nil {
			return true
		}
		text, ok := Spell(recorded.Type)
		if ok {
			editor.Replace(expr, "(*new("+text+"))")
		}
		return !ok
	})
	return editor.Node(value)
}

// StoppedBefore returns the notebook after a cell that ended before it
// declared these variables. An older variable of the same name comes back.
func (n *Notebook) StoppedBefore(variables []Variable) *Notebook {
	next := n.clone()
	for _, v := range variables {
		if v.Before != nil && v.Before.Kind == Var {
			next.put(v.Before)
		} else {
			next.put(v.with(func(d *Decl) {
				d.Missing = fmt.Sprintf("%s has no value: %s stopped before it was declared", d.Title(), d.Position().Filename)
			}))
		}
		next.stale = append(next.stale, v.Key())
	}
	return next
}
