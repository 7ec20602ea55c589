// Package codec converts between Go values, unexported fields included, and the
// trees that encoding/json reads and writes: nil, bool, json.Number, string,
// []any and map[string]any. Files depend on the mapping, so it must not change.
package codec

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"unicode/utf8"
	"unsafe"
)

// Parse reads one JSON value, which may follow a byte order mark.
func Parse(data []byte) (tree any, err error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !utf8.Valid(data) {
		return nil, errors.New("it is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")), err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("it is cut off")
	}
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return nil, errors.New("there is more text after its end")
	}
	return tree, err
}

// Format writes a tree as JSON and a newline.
func Format(tree any, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(tree)
	return text.Bytes(), err
}

// longestPath is how many characters of a path an error shows.
const longestPath = 120

// A FieldError says which part of a value is at fault.
type FieldError struct {
	Path    string // such as ".top[2].when"; empty for the whole
	Problem string // completes a sentence about that part
}

func (e *FieldError) Error() string {
	path := []rune(e.Path)
	switch {
	case len(path) == 0:
		return "the value " + e.Problem
	case path[0] == '.':
		path = path[1:]
	}
	if len(path) > longestPath {
		path = append(path[:longestPath], '…')
	}
	return "the field " + string(path) + " " + e.Problem
}

// Problem returns a FieldError about the value in hand.
func Problem(format string, args ...any) error {
	return &FieldError{Problem: fmt.Sprintf(format, args...)}
}

// Within puts step before the path of err, if that is a FieldError.
func Within(step string, err error) error {
	if field, ok := errors.AsType[*FieldError](err); ok {
		field.Path = step + field.Path[:min(len(field.Path), 8*longestPath)]
	}
	return err
}

// Field returns a field of an addressable struct, which can be read and set even
// if it is unexported.
func Field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

// Addressable returns v, or a copy that has an address.
func Addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

type text interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// isText reports whether t is a struct with a text form of its own, like
// time.Time. One that it may have from an embedded field would lose the others.
func isText(t reflect.Type) bool {
	iface := reflect.TypeFor[text]()
	if t.Kind() != reflect.Struct || !reflect.PointerTo(t).Implements(iface) {
		return false
	}
	for field := range t.Fields() {
		if field.Anonymous && (field.Type.Implements(iface) || reflect.PointerTo(field.Type).Implements(iface)) {
			return false
		}
	}
	return true
}
