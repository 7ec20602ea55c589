package migrate

import (
	"reflect"
	"sync"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// moved makes both passes. Types of one name in two blocks stand for two versions.
func moved[To any](from any, separates bool) (To, losses) {
	var result reflect.Value
	var m *mover
	regions, replaced := []*region(nil), newMover(nil).replaced
	for _, surveying := range []bool{true, false} {
		m = newMover(newVersions())
		m.surveying, m.separates, m.regions, m.replaced = surveying, separates, regions, replaced
		result, _ = m.converted(reflect.ValueOf(from), reflect.TypeFor[To](), "value")
		m.finish()
		regions = merge(m.noted)
	}
	return result.Interface().(To), m.losses
}

func TestPointersIntoAValueFollowIt(t *testing.T) {
	type metres float64
	type ship struct {
		x     float64
		row   [3]int
		gone  int
		next  *ship
		far   *metres
		pair  *[2]int
		stray *int
	}
	old := &ship{x: 1, row: [3]int{4, 5, 6}}
	old.next, old.far, old.pair, old.stray = old, (*metres)(&old.x), (*[2]int)(old.row[1:]), &old.gone
	{
		type ship struct {
			stray *int
			pair  *[2]int
			far   *metres
			next  *ship
			row   [3]int
			x     float64
		}
		got, lost := moved[*ship](old, false)
		if got.next != got || got.far != (*metres)(&got.x) || &got.pair[0] != &got.row[1] || got.row != old.row || got.stray != &old.gone {
			t.Errorf("got %+v", got)
		}
		if len(lost) != 2 || lost["migrate.ship.gone"] == "" || lost["migrate.ship.stray"] == "" {
			t.Errorf("the losses are %v", lost)
		}
	}
}

func TestACopySharesNothingThatItsLockGuards(t *testing.T) {
	type tally struct {
		mu     sync.Mutex
		counts map[int]int
	}
	old := &tally{counts: map[int]int{1: 1}}
	{
		type tally struct {
			counts map[int]int
			mu     sync.Mutex
		}
		for separates, want := range map[bool]int{true: 1, false: 2} {
			old.mu.Lock()
			old.counts[1] = 1
			old.mu.Unlock()
			got, _ := moved[*tally](old, separates)
			got.mu.Lock()
			got.counts[1]++
			got.mu.Unlock()
			if old.counts[1] != want || got.counts[1] != 2 {
				t.Errorf("separating is %v, and the maps are %v and %v", separates, old.counts, got.counts)
			}
		}
	}
}

func TestRenumbering(t *testing.T) {
	constants := []protocol.Constant{{Name: "A", From: 1, To: 2}, {Name: "B", From: 2, IsGone: true}, {Name: "C", To: 4, IsNew: true}}
	for _, c := range []struct {
		isFlags     bool
		from, to    uint64
		isAccounted bool
	}{{false, 1, 2, true}, {false, 2, 2, false}, {false, 9, 9, false}, {true, 1 | 8, 2 | 8, true}, {true, 1 | 2, 2, false}, {true, 4, 0, false}} {
		problem := ""
		if got := applyStep(c.from, protocol.Renumbering{Constants: constants, IsFlags: c.isFlags}, &problem); got != c.to || (problem == "") != c.isAccounted {
			t.Errorf("%+v gave %d and %q", c, got, problem)
		}
	}
}
