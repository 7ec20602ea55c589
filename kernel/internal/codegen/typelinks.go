package codegen

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A value in an interface can only move if some plugin brings the new version
// of its type: reflect cannot make an instance of a generic, and what it makes
// of other types differs from what a later plugin brings. So each such type
// that code makes gets a link, an alias that the notebook keeps up to date.

// typeUses are the types that a unit makes, as notebook source. In a generic,
// the index of each type parameter is a placeholder.
type typeUses struct {
	made      []string
	instances []instance
}

// An instance is a use of one of the notebook's generics, whose own code makes types too.
type instance struct {
	key       string
	arguments []string
}

// template spells t for typeUses. ok is false if it involves a local type.
func (p *printer) template(t types.Type) (text string, mentionsOwn, ok bool) {
	text, ok = gotext.TypePrinter{Own: func(obj *types.TypeName) (string, bool) {
		mentionsOwn = true
		if parameter, isParameter := obj.Type().(*types.TypeParam); isParameter {
			return ref(strconv.Itoa(p.parameterIndex(parameter))), p.isOwnParameter(parameter)
		}
		return obj.Name(), gotext.IsTopLevel(obj) && !p.isReplaced(obj)
	}}.Print(t)
	return text, mentionsOwn, ok && !p.isWitness
}

// isOwnParameter leaves out the type parameters of local types.
func (p *printer) isOwnParameter(parameter *types.TypeParam) bool {
	return p.unit.isGeneric && parameter.Obj().Pos() < p.bodyAt
}

func (p *printer) noteType(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		p.noteType(t.Elem())
		return
	case *types.Named:
		if t.TypeArgs().Len() == 0 {
			return
		}
	case *types.Slice:
		if named, ok := t.Elem().(*types.Named); ok && named.TypeArgs().Len() == 0 {
			return // It comes with its element's type.
		}
	case *types.Map, *types.Struct, *types.Array, *types.Chan:
	default:
		return
	}
	if text, mentionsOwn, ok := p.template(t); ok && mentionsOwn {
		p.unit.made = append(p.unit.made, text)
	}
}

func (p *printer) noteInstance(id *ast.Ident, obj types.Object) {
	found, isInstance := p.info.Instances[id]
	if !isInstance {
		return
	}
	use, arguments := instance{key: obj.Name()}, slices.Collect(found.TypeArgs.Types())
	if fn, ok := obj.(*types.Func); ok && notebook.ReceiverType(fn) != nil {
		receiver := notebook.ReceiverType(fn)
		use.key = receiver.Obj().Name() + "." + use.key
		arguments = append(slices.Collect(receiver.TypeArgs().Types()), arguments...)
	} else if !gotext.IsTopLevel(obj) || p.isReplaced(obj) {
		return
	}
	if _, isType := obj.(*types.TypeName); isType && !p.isLink {
		p.noteType(found.Type)
	}
	for _, argument := range arguments {
		text, _, ok := p.template(argument)
		if !ok {
			return
		}
		use.arguments = append(use.arguments, text)
	}
	p.unit.instances = append(p.unit.instances, use)
}

// linkTypes asks for a link to each type that u makes, also through generics.
func (g *generation) linkTypes(u *unit) {
	seen := map[string]bool{}
	var visit func(uses typeUses, arguments []string)
	visit = func(uses typeUses, arguments []string) {
		fill := func(text string) string {
			return expand(text, func(index string) string {
				if i, _ := strconv.Atoi(index); i < len(arguments) { // It is a number.
					return arguments[i]
				}
				return ref(index)
			})
		}
		for _, text := range uses.made {
			text = fill(text)
			if !strings.Contains(text, separator) {
				key := mark.Prefix("link"+mark.Hash(text), "type")
				g.links[key], u.typeLinks = "type "+key+" = "+text, append(u.typeLinks, key)
			}
		}
		for _, use := range uses.instances {
			filled := slices.Clone(use.arguments)
			for i := range filled {
				filled[i] = fill(filled[i])
			}
			if id := use.key + " " + strings.Join(filled, ","); !seen[id] && !strings.Contains(id, separator) {
				seen[id] = true
				for _, key := range append([]string{use.key}, g.next.methods.Get(use.key)...) {
					if generic := g.next.units.Get(key); generic != nil {
						visit(generic.typeUses, filled)
					}
				}
			}
		}
	}
	visit(u.typeUses, nil)
	u.typeLinks = unique(u.typeLinks)
}
