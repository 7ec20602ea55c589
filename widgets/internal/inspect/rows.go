package inspect

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/internal/opaque"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

const (
	maxRows     = 500
	maxChildren = 100
	maxKeys     = 10_000 // of a map that is worth sorting
	maxDepth    = 32
	maxText     = 80
)

// A row is one value. Its ID comes from its path, and so outlasts changes around it.
type row struct {
	ID       string `json:"id"`
	Depth    int    `json:"depth"`
	Name     string `json:"name"`
	Text     string `json:"text"`
	Folds    bool   `json:"folds,omitempty"`
	IsOpen   bool   `json:"isOpen,omitempty"`
	IsNumber bool   `json:"isNumber,omitempty"` // and can be edited
}

// A walker lists the rows that are in sight, and may edit one on its way.
type walker struct {
	open map[string]bool
	rows []row

	editID, editText string
	edited           bool
	problem          string
}

func (w *walker) root(v reflect.Value) {
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		v = v.Elem()
	}
	if v.Kind() == reflect.Struct {
		w.children(readable(v), "", 0)
	} else {
		w.visit(v, "", "state", 0)
	}
}

// readable returns v, or a copy of it, with an address through which its unexported fields can be read.
func readable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	}
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

// visitCopy is visit for a value with no address. store takes it back if it has been edited.
func (w *walker) visitCopy(v reflect.Value, parent, name string, depth int, store func(reflect.Value)) {
	own, wasEdited := readable(v), w.edited
	if w.visit(own, parent, name, depth); w.edited != wasEdited {
		store(own)
	}
}

func (w *walker) visit(v reflect.Value, parent, name string, depth int) {
	if len(w.rows) >= maxRows {
		w.rows = append(w.rows[:maxRows], row{ID: "end", Name: "…", Text: fmt.Sprintf("past the limit of %d rows", maxRows)})
		return
	}
	v = readable(v)
	for hops := 0; v.Kind() == reflect.Pointer && !v.IsNil() && opaque.Of(v.Type()) == opaque.Data && hops < maxDepth; hops++ {
		v = v.Elem()
	}
	if v.Kind() == reflect.Interface && !v.IsNil() && (v.Elem().Kind() != reflect.Pointer || v.Elem().Type().Elem().Kind() != reflect.Interface) {
		w.visitCopy(v.Elem(), parent, name, depth, v.Set)
		return
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, parent, name)
	r := row{ID: strconv.FormatUint(hash.Sum64(), 36), Depth: depth, Name: pretty.Cut(name, maxText)}
	r.IsNumber = v.CanInt() || v.CanUint() || v.CanFloat()
	if r.IsNumber && r.ID == w.editID {
		if w.edited = setNumber(v, strings.TrimSpace(w.editText)); !w.edited {
			w.problem = fmt.Sprintf("%s is a %s, and cannot be %.40q.", r.Name, pretty.Type(v.Type()), w.editText)
		}
	}
	r.Text, r.Folds = describe(v)
	r.Folds = r.Folds && depth < maxDepth
	r.IsOpen = r.Folds && w.open[r.ID]
	if w.rows = append(w.rows, r); r.IsOpen {
		w.children(v, r.ID, depth+1)
	}
}

func (w *walker) children(v reflect.Value, id string, depth int) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if name := v.Type().Field(i).Name; name != "_" {
				w.visit(v.Field(i), id, name, depth)
			}
		}
		return
	}
	shown := min(v.Len(), maxChildren)
	if v.Kind() == reflect.Map {
		type key struct {
			reflect.Value
			text string
		}
		var keys []key
		for _, k := range v.MapKeys() {
			keys = append(keys, key{k, strings.Join(strings.Fields(pretty.Value(k.Interface())), " ")})
		}
		slices.SortFunc(keys, func(a, b key) int {
			if a.CanInt() {
				return cmp.Compare(a.Int(), b.Int())
			}
			return cmp.Compare(a.text, b.text)
		})
		for _, k := range keys[:shown] {
			if value := v.MapIndex(k.Value); value.IsValid() { // A NaN finds none.
				w.visitCopy(value, id, k.text, depth, func(edited reflect.Value) { v.SetMapIndex(k.Value, edited) })
			}
		}
	} else {
		for i := range shown {
			w.visit(v.Index(i), id, strconv.Itoa(i), depth)
		}
	}
	if shown < v.Len() {
		w.rows = append(w.rows, row{ID: id + "+", Depth: depth, Name: "…", Text: fmt.Sprint(v.Len()-shown, " more")})
	}
}

// describe calls none of the game's methods.
func describe(v reflect.Value) (text string, folds bool) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Duration](), v.Type() == reflect.TypeFor[time.Time]():
		return fmt.Sprint(v.Interface()), false
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), false
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), false
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', 7, v.Type().Bits()), false
	case v.CanComplex():
		return fmt.Sprint(v.Complex()), false
	case kind == reflect.Bool:
		return strconv.FormatBool(v.Bool()), false
	case kind == reflect.String:
		return strconv.Quote(pretty.Cut(v.String(), maxText)), false
	case kind == reflect.Struct:
		return pretty.Type(v.Type()), v.NumField() > 0 && opaque.Of(v.Type()) == opaque.Data
	case kind != reflect.Array && v.IsZero():
		return "nil", false
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Map:
		return fmt.Sprintf("%s (%d)", pretty.Type(v.Type()), v.Len()), v.Len() > 0 && (kind != reflect.Map || v.Len() <= maxKeys)
	default:
		return pretty.Type(v.Type()), false
	}
}

// setNumber reports whether v's type can hold the text.
func setNumber(v reflect.Value, text string) bool {
	var number any
	var err error
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		number, err = time.ParseDuration(text)
	case v.CanInt():
		number, err = strconv.ParseInt(text, 10, v.Type().Bits())
	case v.CanUint():
		number, err = strconv.ParseUint(text, 10, v.Type().Bits())
	case strings.ContainsAny(text, "nN"): // NaN and Inf
		return false
	default:
		number, err = strconv.ParseFloat(text, v.Type().Bits())
	}
	if err == nil {
		v.Set(reflect.ValueOf(number).Convert(v.Type()))
	}
	return err == nil
}
