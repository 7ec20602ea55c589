package mailbox

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func takeAll(m *Mailbox) (values []any) {
	for item, ok := m.Take(); ok; item, ok = m.Take() {
		values = append(values, item.Value)
	}
	return values
}

func TestItemsComeInTheOrderOfTheirTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		m.StartTicks(2*time.Second, func(n int) any { return n })
		m.After(3*time.Second, "timer")
		canceled, _ := m.After(time.Second, "canceled")
		m.Cancel(canceled)
		m.Send("first")
		time.Sleep(3500 * time.Millisecond)
		m.Offer("input")
		time.Sleep(time.Second)
		if got, want := takeAll(m), []any{"first", 0, "timer", "input", 1}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestALateReaderMissesTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		m.StartTicks(time.Second, func(n int) any { return n })
		time.Sleep(time.Minute)
		if got := takeAll(m); len(got) != maxLateTicks {
			t.Errorf("got %v", got)
		}
	})
}

func TestAFullMailboxDropsAPressWithItsRelease(t *testing.T) {
	m := New()
	m.Begin("a", "a down")
	for range MaxInputs {
		m.Offer("noise")
	}
	m.Begin("b", "b down")
	m.End("b", "b up")
	m.End("a", "a up")
	if got := slices.DeleteFunc(takeAll(m), func(v any) bool { return v == "noise" }); !slices.Equal(got, []any{"a down", "a up"}) {
		t.Errorf("got %v", got)
	}
}

func TestAHeldMailboxGivesOnlyTasks(t *testing.T) {
	m, task := New(), NewTask(nil)
	m.Send("kept")
	m.Post(task)
	m.Hold(true)
	if item, _ := m.Take(); item.Task != task || len(takeAll(m)) > 0 {
		t.Errorf("got %+v first", item)
	}
	m.Hold(false)
	if got := takeAll(m); !slices.Equal(got, []any{"kept"}) {
		t.Errorf("got %v", got)
	}
}
