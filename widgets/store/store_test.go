package store_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/store"
)

// folder gives the test a store of its own, and returns the path of the name "x".
func folder(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("GAMEBOOK_STORE", dir)
	return filepath.Join(dir, "x.json")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func wantStored[T any](t *testing.T, want T) {
	t.Helper()
	if got, err := store.Load[T]("x"); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

type (
	point struct{ x, y int }
	entry struct {
		time.Time
		name string
	}
	everything struct {
		Best        int
		seed        uint64
		muted       bool
		speed, far  float64
		small       float32
		turn        complex128
		played      time.Duration
		top         []entry
		none, empty []byte
		board       [2][2]uint8
		byName      map[string]int
		byLevel     map[int]string
		walls       map[point]bool
		last, never *point
	}
)

var sample = everything{
	Best: -7, seed: math.MaxUint64, muted: true, speed: 0.1, far: math.Inf(1), small: 0.3, turn: 1i, played: time.Minute,
	top:  []entry{{time.Date(2026, 3, 4, 5, 6, 7, 8, time.UTC), `Zoë <"&">`}},
	none: nil, never: nil, empty: []byte{}, board: [2][2]uint8{{1, 2}, {3, 4}},
	byName: map[string]int{"": 1, "7": 2}, byLevel: map[int]string{-1: "a"}, walls: map[point]bool{{1, 2}: true}, last: &point{3, 4},
}

func TestFormat1(t *testing.T) {
	fixture := read(t, "testdata/format1.json")
	path := folder(t)
	wantStored(t, everything{})
	must(t, store.Save("x", &sample))
	if got := read(t, path); got != fixture {
		t.Errorf("Save wrote\n%s", got)
	}
	for _, text := range []string{fixture, "\uFEFF" + strings.ReplaceAll(fixture, "\n", "\r\n"), strings.Replace(fixture, "-7", "-7.0", 1)} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		wantStored(t, sample)
	}
	must(t, store.Save("x", nil))
	wantStored(t, everything{})
}

func TestUpdateKeepsFieldsThatItsTypeLacks(t *testing.T) {
	type wide struct {
		best   int
		theme  string
		top    []point
		byName map[string]*point
		pair   [2]point
	}
	type half struct{ x int }
	type narrow struct {
		best, gained float64
		top          []half
		byName       map[string]*half
		pair         [1]half
	}
	folder(t)
	must(t, store.Save("x", wide{1, "dark", []point{{9, 90}, {5, 50}, {2, 20}}, map[string]*point{"a": {1, 2}, "b": {3, 4}}, [2]point{{1, 2}, {3, 4}}}))
	must(t, store.Update("x", func(n *narrow) {
		n.best += 1 + n.gained
		n.top = slices.Insert(n.top, 1, half{7})[:3]
		n.byName["a"].x, n.pair[0].x = 8, 6
		delete(n.byName, "b")
	}))
	wantStored(t, wide{2, "dark", []point{{9, 90}, {7, 0}, {5, 50}}, map[string]*point{"a": {8, 2}}, [2]point{{6, 2}, {3, 4}}})
}

func TestRefusalsLeaveTheValue(t *testing.T) {
	type node struct{ next *node }
	loop := &node{}
	loop.next = loop
	folder(t)
	must(t, store.Save("x", point{300, 2}))
	for want, value := range map[string]any{
		"field on[0].hit is a func()":  struct{ on []struct{ hit func() } }{[]struct{ hit func() }{{func() {}}}},
		"field c is a chan int":        struct{ c chan int }{make(chan int)},
		"field [k] is an interface":    map[string]any{"k": 1},
		"is a string that is not UTF":  "\xff",
		"leads back to itself":         loop,
		"past the limit of 4 MiB":      strings.Repeat("x", 4<<20),
		"two keys that are both writt": map[*int]int{new(1): 1, new(1): 2},
	} {
		wantError(t, store.Save("x", value), want)
	}
	_, err := store.Load[struct{ x uint8 }]("x")
	wantError(t, err, "the field x holds 300, which does not fit its type uint8")
	wantError(t, store.Update("x", func(*struct{ y string }) { t.Error("called") }), "the field y holds 2")
	wantError(t, store.Update[point]("x", nil), "needs a function")
	must(t, store.Update("x", func(*point) { wantError(t, store.Save("x", 1), "cannot write the same name") }))
	func() {
		defer func() { _ = recover() }()
		_ = store.Update("x", func(p *point) { p.x = 0; panic("in the game") })
	}()
	must(t, store.Update("x", func(p *point) { p.y++ }))
	wantStored(t, point{300, 3})
}

func TestNames(t *testing.T) {
	folder(t)
	for _, name := range []string{"", "..", "../x", "a/b", `a\b`, ".x", "-x", "a b", "a\x00", "\xff", strings.Repeat("a", 101)} {
		wantError(t, store.Save(name, 1), "a name is 1 to 100 bytes")
	}
	for _, name := range []string{"2048", "snake.v2", "pong-deluxe_1", "蛇"} {
		must(t, store.Save(name, 1))
	}
}

func TestPlace(t *testing.T) {
	home, data := t.TempDir(), t.TempDir()
	t.Setenv("GAMEBOOK_STORE", "")
	t.Setenv("HOME", home)
	for xdg, dir := range map[string]string{"": home + "/.local/share", data: data} {
		t.Setenv("XDG_DATA_HOME", xdg)
		must(t, store.Save("x", 1))
		if got := read(t, dir+"/gamebook/store/x.json"); !strings.Contains(got, `"value": 1`) {
			t.Errorf("the file holds %s", got)
		}
	}
}

func TestDamagedFilesAreKeptAside(t *testing.T) {
	calls := []func() error{
		func() error { _, err := store.Load[int]("x"); return err },
		func() error { return store.Save("x", 1) },
		func() error { return store.Update("x", func(n *int) { *n++ }) },
	}
	texts := []string{"", `{"format": 1, "val`, "{\n,}", `{"best": 3}`, `{"format": 1}`, `{"format": 1, "value": 1}}`, "{\"format\": 1, \"value\": \"Zo\xeb\"}"}
	path := folder(t)
	for i, text := range texts {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		err := calls[i%len(calls)]()
		aside := path + ".damaged-" + string(rune('1'+i))
		wantError(t, err, filepath.Base(aside))
		if !errors.Is(err, store.ErrDamaged) || read(t, aside) != text {
			t.Errorf("%q: got %v, and %q aside", text, err, read(t, aside))
		}
		wantStored(t, 0)
	}
}

func TestNewerAndOversizedFilesAreUntouched(t *testing.T) {
	path := folder(t)
	for want, text := range map[string]string{"has format 2": `{"format": 2}`, "limit of 4 MiB": strings.Repeat(" ", 4<<20+1)} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := store.Load[int]("x")
		wantError(t, err, want)
		wantError(t, store.Save("x", 1), want)
		wantError(t, store.Update("x", func(*int) {}), want)
		if read(t, path) != text {
			t.Errorf("%s: the file has changed", want)
		}
	}
}

func TestAReplayWritesNothing(t *testing.T) {
	folder(t)
	must(t, store.Save("x", 1))
	seen := 0
	scope.Replay(nil, func() {
		must(t, store.Save("x", 2))
		must(t, store.Update("x", func(n *int) { seen, *n = *n, 3 }))
	})
	if wantStored(t, 1); seen != 1 {
		t.Errorf("Update saw %d, want 1", seen)
	}
}
