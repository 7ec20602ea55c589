// Package pretty writes any value much as it would be written in Go, at a
// bounded length.
package pretty

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/internal/opaque"
)

const (
	maxElements = 100     // of one slice, array or map
	maxValues   = 2000    // in all
	maxDepth    = 12      // of values within values
	maxString   = 10_000  // bytes of one string
	maxText     = 100_000 // bytes of strings in all
	maxSorted   = 10_000  // entries of a map among which the first are found
)

// Value returns v as readable Go. An error or a Stringer describes itself,
// unless its method panics.
func Value(v any) string {
	var out strings.Builder
	newPrinter().value(reflect.ValueOf(v), alone).write(&out, 0)
	return out.String()
}

// A place says how much of a value's type its surroundings already tell.
type place int

const (
	alone   place = iota // nothing
	field                // enough for a bare nil
	element              // enough for bare braces too
)

type reference struct {
	address uintptr
	length  int
	typ     reflect.Type
}

type printer struct {
	values, text, depth int
	sorted              int // how many entries of a map are put in order
	visiting            map[reference]bool
}

func newPrinter() *printer { return &printer{sorted: maxSorted, visiting: map[reference]bool{}} }

func (p *printer) value(v reflect.Value, at place) node {
	p.values++
	if v.Kind() == reflect.Interface {
		v, at = v.Elem(), alone
	}
	if !v.IsValid() {
		return node{head: "nil"}
	}
	if isNil(v) {
		return nilOf(v.Type(), at)
	}
	if text, ok := ownDescription(v); ok {
		return p.leaf(Cut(text, maxString))
	}
	if text, ok := scalar(v); ok {
		return p.leaf(text)
	}
	if p.depth >= maxDepth {
		return node{head: ellipsis}
	}
	p.depth++
	defer func() { p.depth-- }()
	if ref, ok := referenceOf(v); ok {
		if p.visiting[ref] {
			return node{head: "<cycle>"}
		}
		p.visiting[ref] = true
		defer delete(p.visiting, ref)
	}
	return p.composite(v, at)
}

func (p *printer) leaf(text string) node {
	p.text += len(text)
	return node{head: text}
}

func (p *printer) composite(v reflect.Value, at place) node {
	if v.Kind() == reflect.Pointer {
		return p.value(v.Elem(), alone).after("&")
	}
	n := node{braces: true}
	if at != element {
		n.head = Type(v.Type())
	}
	switch v.Kind() {
	case reflect.Struct:
		n.items = p.fields(v)
	case reflect.Map:
		n.items = p.entries(v)
	default:
		n.items = p.items(v.Len(), func(i int) node { return p.value(v.Index(i), element) })
	}
	return n
}

// items returns as many of the count items as the limits allow.
func (p *printer) items(count int, item func(i int) node) []node {
	var items []node
	for i := range count {
		if i >= maxElements || p.values >= maxValues || p.text >= maxText {
			return append(items, node{head: fmt.Sprintf("%s %d more", ellipsis, count-i)})
		}
		items = append(items, item(i))
	}
	return items
}

func (p *printer) fields(v reflect.Value) []node {
	v = addressable(v)
	var shown []int
	for i := range v.NumField() {
		if v.Type().Field(i).IsExported() || !hidden(v.Type()) {
			shown = append(shown, i)
		}
	}
	items := p.items(len(shown), func(i int) node {
		return p.value(fieldOf(v, shown[i]), field).after(v.Type().Field(shown[i]).Name + ": ")
	})
	if len(shown) < v.NumField() {
		items = append(items, node{head: ellipsis})
	}
	return items
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// fieldOf goes by address, which lets an unexported field's String method be called.
func fieldOf(v reflect.Value, i int) reflect.Value {
	return reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()
}

// WidgetsPath is the import path of package widgets.
const WidgetsPath = "github.com/gamebook/gamebook/widgets"

// hidden reports whether other goroutines may be changing the unexported fields of a struct.
func hidden(t reflect.Type) bool { return opaque.Of(t) >= opaque.Handle }

type entry struct{ key, value reflect.Value }

// sortedEntries returns up to limit entries of a map, in the order of their keys.
func sortedEntries(v reflect.Value, limit int) []entry {
	var entries []entry
	for it := v.MapRange(); len(entries) < limit && it.Next(); {
		entries = append(entries, entry{it.Key(), it.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return compare(a.key, b.key) })
	return entries
}

func (p *printer) entries(v reflect.Value) []node {
	entries := sortedEntries(v, p.sorted)
	return p.items(v.Len(), func(i int) node {
		key := p.value(entries[i].key, element).line()
		return p.value(entries[i].value, element).after(key + ": ")
	})
}

// compare orders map keys.
func compare(a, b reflect.Value) int {
	switch {
	case a.Kind() != b.Kind() || !a.IsValid():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.Type() != b.Type():
		return cmp.Compare(a.Type().String(), b.Type().String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	}
	order := 0
	switch a.Kind() {
	case reflect.String:
		order = cmp.Compare(a.String(), b.String())
	case reflect.Bool:
		order = cmp.Compare(strconv.FormatBool(a.Bool()), strconv.FormatBool(b.Bool()))
	case reflect.Interface:
		order = compare(a.Elem(), b.Elem())
	case reflect.Struct:
		for i := 0; order == 0 && i < a.NumField(); i++ {
			order = compare(a.Field(i), b.Field(i))
		}
	case reflect.Array:
		for i := 0; order == 0 && i < a.Len(); i++ {
			order = compare(a.Index(i), b.Index(i))
		}
	}
	return order
}

func referenceOf(v reflect.Value) (reference, bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Map:
		return reference{address: v.Pointer(), typ: v.Type()}, true
	case reflect.Slice:
		return reference{address: v.Pointer(), length: v.Len(), typ: v.Type()}, true
	default:
		return reference{}, false
	}
}
