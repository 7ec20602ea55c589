package clone

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
)

type (
	piece struct {
		n    int
		next *piece
	}
	boxed  struct{ of *piece }
	tangle struct {
		pair                  [2]piece
		list                  []piece
		front, middle         []int
		inPair, inList, alone *piece
		number                *int
		self                  *tangle
		things                []any
		byPiece               map[*piece][]int
		counts, again         map[string]int
		random                *rand.Rand
		when                  time.Time
		frame                 *widgets.Frame
		err                   error
		ease                  func(float64) float64
	}
)

func newTangle() *tangle {
	numbers := []int{1, 2, 3, 4}
	s := &tangle{list: make([]piece, 30, 40), front: numbers[:3:3], middle: numbers[1:], alone: &piece{n: 7}, counts: map[string]int{"a": 1}}
	for i := range s.list {
		s.list[i].next = &piece{n: i, next: s.alone}
	}
	s.inPair, s.inList, s.number, s.self, s.alone.next, s.again = &s.pair[1], &s.list[2], &s.alone.n, s, s.alone, s.counts
	s.things, s.byPiece = []any{s.alone, boxed{s.inPair}, s.counts, 3, nil, (*piece)(nil)}, map[*piece][]int{s.alone: s.middle}
	s.random, s.when, s.frame, s.err, s.ease = rand.New(rand.NewPCG(1, 2)), time.Now(), widgets.NewFrame(), io.EOF, math.Abs
	return s
}

