package tree

import "reflect"

// IsLive reports whether v is a widget or a layout, which a display can follow to its successor.
func IsLive(v any) bool {
	if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer && r.IsNil() {
		return false
	}
	_, isWidget := v.(holder)
	_, isLayout := v.(arranger)
	return isWidget || isLayout
}

// An Identity tells one widget or layout from another. The zero value is of neither.
type Identity struct {
	Widget *Widget
	layout *any // its first value
}

// IdentityOf takes any value, and draws nothing.
func IdentityOf(v any) Identity {
	if !IsLive(v) {
		return Identity{}
	}
	if layout, ok := v.(arranger); ok {
		return Identity{layout: layout.arrangement().first()}
	}
	return Identity{Widget: v.(holder).widget()}
}

func (a Arrangement) first() *any {
	if len(a.values) == 0 {
		return nil
	}
	return &a.values[0]
}

// Identity returns that of the value which p was captured from.
func (p Picture) Identity() Identity { return Identity{p.Widget, p.layout} }

// Swap returns p with others in place of the widgets and layouts that it is or
// holds, and calls met for each of those.
func (p Picture) Swap(others map[Identity]Picture, met func(Identity)) Picture {
	if other, ok := others[p.Identity()]; ok {
		met(p.Identity())
		return other
	}
	if p.items != nil {
		items := make([]Picture, len(*p.items))
		for i, item := range *p.items {
			items[i] = item.Swap(others, met)
		}
		p.items = &items
	}
	return p
}
