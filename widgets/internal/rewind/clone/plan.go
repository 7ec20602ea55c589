package clone

import (
	"reflect"

	"github.com/gamebook/gamebook/internal/opaque"
)

// IsData reports whether values of a type are copied part by part. One that holds
// something of the system's in place has been copied by its owner anyway.
func IsData(t reflect.Type) bool {
	class := opaque.Of(t)
	return class == opaque.Data || class >= opaque.Service && t.Kind() != reflect.Pointer
}

// A plan lists the places in a type that refer to other memory.
type plan struct {
	size  uintptr
	slots []slot
	flat  bool // they are all strings, so the bits are a whole copy
}

type slot struct {
	offset uintptr
	kind   reflect.Kind // Invalid for a pointer to something that cannot be copied
	typ    reflect.Type
	path   string
	elem   *plan // found when first needed, since types can be recursive
}

func (c *Copier) planOf(t reflect.Type) *plan {
	if t == c.lastType {
		return c.lastPlan
	}
	p := c.plans[t]
	if p == nil {
		p = &plan{size: t.Size(), flat: true}
		c.addSlots(p, t, 0, "")
		if c.plans == nil {
			c.plans = map[reflect.Type]*plan{}
		}
		c.plans[t] = p
	}
	c.lastType, c.lastPlan = t, p
	return p
}

func (c *Copier) elemOf(s *slot) *plan {
	if s.elem == nil {
		s.elem = c.planOf(s.typ.Elem())
	}
	return s.elem
}

func (c *Copier) addSlots(p *plan, t reflect.Type, offset uintptr, path string) {
	s := slot{offset: offset, kind: t.Kind(), typ: t, path: path}
	switch {
	case opaque.Of(t) >= opaque.Service && s.kind == reflect.Pointer:
		s.kind = reflect.Invalid
	case !IsData(t), t.Size() == 0, s.kind <= reflect.Complex128:
		return
	case s.kind == reflect.Struct:
		for field := range t.Fields() {
			c.addSlots(p, field.Type, offset+field.Offset, path+"."+field.Name)
		}
		return
	case s.kind == reflect.Array && len(c.elemOf(&s).slots) == 0:
		return
	}
	p.slots = append(p.slots, s)
	p.flat = p.flat && (s.kind == reflect.String || s.kind == reflect.Array && s.elem.flat)
}
