package codec

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gamebook/gamebook/internal/opaque"

	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

const (
	maxDepth = 1000
	maxParts = 2_000_000
)

// An Encoder makes trees. Its zero value refuses interfaces, functions and
// channels that are not nil.
type Encoder struct {
	// Special may take over any value, which is addressable.
	Special func(v reflect.Value) (tree any, taken bool, err error)

	depth, parts int
}

// Encode returns the tree of v.
func (e *Encoder) Encode(v reflect.Value) (any, error) {
	if e.depth == 0 {
		e.parts = 0
	}
	if e.depth >= maxDepth {
		return nil, Problem("leads back to itself, or is nested more than %d deep", maxDepth)
	}
	if e.parts++; e.parts > maxParts {
		return nil, Problem("is past the limit of %d parts in one value", maxParts)
	}
	e.depth++
	defer func() { e.depth-- }()
	v = Addressable(v)
	if e.Special != nil {
		if tree, taken, err := e.Special(v); taken || err != nil {
			return tree, err
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return v.Bool(), nil
	case v.CanInt():
		return json.Number(strconv.FormatInt(v.Int(), 10)), nil
	case v.CanUint():
		return json.Number(strconv.FormatUint(v.Uint(), 10)), nil
	case v.CanFloat():
		return float(v.Float(), v.Type().Bits()), nil
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits()), nil
	case kind == reflect.String:
		return validText(v.String())
	case kind == reflect.Struct:
		return e.structure(v)
	case kind != reflect.Array && v.IsNil():
		return nil, nil
	case kind == reflect.Array, kind == reflect.Slice:
		return e.list(v)
	case kind == reflect.Map:
		return e.table(v)
	case kind == reflect.Pointer:
		return e.Encode(v.Elem())
	case kind == reflect.Interface:
		return nil, Problem("is an interface (%s), which would not load as the %s that it holds; give it that type",
			pretty.Type(v.Type()), pretty.Type(v.Elem().Type()))
	default:
		return nil, Problem("is a %s, which is not data", pretty.Type(v.Type()))
	}
}

func float(f float64, bits int) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return fmt.Sprint(f)
	}
	if size := math.Abs(f); size >= 1e-6 && size < 1e21 {
		return json.Number(strconv.FormatFloat(f, 'f', -1, bits))
	}
	return json.Number(strconv.FormatFloat(f, 'g', -1, bits))
}

func validText(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", Problem("is a string that is not UTF-8; use a []byte")
	}
	return s, nil
}

func (e *Encoder) structure(v reflect.Value) (any, error) {
	if isText(v.Type()) {
		data, err := v.Addr().Interface().(text).MarshalText()
		if err != nil {
			return nil, Problem("has no text form: %v", err)
		}
		return validText(string(data))
	}
	if opaque.Of(v.Type()) >= opaque.Handle && !v.IsZero() {
		return nil, Problem("is a %s, which is not data", pretty.Type(v.Type()))
	}
	object := make(map[string]any, v.NumField())
	for i := range v.NumField() {
		name := v.Type().Field(i).Name
		if name == "_" {
			continue
		}
		var err error
		object[name], err = e.Encode(Field(v, i))
		if err != nil {
			return nil, Within("."+name, err)
		}
	}
	return object, nil
}

func (e *Encoder) list(v reflect.Value) (any, error) {
	list := make([]any, 0, min(v.Len(), maxParts))
	for i := range v.Len() {
		element, err := e.Encode(v.Index(i))
		if err != nil {
			return nil, Within(fmt.Sprintf("[%d]", i), err)
		}
		list = append(list, element)
	}
	return list, nil
}

// table spells a key that is no string as its JSON.
func (e *Encoder) table(v reflect.Value) (any, error) {
	object := make(map[string]any, v.Len())
	for key, value := range v.Seq2() {
		tree, err := e.Encode(key)
		if err != nil {
			return nil, Within("[a key]", err)
		}
		name, _ := tree.(string)
		if key.Kind() != reflect.String {
			data, _ := Format(tree, "") // A tree always has a JSON form.
			name = strings.TrimSpace(string(data))
		}
		if _, twice := object[name]; twice {
			return nil, Problem("has two keys that are both written %s", name)
		}
		object[name], err = e.Encode(value)
		if err != nil {
			return nil, Within("["+name+"]", err)
		}
	}
	return object, nil
}
