package clone

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

const widgetsPath = "github.com/gamebook/gamebook/widgets"

// A Class says how values of a type are copied.
type Class int

// The classes of types.
const (
	Data    Class = iota // part by part
	Frozen               // as it is, since what it points to never changes
	Handle               // as it is, since it stands for something of Gamebook's
	Foreign              // not at all, since it stands for something of the system's
)

var classes sync.Map // by type

// ClassOf returns the class of t.
func ClassOf(t reflect.Type) Class {
	class, ok := classes.Load(t)
	if !ok {
		class = classify(t)
		classes.Store(t, class)
	}
	return class.(Class)
}

func classify(t reflect.Type) Class {
	base, isPointer := t, t.Kind() == reflect.Pointer
	if isPointer {
		base = t.Elem()
	}
	path := base.PkgPath()
	root, _, _ := strings.Cut(path, "/")
	switch {
	case base.Kind() != reflect.Struct:
		return Data
	case strings.HasPrefix(path, widgetsPath):
		if isHandle(base) {
			return Handle
		}
	case path == "time" && (base.Name() == "Location" || base.Name() == "Time" && !isPointer),
		slices.Contains([]string{"errors", "fmt", "reflect", "regexp", "unique", "embed"}, path):
		return Frozen
	case isPointer && path != "net/url" && path != "net/netip" && slices.Contains([]string{"os", "net", "context", "log", "runtime", "testing"}, root):
		return Foreign
	}
	return Data
}

// isHandle reports whether a struct embeds one of the references through which
// widgets, sources and their like reach their insides.
func isHandle(t reflect.Type) bool {
	if strings.HasPrefix(t.PkgPath(), widgetsPath+"/internal/") && slices.Contains([]string{"Ref", "Slot"}, t.Name()) {
		return true
	}
	for field := range t.Fields() {
		if field.Anonymous && field.Type.Kind() == reflect.Struct && !field.IsExported() && isHandle(field.Type) {
			return true
		}
	}
	return false
}

// A plan lists the places in a type that refer to other memory.
type plan struct {
	size  uintptr
	slots []slot
	flat  bool // they are all strings, so the bits are a whole copy
}

type slot struct {
	offset uintptr
	kind   reflect.Kind // Invalid for a Foreign pointer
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
	switch class := ClassOf(t); {
	case class == Foreign:
		s.kind = reflect.Invalid
	case class != Data, t.Size() == 0, s.kind <= reflect.Complex128:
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
