package session

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"weak"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// maxFollowers bounds what a loop around Show can leave behind.
const maxFollowers = 1000

// variables is what a host with a notebook's variables has besides.
type variables interface {
	// Followed returns the calling goroutine's cell, a context that is done when
	// its outputs are, and the places that those follow. A place is a variable or a
	// field, as in "table.keys", and maps to a pointer to the variable.
	Followed() (cell string, life context.Context, pointers map[string]any)
}

// A follower is an output, or one value of a link, that shows the widgets of another cell's variables.
type follower struct {
	cell string
	life context.Context
	// move shows another widget instead.
	move func(*tree.Widget)

	// Guarded by following.
	picture tree.Picture
	frame   *tree.Widget               // shows picture, if that is a layout
	places  map[string][]tree.Identity // what each held when it was last shown
}

// A maker is the cell that last put a widget in a variable.
type maker struct {
	cell   string
	widget weak.Pointer[tree.Widget]
}

// follow keeps an output, in which widget shows p, in step with the variables that p came from.
func (w *Widgets) follow(p tree.Picture, widget *tree.Widget, move func(*tree.Widget)) {
	host, ok := w.host.(variables)
	if !ok {
		return
	}
	cell, life, pointers := host.Followed()
	f := &follower{cell: cell, life: life, move: move, picture: p, places: map[string][]tree.Identity{}}
	if p.Format == tree.Layout {
		f.frame = widget
	}
	for place, pointer := range pointers {
		f.places[place] = identities(valuesAt(pointer, place))
	}
	if len(f.places) == 0 {
		return
	}
	w.following.Lock()
	defer w.following.Unlock()
	w.followers = keepLast(append(w.followers, f), maxFollowers)
}

// Rebind says that a cell has set a variable. It returns the other cells whose
// outputs showed the variable's widgets, and now show all the new ones.
func (w *Widgets) Rebind(cell, name string, pointer any) (cells []string) {
	w.following.Lock()
	w.succeed(cell, name, pointer)
	w.followers = slices.DeleteFunc(w.followers, func(f *follower) bool { return f.life.Err() != nil })
	successors := map[string][]any{}
	for _, f := range w.followers {
		for place := range f.places {
			if place == name || strings.HasPrefix(place, name+".") {
				successors[place] = valuesAt(pointer, place)
			}
		}
	}
	w.following.Unlock()
	if len(successors) == 0 {
		return nil
	}
	pictures := map[string][]tree.Picture{}
	for place, values := range successors {
		pictures[place] = captureLive(values) // with no lock, as it may run the user's views
	}

	w.following.Lock()
	defer w.following.Unlock()
	isWhole := map[string]bool{}
	for _, f := range w.followers {
		if shows, follows := f.rebind(pictures); shows {
			before, known := isWhole[f.cell]
			isWhole[f.cell] = follows && (before || !known)
		}
	}
	maps.DeleteFunc(isWhole, func(_ string, whole bool) bool { return !whole })
	return slices.Sorted(maps.Keys(isWhole))
}

// succeed tells a widget of the one that its own cell made before it.
func (w *Widgets) succeed(cell, name string, pointer any) {
	last := w.makers[name]
	delete(w.makers, name)
	variable := reflect.ValueOf(pointer).Elem()
	if variable.Kind() != reflect.Pointer {
		return
	}
	widget := tree.IdentityOf(variable.Interface()).Widget
	if widget == nil {
		return
	}
	if old := last.widget.Value(); old != nil && last.cell == cell {
		widget.Succeed(old)
	}
	w.makers[name] = maker{cell, weak.Make(widget)}
}

// rebind reports whether f shows any of these places, and whether each had a successor.
func (f *follower) rebind(successors map[string][]tree.Picture) (shows, follows bool) {
	swaps, lost := map[tree.Identity]tree.Picture{}, map[tree.Identity]tree.Picture{}
	for place, pictures := range successors {
		held, ok := f.places[place]
		fits := ok && len(pictures) == len(held)
		for i, old := range held {
			switch {
			case old == tree.Identity{}:
			case fits:
				swaps[old], held[i] = pictures[i], pictures[i].Identity()
			default:
				lost[old] = tree.Picture{}
			}
		}
	}
	follows = true
	f.picture.Swap(lost, func(tree.Identity) { shows, follows = true, false })
	isNew := false
	f.picture = f.picture.Swap(swaps, func(old tree.Identity) {
		shows, isNew = true, isNew || swaps[old].Identity() != old
	})
	if isNew {
		f.show()
	}
	return shows, follows
}

func (f *follower) show() {
	switch {
	case f.picture.Format == tree.Nested:
		f.frame = nil
		f.move(f.picture.Widget)
	case f.frame == nil:
		f.frame = f.picture.Live()
		f.move(f.frame)
	default:
		f.frame.Set(f.picture)
	}
}

func identities(values []any) []tree.Identity {
	held := make([]tree.Identity, len(values))
	for i, v := range values {
		held[i] = tree.IdentityOf(v)
	}
	return held
}

// captureLive returns nil unless all the values are widgets or layouts that can be drawn.
func captureLive(values []any) (pictures []tree.Picture) {
	defer func() {
		if recover() != nil { // The cell that is running did not ask for this drawing.
			pictures = nil
		}
	}()
	for _, v := range values {
		if !tree.IsLive(v) {
			return nil
		}
		pictures = append(pictures, tree.Capture(v))
	}
	return pictures
}

// valuesAt returns what a place holds, which are its elements if it is a slice or an array.
func valuesAt(variable any, place string) []any {
	v := reflect.ValueOf(variable).Elem()
	for _, name := range strings.Split(place, ".")[1:] {
		v = reflect.Indirect(v)
		if v.Kind() != reflect.Struct {
			return nil
		}
		field, ok := v.Type().FieldByName(name)
		if !ok {
			return nil
		}
		hidden, err := v.FieldByIndexErr(field.Index)
		if err != nil {
			return nil
		}
		v = reflect.NewAt(hidden.Type(), hidden.Addr().UnsafePointer()).Elem() // It may be unexported.
	}
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Array {
		return []any{v.Interface()}
	}
	var values []any
	for _, element := range v.Seq2() {
		values = append(values, element.Interface())
	}
	return values
}
