package gotext

import (
	"fmt"
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// TypePrinter spells types. Packages are named by mark.Import.
type TypePrinter struct {
	// Own spells a type, alias or type parameter of package main, and reports
	// whether that name can be used.
	Own func(*types.TypeName) (string, bool)
	// Canonical gives identical types the same text, by resolving aliases.
	Canonical bool
}

// Print spells t. ok is false if the text would not compile, as when it holds
// an unexported name of another package.
func (p TypePrinter) Print(t types.Type) (text string, ok bool) {
	w := typeWriter{TypePrinter: p, ok: true}
	w.write(t)
	return w.String(), w.ok
}

// IsOwn reports whether obj was declared in a cell.
func IsOwn(obj types.Object) bool { return obj.Pkg() != nil && obj.Pkg().Path() == "main" }

// IsTopLevel reports whether obj belongs to a package and not to a function or type.
func IsTopLevel(obj types.Object) bool {
	return obj.Pkg() != nil && obj.Pkg().Scope().Lookup(obj.Name()) == obj
}

type typeWriter struct {
	TypePrinter
	strings.Builder
	ok bool
}

func (w *typeWriter) write(t types.Type) {
	switch t := t.(type) {
	case *types.Basic:
		w.basic(t)
	case *types.Alias:
		if obj := t.Obj(); w.Canonical || obj.Pkg() != nil && (!IsTopLevel(obj) || !IsOwn(obj) && !obj.Exported()) {
			w.write(t.Rhs())
		} else {
			w.named(obj, t.TypeArgs())
		}
	case *types.Named:
		w.named(t.Obj(), t.TypeArgs())
	case *types.TypeParam:
		w.named(t.Obj(), nil)
	case *types.Pointer:
		w.around("*", t.Elem(), "")
	case *types.Slice:
		w.around("[]", t.Elem(), "")
	case *types.Array:
		w.ok = w.ok && t.Len() >= 0
		w.around(fmt.Sprintf("[%d]", t.Len()), t.Elem(), "")
	case *types.Map:
		w.around("map[", t.Key(), "]")
		w.write(t.Elem())
	case *types.Chan:
		w.around(map[types.ChanDir]string{types.SendRecv: "chan (", types.SendOnly: "chan<- (", types.RecvOnly: "<-chan ("}[t.Dir()], t.Elem(), ")")
	case *types.Signature:
		w.WriteString("func")
		w.signature(t)
	case *types.Struct:
		w.fields(t)
	case *types.Interface:
		w.methods(t)
	default:
		w.ok = false
	}
}

func (w *typeWriter) around(before string, t types.Type, after string) {
	w.WriteString(before)
	w.write(t)
	w.WriteString(after)
}

func (w *typeWriter) basic(t *types.Basic) {
	w.ok = w.ok && t.Kind() != types.Invalid && t.Info()&types.IsUntyped == 0
	switch {
	case t.Kind() == types.UnsafePointer:
		w.WriteString(mark.Import("unsafe", "unsafe") + ".Pointer")
	case w.Canonical:
		w.WriteString(types.Typ[t.Kind()].Name())
	default:
		w.WriteString(t.Name())
	}
}

func (w *typeWriter) named(obj *types.TypeName, arguments *types.TypeList) {
	switch {
	case obj.Pkg() == nil:
		w.WriteString(obj.Name())
	case IsOwn(obj):
		name, ok := w.Own(obj)
		w.ok = w.ok && ok
		w.WriteString(name)
	default:
		w.ok = w.ok && obj.Exported() && IsTopLevel(obj)
		w.WriteString(mark.Import(obj.Pkg().Path(), obj.Pkg().Name()) + "." + obj.Name())
	}
	if arguments.Len() > 0 {
		w.WriteString("[")
		for argument := range arguments.Types() {
			w.around("", argument, ",")
		}
		w.WriteString("]")
	}
}

func (w *typeWriter) signature(t *types.Signature) {
	w.ok = w.ok && t.TypeParams().Len() == 0
	w.WriteString("(")
	for i := range t.Params().Len() {
		if param := t.Params().At(i).Type(); t.Variadic() && i == t.Params().Len()-1 {
			if slice, ok := param.(*types.Slice); ok {
				w.around("...", slice.Elem(), "")
			} else { // append([]byte, string...)
				w.ok = false
			}
		} else {
			w.around("", param, ",")
		}
	}
	w.WriteString(") (")
	for result := range t.Results().Variables() {
		w.around("", result.Type(), ",")
	}
	w.WriteString(")")
}

// member writes the name of a field or method.
func (w *typeWriter) member(obj types.Object) {
	w.ok = w.ok && (obj.Exported() || IsOwn(obj))
	w.WriteString(obj.Name())
}

func (w *typeWriter) fields(t *types.Struct) {
	w.WriteString("struct{")
	for i := range t.NumFields() {
		switch field := t.Field(i); {
		case !field.Embedded():
			w.member(field)
		case w.Canonical:
			w.WriteString("/*" + field.Name() + "*/")
		}
		w.around(" ", t.Field(i).Type(), "")
		if tag := t.Tag(i); tag != "" {
			w.WriteString(" " + strconv.Quote(tag))
		}
		w.WriteString(";")
	}
	w.WriteString("}")
}

func (w *typeWriter) methods(t *types.Interface) {
	w.ok = w.ok && t.IsMethodSet()
	w.WriteString("interface{")
	for method := range t.Methods() {
		w.member(method)
		w.signature(method.Signature())
		w.WriteString(";")
	}
	w.WriteString("}")
}

// Display writes an expression on one line, as the user knows it.
func Display(expr ast.Expr) string { return mark.Clean(types.ExprString(expr)) }
