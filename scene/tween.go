package scene

import (
	"math"
	"time"
)

// An Ease is the way in which a change speeds up and slows down.
type Ease uint8

// The eases. Any other value is linear.
const (
	EaseLinear    Ease = iota // at one speed
	EaseIn                    // starts slowly
	EaseOut                   // ends slowly
	EaseInOut                 // starts and ends slowly
	EaseOvershoot             // goes a tenth too far, and comes back
	EaseBounce                // falls to the end, and bounces twice
)

// At returns how much of a change is made once the share t of its time has
// passed. It is 0 up to a t of 0, and 1 from a t of 1.
func (e Ease) At(t float64) float64 {
	if t >= 1 {
		return 1
	}
	if t <= 0 || math.IsNaN(t) {
		return 0
	}
	left := 1 - t
	switch e {
	case EaseIn:
		return t * t * t
	case EaseOut:
		return 1 - left*left*left
	case EaseInOut:
		return t * t * (3 - 2*t)
	case EaseOvershoot:
		return 1 + left*left*(1.7-2.7*left)
	case EaseBounce:
		return bounce(t)
	default:
		return t
	}
}

// bounce is a fall that takes one unit of time, and two hops under the same
// gravity, of one unit and of half a unit.
func bounce(t float64) float64 {
	switch t *= 2.5; {
	case t < 1:
		return t * t
	case t < 2:
		return 1 - (t-1)*(2-t)
	default:
		return 1 - (t-2)*(2.5-t)
	}
}

// A Tween takes a number or a [Vec] from From to To in Duration. It is plain
// data and has no clock: call Advance at each tick. A negative Elapsed delays
// its start. The zero Tween is done.
type Tween[T float64 | Vec] struct {
	From, To          T
	Duration, Elapsed time.Duration
	Ease              Ease
}

// Advance lets d pass. Elapsed stops at Duration.
func (t *Tween[T]) Advance(d time.Duration) { t.Elapsed += min(d, t.Duration-t.Elapsed) }

// Done reports whether the time is up.
func (t Tween[T]) Done() bool { return t.Elapsed >= t.Duration }

// Value returns where the tween is now, which is exactly To once it is done.
func (t Tween[T]) Value() T {
	if t.Done() {
		return t.To
	}
	if t.Elapsed <= 0 {
		return t.From
	}
	share := t.Ease.At(float64(t.Elapsed) / float64(t.Duration))
	switch value := any(&t.From).(type) {
	case *float64:
		*value += (any(t.To).(float64) - *value) * share
	case *Vec:
		*value = value.Add(any(t.To).(Vec).Sub(*value).Mul(share))
	}
	return t.From
}
