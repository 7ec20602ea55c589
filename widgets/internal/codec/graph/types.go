// Package graph extends the trees of package codec to a whole game's state:
// interfaces, shared pointers, declared functions and handles. Files depend on the
// mapping, so it must not change.
//
//	{"@type": "*Ball", "@value": …}  what an interface holds
//	{"@id": 1, "@value": …}          a value that pointers lead to
//	{"@to": …}                       the first pointer to a value that lies within no other
//	{"@ref": 1}                      any other pointer
//	{"@map": …}                      a map with a key that starts with @
//	{"@func": "ease"}                a declared function
//	{"@is": "kept"}                  a handle or the like, which the reader supplies
//	{"@is": "Rand"}                  the actor's random numbers
package graph

import (
	"iter"
	"math/rand/v2"
	"path"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
)

// common are values whose types no caller need name.
var common = []any{
	false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0,
	[]any{}, map[string]any{}, struct{}{}, time.Time{}, time.Second, rand.PCG{}, rand.ChaCha8{}, actor.Timer(0),
	widgets.Tick{}, widgets.Status{}, widgets.KeyDown{}, widgets.KeyUp{}, widgets.Blur{}, widgets.Presence{},
	widgets.PointerDown{}, widgets.PointerMove{}, widgets.PointerUp{}, widgets.Swipe{}, widgets.Click{}, widgets.Submit{}, widgets.Message{},
	widgets.Change[bool]{}, widgets.Change[string]{}, widgets.Change[float32]{}, widgets.Change[float64]{}, widgets.Change[time.Duration]{},
	widgets.Change[int]{}, widgets.Change[int8]{}, widgets.Change[int16]{}, widgets.Change[int32]{}, widgets.Change[int64]{},
	widgets.Change[uint]{}, widgets.Change[uint8]{}, widgets.Change[uint16]{}, widgets.Change[uint32]{}, widgets.Change[uint64]{},
	scene.Rect{}, scene.Circle{}, scene.Line{}, scene.Polygon{}, scene.Path{}, scene.Text{}, scene.Image{}, scene.Group{}, scene.Stage{},
	scene.Sprite{}, scene.Tiles{}, scene.Camera{}, scene.Pose{}, scene.Map{}, scene.Layer{}, scene.Object{},
	widgets.PadStatus{}, widgets.PadDown{}, widgets.PadUp{}, widgets.PadMove{},
}

// A Codec writes and reads the values of one game.
type Codec struct {
	// Linked, unless it is nil, yields further types for Decode to look among. The last of a name counts.
	Linked iter.Seq[reflect.Type]

	// The game's package, which names leave out since it may move.
	ownPath, ownName string

	random    *rand.Rand
	types     map[string]reflect.Type
	functions map[string]reflect.Value
	names     map[reflect.Type]string
	inner     []place // that Encode has met within other values; kept for its memory
}

// NewCodec returns a codec for a state, and the actor's random numbers.
func NewCodec(state any, random *rand.Rand) *Codec {
	t := reflect.TypeOf(state)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, _, _ := strings.Cut(t.String(), ".")
	c := &Codec{random: random, types: map[string]reflect.Type{}, functions: map[string]reflect.Value{}, names: map[reflect.Type]string{}}
	c.ownPath, c.ownName = t.PkgPath(), name
	c.Learn(common...)
	c.Learn(codec.Registered()...)
	c.Learn(state)
	return c
}

// SetRandom has the codec go on with another actor of the same game.
func (c *Codec) SetRandom(random *rand.Rand) { c.random = random }

func (c *Codec) name(t reflect.Type) string {
	name, ok := c.names[t]
	if !ok {
		name = c.withoutOwn(t.String())
		c.names[t] = name
	}
	return name
}

func (c *Codec) functionName(f reflect.Value) string {
	return path.Base(c.withoutOwn(runtime.FuncForPC(f.Pointer()).Name()))
}

func (c *Codec) withoutOwn(name string) string {
	return pretty.WithoutPackage(pretty.WithoutPackage(name, c.ownPath), c.ownName)
}

// Learn lets Decode make the types and functions that are in the examples.
func (c *Codec) Learn(examples ...any) {
	seen := map[place]bool{}
	var encoder codec.Encoder
	encoder.Special = func(v reflect.Value) (any, bool, error) {
		c.learnType(v.Type())
		switch kind := v.Kind(); {
		case kind == reflect.Func && !v.IsNil():
			c.functions[c.functionName(v)] = reflect.ValueOf(v.Interface())
		case kind == reflect.Interface && !v.IsNil():
			_, _ = encoder.Encode(v.Elem()) // Only the visit matters.
		case !clone.IsData(v.Type()), kind == reflect.Chan, kind == reflect.String:
		case kind == reflect.Pointer && !v.IsNil() && seen[target(v)]:
		default:
			if kind == reflect.Pointer && !v.IsNil() {
				seen[target(v)] = true
			}
			return nil, false, nil
		}
		return nil, true, nil
	}
	for _, example := range examples {
		_, _ = encoder.Encode(reflect.ValueOf(&example).Elem()) // Likewise.
	}
}

func (c *Codec) learnType(t reflect.Type) {
	if c.types[c.name(t)] == t {
		return
	}
	if c.types[c.name(t)] = t; !clone.IsData(t) {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			c.learnType(field.Type)
		}
	case reflect.Map:
		c.learnType(t.Key())
		fallthrough
	case reflect.Pointer, reflect.Slice, reflect.Array:
		c.learnType(t.Elem())
	default:
	}
}

// typeNamed returns nil for a type that it does not know.
func (c *Codec) typeNamed(name string) reflect.Type {
	name = c.withoutOwn(name) // Files of format 1 may have it after the dots of a variadic function.
	if t := c.types[name]; t != nil {
		return t
	}
	c.learnLinked(strings.TrimLeft(name, "*[]"))
	if t := c.types[name]; t != nil {
		return t
	}
	if base, ok := strings.CutPrefix(name, "*"); ok && c.types[base] != nil {
		return reflect.PointerTo(c.types[base])
	}
	if base, ok := strings.CutPrefix(name, "[]"); ok && c.types[base] != nil {
		return reflect.SliceOf(c.types[base])
	}
	return nil
}

func (c *Codec) learnLinked(name string) {
	if c.Linked == nil || c.types[name] != nil {
		return
	}
	for t := range c.Linked {
		if strings.HasSuffix(t.String(), name) && c.name(t) == name {
			c.types[name] = t
		}
	}
}
