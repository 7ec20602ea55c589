package cellrt

// These stand for Go's own waits, which nothing can interrupt. Were such a
// goroutine just abandoned, it would later take a value meant for another.

// Sleep is time.Sleep. It is generic so that this package need not import time.
func Sleep[Duration ~int64](d Duration) { Host.Sleep(int64(d)) }

// Receive is <-c.
func Receive[T any](c <-chan T) T {
	value, _ := ReceiveOK(c)
	return value
}

// ReceiveOK is value, ok := <-c.
func ReceiveOK[T any](c <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-c:
		return value, ok
	default:
	}
	select {
	case value, ok = <-c:
		Poll()
	case <-Host.Doom():
		Host.Poll()
	}
	return value, ok
}

// Sender is a channel that is about to be sent to.
type Sender[T any] struct{ c chan<- T }

// To starts c <- value. The two steps let value be of any type that Go accepts there.
func To[T any](c chan<- T) Sender[T] { return Sender[T]{c} }

// Send completes To.
func (s Sender[T]) Send(value T) {
	select {
	case s.c <- value:
		return
	default:
	}
	select {
	case s.c <- value:
		Poll()
	case <-Host.Doom():
		Host.Poll()
	}
}

// Polled comes before a write to a map, which must not happen while the host reads it.
func Polled[Map any](m Map) Map {
	Poll()
	return m
}

// Call keeps f a function of its own.
//
//go:noinline
func Call(f func()) { f() }