func detached[T any](t *testing.T, c *Copier, v T) T {
	t.Helper()
	if _, err := c.Detach(&v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestACopyHasTheShapeOfItsOriginal(t *testing.T) {
	original := newTangle()
	s := detached(t, &Copier{}, original)
	if err := Diff(s, original); err != nil {
		t.Fatal(err)
	}
	s.inPair.n, s.inList.n, *s.number, s.front[1], s.again["a"] = 1, 2, 3, 4, 5
	for what, holds := range map[string]bool{
		"a pointer into an array":   s.pair[1].n == 1 && s.things[1].(boxed).of == s.inPair,
		"a pointer into a slice":    s.list[2].n == 2 && cap(s.list) == 40,
		"a pointer to a field":      s.alone.n == 3,
		"cycles":                    s.self == s && s.alone.next == s.alone && s.list[29].next.next == s.alone && s.things[0] == s.alone,
		"overlapping slices":        s.middle[0] == 4 && s.middle[2] == 4 && s.byPiece[s.alone][0] == 4,
		"a shared map":              s.counts["a"] == 5 && s.things[2].(map[string]int)["a"] == 5,
		"random numbers of its own": s.random.Uint64() == original.random.Uint64(),
		"what is not copied":        s.frame == original.frame && errors.Is(s.err, io.EOF) && s.when == original.when && s.ease(-1) == 1,
	} {
		if !holds {
			t.Errorf("the copy lacks %s", what)
		}
	}
	fresh := newTangle()
	fresh.when = original.when
	fresh.random.Uint64()
	if err := Diff(original, fresh); err != nil {
		t.Errorf("the original has changed: %v", err)
	}
}

func TestDetachIntoKeepsTheAddress(t *testing.T) {
	from, into := newTangle(), &tangle{}
	root := from
	if _, err := new(Copier).DetachInto(&root, from, into); err != nil || root != into || into.self != into || into.inPair != &into.pair[1] {
		t.Errorf("the copy is not in place; error %v", err)
	}
}

func TestCopiesShareWhatHasNotChanged(t *testing.T) {
	type level struct {
		tiles []int
		walls map[int]string
		log   string
	}
	c, live := &Copier{Share: true}, &level{make([]int, 10_000), map[int]string{}, strings.Repeat("x", 10_000)}
	for i := range 1000 {
		live.walls[i] = ""
	}
	cost := func() (*level, int) {
		copied := live
		bytes, _ := c.Detach(&copied)
		return copied, bytes
	}
	first, whole := cost()
	if _, same := cost(); whole < 120_000 || same > 200 {
		t.Errorf("the first copy takes %d bytes and the second %d", whole, same)
	}
	live.tiles[5], live.walls[5], live.log = 1, "door", live.log+"y"
	if last, changed := cost(); changed < 120_000 || !reflect.DeepEqual(last, live) || first.tiles[5] != 0 || first.walls[5] != "" {
		t.Errorf("the copy after a change takes %d bytes, or is mixed up with the first", changed)
	}
}

func TestASeriesIsQuickOnlyWhereThatIsRight(t *testing.T) {
	type state struct {
		n     int
		name  string
		rows  [2][]int
		one   *int
		other any
	}
	live, random := &state{rows: [2][]int{{0}, {0}}, one: new(0)}, rand.New(rand.NewPCG(1, 1))
	changes := []func(n int){
		func(n int) { live.name = strings.Repeat("x", n%3) },
		func(n int) { live.rows[n%2][0] = n },
		func(n int) { live.rows[n%2] = append(live.rows[n%2][:1], make([]int, n%3)...) },
		func(n int) { *live.one = n },
		func(n int) { live.one = []*int{new(n), &live.n, &live.rows[0][0]}[n%3] },
		func(n int) { live.other = []any{nil, n, new(n), []int{n}, map[int]int{}, nil}[n%6] },
		func(n int) {
			switch other := live.other.(type) {
			case *int:
				*other = n
			case []int:
				other[0] = n
			case map[int]int:
				other[0] = n
			}
		},
	}
	var series Series
	var got, want []any
	quick := 0
	for range 3000 {
		if live.n++; random.IntN(2) == 0 {
			changes[random.IntN(len(changes))](random.IntN(1000))
		}
		copied, _ := series.Quick(live)
		if copied != nil {
			quick++
		} else {
			copied = live
			if _, err := series.Detach(&copied); err != nil {
				t.Fatal(err)
			}
			series.Learn(live, copied)
		}
		got, want = append(got, copied), append(want, detached(t, &Copier{}, live))
	}
	if err := Diff(got, want); err != nil || quick < 300 {
		t.Errorf("%d copies were quick; the difference is: %v", quick, err)
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	type rock struct{ onHit func() }
	hits := 0
	var long *piece
	for range maxDepth + 1 {
		long = &piece{next: long}
	}
	for want, value := range map[string]any{
		"the field rocks[1].onHit is a closure":          &struct{ rocks []rock }{[]rock{{}, {func() { hits++ }}}},
		`the field by["a"] is a chan int`:                struct{ by map[string]any }{map[string]any{"a": make(chan int)}},
		"the field log is a *os.File, which cannot be c": struct{ log io.Writer }{os.Stdout},
		"nested more than 100000 deep":                   long,
	} {
		if _, err := new(Copier).Detach(&value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDiffNamesTheField(t *testing.T) {
	for want, change := range map[string]func(*tangle){
		"the field list[3].next.n is 9, and was 3":  func(s *tangle) { s.list[3].next.n = 9 },
		`the field things[2]["a"] is 2, and was 1`:  func(s *tangle) { s.counts["a"]++ },
		`the field counts["b"] is there, and was n`: func(s *tangle) { s.counts = map[string]int{"b": 1} },
		"the field front has 1 elements, and had 3": func(s *tangle) { s.front = s.front[:1] },
		`the field things[3] is "3", and was 3`:     func(s *tangle) { s.things[3] = "3" },
		"the field when is":                         func(s *tangle) { s.when = s.when.Add(1) },
		"the field random.src.hi is":                func(s *tangle) { s.random.Uint64() },
	} {
		original := newTangle()
		s := detached(t, &Copier{}, original)
		change(s)
		if err := Diff(s, original); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := Diff(math.NaN(), math.NaN()); err != nil {
		t.Error(err)
	}
}
