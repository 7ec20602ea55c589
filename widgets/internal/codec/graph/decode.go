package graph

import (
	"encoding"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"

	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

// A decoder makes two passes, since a pointer may come before what it leads to. The
// second uses the memory of the first.
type decoder struct {
	*Codec
	plain   codec.Decoder
	targets map[any]reflect.Value // pointers, by id
	made    []reflect.Value
	used    int
	asItIs  bool
	isLast  bool // the pass
}

// Decode fills what pointer points to. What that holds already supplies the parts
// that the tree lacks, and is not changed.
func (c *Codec) Decode(tree, pointer any) error {
	d := &decoder{Codec: c, targets: map[any]reflect.Value{}}
	d.plain.Special = d.special
	root := reflect.ValueOf(pointer).Elem()
	for _, d.isLast = range []bool{false, true} {
		d.used = 0
		if err := d.plain.Decode(tree, root); err != nil {
			return err
		}
	}
	return nil
}

// allocate returns what make does in the first pass, and the same in the second.
func (d *decoder) allocate(make func() reflect.Value) reflect.Value {
	if d.used == len(d.made) {
		d.made = append(d.made, make())
	}
	d.used++
	return d.made[d.used-1]
}

func (d *decoder) special(tree any, v reflect.Value) (taken bool, err error) {
	if d.asItIs {
		d.asItIs = false
		return false, nil
	}
	switch tree := tree.(type) {
	case map[string]any:
		if hasMark(tree) {
			return true, d.marked(tree, v)
		}
	case []any:
		if v.Kind() == reflect.Slice {
			return true, d.slice(tree, v)
		}
	case string:
		if isGenerator(v.Type()) {
			data, err := hex.DecodeString(tree)
			if err != nil || v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(data) != nil {
				return true, codec.Problem("is not the state of a %s", v.Type())
			}
			return true, nil
		}
	}
	return false, nil
}

func (d *decoder) slice(list []any, v reflect.Value) error {
	v.Set(d.allocate(func() reflect.Value {
		made := reflect.MakeSlice(v.Type(), len(list), len(list))
		if isKept(v.Type().Elem()) || v.Len() == len(list) {
			reflect.Copy(made, v)
		}
		return made
	}))
	for i, element := range list {
		if err := d.plain.Decode(element, v.Index(i)); err != nil {
			return codec.Within(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func (d *decoder) marked(object map[string]any, v reflect.Value) error {
	has := func(key string) bool { _, ok := object[key]; return ok }
	name, _ := object["@type"].(string)
	function, _ := object["@func"].(string)
	for key := range object {
		if !slices.Contains([]string{"@id", "@type", "@value", "@to", "@ref", "@map", "@func", "@is"}, key) {
			return codec.Problem("has the unknown key %q", key)
		}
	}
	switch {
	case (has("@id") || has("@type")) && !has("@value"):
		return codec.Problem(`lacks its "@value"`)
	case has("@id"):
		d.targets[fmt.Sprint(object["@id"])] = v.Addr()
		return d.plain.Decode(object["@value"], v)
	case has("@type"):
		return d.dynamic(name, object["@value"], v)
	case has("@to") && v.Kind() == reflect.Pointer:
		v.Set(d.allocate(func() reflect.Value {
			made := reflect.New(v.Type().Elem())
			if !v.IsNil() {
				made.Elem().Set(v.Elem())
			}
			return made
		}))
		return d.plain.Decode(object["@to"], v.Elem())
	case has("@to"):
		return d.plain.Decode(object["@to"], v)
	case has("@ref") && v.Kind() == reflect.Pointer:
		to, known := d.targets[fmt.Sprint(object["@ref"])]
		if !known && !d.isLast {
			to = reflect.New(v.Type().Elem())
		} else if !known {
			return codec.Problem("points to a field that the state no longer has")
		}
		return set(v, to)
	case has("@map"):
		d.asItIs = true
		return d.plain.Decode(object["@map"], v)
	case has("@func") && !d.functions[function].IsValid():
		return codec.Problem("is the function %s; pass that to Load", function)
	case has("@func"):
		return set(v, d.functions[function])
	case object["@is"] == "Rand":
		return set(v, reflect.ValueOf(d.random))
	case object["@is"] == "kept":
		return nil
	default:
		return codec.Problem("holds something that does not fit its type %s", pretty.Type(v.Type()))
	}
}

func set(v, value reflect.Value) error {
	if v.Kind() == value.Kind() && value.CanConvert(v.Type()) {
		value = value.Convert(v.Type())
	}
	if !value.Type().AssignableTo(v.Type()) {
		return codec.Problem("holds a %s, which does not fit its type %s", pretty.Type(value.Type()), pretty.Type(v.Type()))
	}
	v.Set(value)
	return nil
}

func (d *decoder) dynamic(name string, tree any, v reflect.Value) error {
	t := d.typeNamed(name)
	if t == nil {
		return codec.Problem("holds a %s; pass Load a value of that type", name)
	}
	value := reflect.New(t).Elem()
	if v.Kind() == reflect.Interface && !v.IsNil() && v.Elem().Type() == t {
		value.Set(v.Elem())
	}
	if err := d.plain.Decode(tree, value); err != nil {
		return err
	}
	return set(v, value)
}
