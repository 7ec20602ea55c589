package mailbox

import (
	"sync"
	"testing"
	"time"
)

func newService(every time.Duration) *Mailbox {
	m := New()
	m.Ended = make(chan struct{})
	m.StartTicks(every, func(n int) any { return n })
	return m
}

func TestManyServicesGetEachTickAndNoneEarly(t *testing.T) {
	const every = 2 * beat
	var services sync.WaitGroup
	for range 3 * maxPunctual {
		services.Go(func() {
			start, m := time.Now(), newService(every)
			defer m.Close()
			for n := 0; n < 3 && m.Wait(nil); n++ {
				if item, ok := m.Take(); !ok || item.Value != n || time.Since(start) < time.Duration(n+1)*every {
					t.Errorf("tick %d is %v after %v", n, item.Value, time.Since(start))
				}
			}
		})
	}
	services.Wait()
}

func TestAServiceThatWaitsForATickWakesForAMessageAndForItsEnd(t *testing.T) {
	var services sync.WaitGroup
	var boxes []*Mailbox
	got := make(chan any)
	for range 3 * maxPunctual {
		m := newService(time.Hour)
		boxes = append(boxes, m)
		services.Go(func() {
			for m.Wait(nil) {
				item, _ := m.Take()
				got <- item.Value
			}
		})
	}
	for n := range 2000 {
		boxes[n%len(boxes)].Send(n)
		if value := <-got; value != n {
			t.Fatalf("got %v, want %d", value, n)
		}
	}
	for _, m := range boxes {
		m.Close()
	}
	services.Wait()
}
