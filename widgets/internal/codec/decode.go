package codec

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

// A Decoder fills values from trees. Fields that the tree lacks stay as they
// are, and those that the type lacks are ignored.
type Decoder struct {
	// Special may take over any value.
	Special func(tree any, v reflect.Value) (taken bool, err error)
}

// Decode fills v, which must be settable, and shares no memory with tree.
func (d Decoder) Decode(tree any, v reflect.Value) error {
	if d.Special != nil {
		if taken, err := d.Special(tree, v); taken || err != nil {
			return err
		}
	}
	if tree == nil {
		v.SetZero()
		return nil
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		return d.Decode(tree, v.Elem())
	}
	switch tree := tree.(type) {
	case bool:
		if v.Kind() == reflect.Bool {
			v.SetBool(tree)
			return nil
		}
	case json.Number:
		if setNumber(string(tree), v) {
			return nil
		}
	case string:
		if setText(tree, v) {
			return nil
		}
	case []any:
		if v.Kind() == reflect.Slice || v.Kind() == reflect.Array {
			return d.list(tree, v)
		}
	case map[string]any:
		if v.Kind() == reflect.Map {
			return d.table(tree, v)
		}
		if v.Kind() == reflect.Struct && !isText(v.Type()) {
			return d.structure(tree, v)
		}
	}
	data, _ := Format(tree, "") // A tree always has a JSON form.
	return Problem("holds %s, which does not fit its type %s", pretty.Cut(strings.TrimSpace(string(data)), 60), pretty.Type(v.Type()))
}

func setNumber(number string, v reflect.Value) bool {
	if v.CanFloat() {
		f, err := strconv.ParseFloat(number, v.Type().Bits())
		v.SetFloat(f)
		return err == nil
	}
	if f, err := strconv.ParseFloat(number, 64); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		number = strconv.FormatInt(int64(f), 10) // it may have been 3.0 or 1e3
	}
	switch {
	case v.CanInt():
		n, err := strconv.ParseInt(number, 10, v.Type().Bits())
		v.SetInt(n)
		return err == nil
	case v.CanUint():
		n, err := strconv.ParseUint(number, 10, v.Type().Bits())
		v.SetUint(n)
		return err == nil
	default:
		return false
	}
}

func setText(s string, v reflect.Value) bool {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(s)
		return true
	case v.CanFloat():
		return (s == "NaN" || s == "+Inf" || s == "-Inf") && setNumber(s, v)
	case v.CanComplex():
		c, err := strconv.ParseComplex(s, v.Type().Bits())
		v.SetComplex(c)
		return err == nil
	default:
		return isText(v.Type()) && v.Addr().Interface().(text).UnmarshalText([]byte(s)) == nil
	}
}

func (d Decoder) list(list []any, v reflect.Value) error {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
	}
	for i := range min(len(list), v.Len()) {
		if err := d.Decode(list[i], v.Index(i)); err != nil {
			return Within(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func (d Decoder) structure(object map[string]any, v reflect.Value) error {
	for i := range v.NumField() {
		name := v.Type().Field(i).Name
		if tree, ok := object[name]; ok && name != "_" {
			if err := d.Decode(tree, Field(v, i)); err != nil {
				return Within("."+name, err)
			}
		}
	}
	return nil
}

func (d Decoder) table(object map[string]any, v reflect.Value) error {
	v.Set(reflect.MakeMapWithSize(v.Type(), len(object)))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		var tree any = name
		if key.Kind() != reflect.String {
			if parsed, err := Parse([]byte(name)); err == nil {
				tree = parsed
			}
		}
		if err := d.Decode(tree, key); err != nil {
			return Within("[a key]", err)
		}
		if !key.Comparable() || v.MapIndex(key).IsValid() {
			return Problem("has the key %s, which its type %s cannot tell from another", name, pretty.Type(v.Type()))
		}
		if err := d.Decode(object[name], value); err != nil {
			return Within("["+name+"]", err)
		}
		v.SetMapIndex(key, value)
	}
	return nil
}
