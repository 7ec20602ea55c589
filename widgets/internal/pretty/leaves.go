package pretty

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Cut shortens s to about limit bytes, and says how many it left out.
func Cut(s string, limit int) string {
	kept, rest := split(s, limit)
	return kept + rest
}

func split(s string, limit int) (kept, remark string) {
	if len(s) <= limit {
		return s, ""
	}
	end := limit
	for end > max(0, limit-utf8.UTFMax) && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end], fmt.Sprintf("%s %d more bytes", ellipsis, len(s)-end)
}

// Type returns the name of t as a notebook would write it.
func Type(t reflect.Type) string {
	name := strings.ReplaceAll(t.String(), "interface {}", "any")
	return WithoutPackage(strings.ReplaceAll(name, "[]uint8", "[]byte"), "main")
}

// WithoutPackage drops a package's name or path from the qualified names within name.
func WithoutPackage(name, pkg string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(name, pkg+".")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		if unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune("_/.", last) && !strings.HasSuffix(before, "...") {
			out.WriteString(pkg + ".") // the end of another name, as domain is for main
		}
		name = after
	}
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		return v.IsNil()
	default:
		return false
	}
}

func nilOf(t reflect.Type, at place) node {
	switch {
	case at != alone:
		return node{head: "nil"}
	case t.Kind() == reflect.Map || t.Kind() == reflect.Slice:
		return node{head: Type(t) + "(nil)"}
	default:
		return node{head: "(" + Type(t) + ")(nil)"}
	}
}

// ownDescription calls v's Error or String method, if it has one that works.
func ownDescription(v reflect.Value) (text string, ok bool) {
	if v.NumMethod() == 0 {
		return "", false
	}
	defer func() { _ = recover() }()
	switch v := v.Interface().(type) {
	case error:
		return v.Error(), true
	case fmt.Stringer:
		return v.String(), true
	default:
		return "", false
	}
}

func scalar(v reflect.Value) (text string, ok bool) {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), true
	}
	switch v.Kind() {
	case reflect.Bool:
		return strconv.FormatBool(v.Bool()), true
	case reflect.Float32:
		return fmt.Sprint(float32(v.Float())), true
	case reflect.Float64:
		return fmt.Sprint(v.Float()), true
	case reflect.Complex64:
		return fmt.Sprint(complex64(v.Complex())), true
	case reflect.Complex128:
		return fmt.Sprint(v.Complex()), true
	case reflect.String:
		kept, remark := split(v.String(), maxString)
		return strconv.Quote(kept) + remark, true
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return Type(v.Type()), true
	default:
		return "", false
	}
}
