package replay

import "testing"

func TestActiveOnlyInsideRunAndOnItsGoroutine(t *testing.T) {
	Run(func() {
		Run(func() {})
		if !Active() {
			t.Error("not active inside Run")
		}
		other := make(chan bool)
		go func() { other <- Active() }()
		if <-other {
			t.Error("active on another goroutine")
		}
	})
	func() {
		defer func() { _ = recover() }()
		Run(func() { panic("in the game") })
	}()
	if Active() {
		t.Error("active after Run")
	}
}
