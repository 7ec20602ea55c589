package pretty

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

type ball struct {
	X, Y float64
}

type link struct {
	next *link
	wait time.Duration
}

type broken struct{ N int }

func (broken) String() string { panic("no") }

func TestValue(t *testing.T) {
	ring := &link{wait: time.Second}
	ring.next = ring
	loop := []any{nil}
	loop[0] = loop
	shared := &ball{}
	tests := []struct {
		value any
		want  string
	}{
		{nil, "nil"},
		{42, "42"},
		{float32(0.1), "0.1"},
		{"a\n\xff", `"a\n\xff"`},
		{[]int{1, 2}, "[]int{1, 2}"},
		{[]byte("a"), "[]byte{97}"},
		{[]int(nil), "[]int(nil)"},
		{(*ball)(nil), "(*ball)(nil)"},
		{ball{1, 2}, "ball{X: 1, Y: 2}"},
		{&ball{1, 2}, "&ball{X: 1, Y: 2}"},
		{[]ball{{1, 2}}, "[]ball{{X: 1, Y: 2}}"},
		{[]any{ball{}, nil, "a"}, `[]any{ball{X: 0, Y: 0}, nil, "a"}`},
		{map[int]string{10: "b", 9: "a"}, `map[int]string{9: "a", 10: "b"}`},
		{map[ball]bool{{2, 0}: true, {1, 5}: false}, "map[ball]bool{{X: 1, Y: 5}: false, {X: 2, Y: 0}: true}"},
		{map[float64]int{math.NaN(): 1}, "map[float64]int{NaN: 1}"},
		{map[any]link{nil: {}}, "map[any]link{nil: {next: nil, wait: 0s}}"},
		{1500 * time.Millisecond, "1.5s"},
		{errors.New("it broke"), "it broke"},
		{broken{1}, "broken{N: 1}"},
		{strings.ToUpper, "func(string) string"},
		{ring, "&link{next: <cycle>, wait: 1s}"},
		{loop, "[]any{<cycle>}"},
		{[]*ball{shared, shared}, "[]*ball{&ball{X: 0, Y: 0}, &ball{X: 0, Y: 0}}"},
		{make([]ball, 6), "[]ball{\n" + strings.Repeat("    {X: 0, Y: 0},\n", 6) + "}"},
		{make([]int, 30), "[]int{\n   " + strings.Repeat(" 0,", 25) + "\n   " + strings.Repeat(" 0,", 5) + "\n}"},
	}
	for _, test := range tests {
		if got := strings.ReplaceAll(Value(test.value), "pretty.", ""); got != test.want {
			t.Errorf("got\n%s\nwant\n%s", got, test.want)
		}
	}
}

func TestHugeValuesAreCut(t *testing.T) {
	var chain *link
	for range 100_000 {
		chain = &link{next: chain}
	}
	var doubling any
	for range 100 {
		doubling = []any{doubling, doubling, doubling}
	}
	wide := map[int]bool{}
	for i := range 50_000 {
		wide[i] = true
	}
	for _, v := range []any{chain, doubling, wide, make([]int, 1e6), slices.Repeat([]string{strings.Repeat("é", 1e6)}, 99)} {
		if got := Value(v); len(got) > 200_000 || !strings.Contains(got, ellipsis) {
			t.Errorf("a %T gave %d bytes: %.200s", v, len(got), got)
		}
	}
}

func TestCutKeepsWholeCharacters(t *testing.T) {
	if got, want := Cut("aéb", 2), "a… 3 more bytes"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPackageMainIsNotNamed(t *testing.T) {
	got := WithoutPackage("map[main.Key]domain.Box[main.Ball,a/main.T,x.main.U,func(...main.V)]", "main")
	if want := "map[Key]domain.Box[Ball,a/main.T,x.main.U,func(...V)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := Type(reflect.TypeFor[[]any]()); got != "[]any" {
		t.Errorf("got %s, want []any", got)
	}
}
