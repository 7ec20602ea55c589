package widgets

import (
	"fmt"
	"math"
	"strconv"
)

// maxSliderBound keeps every int exact as a browser's number.
const maxSliderBound = 1e15

// A Slider is a number within bounds, and a [Source] of [Change][T]. A subscriber
// that is behind gets only the newest of a run. Make one with [NewSlider].
type Slider[T int | float64] struct {
	labelled
	span span
}

// NewSlider returns a slider from low to high that stands at value. A slider of
// ints moves by 1, and one of floats by the power of ten that gives 100 to 999
// steps:
//
//	points := widgets.NewSlider("Points", 3, 21, 11)     // emits Change[int]
//	gravity := widgets.NewSlider("Gravity", 0, 1.0, 0.2) // emits Change[float64]
//
// It panics unless low is below high, both are within ±1e15, and value lies
// between them.
func NewSlider[T int | float64](label string, low, high, value T) *Slider[T] {
	_, whole := any(value).(int)
	s := newSpan(label, float64(low), float64(high), whole)
	event := func(origin Origin, n float64) Event { return Change[T]{origin, label, T(n)} }
	return &Slider[T]{s.control(float64(value), event), s}
}

// Value returns where the slider stands.
func (s *Slider[T]) Value() T {
	n, _ := strconv.ParseFloat(s.field().value(), 64) // only numbers get there
	return T(n)
}

// Set moves the slider in every tab, and emits nothing. It panics if value is out
// of bounds.
func (s *Slider[T]) Set(value T) { s.field().set(s.span.mustHold(float64(value))) }

// A span is the numbers that a slider can stand at.
type span struct {
	label     string
	low, high float64
	whole     bool
}

func newSpan(label string, low, high float64, whole bool) span {
	if valid := -maxSliderBound <= low && low < high && high <= maxSliderBound; !valid {
		panic(fmt.Errorf("widgets: the slider %q needs a low bound below its high one, both within ±%g, got %v and %v", label, maxSliderBound, low, high))
	}
	return span{label, low, high, whole}
}

func (s span) control(value float64, event func(Origin, float64) Event) labelled {
	state := fieldState{kind: "slider", Label: s.label, Value: s.mustHold(value), Min: decimal(s.low), Max: decimal(s.high), Step: s.step()}
	return newLabelled(state, func(origin Origin, text string) (string, Event) {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || !s.holds(n) {
			return "", nil
		}
		return decimal(n), event(origin, n)
	})
}

func (s span) step() string {
	if s.whole {
		return "1"
	}
	const slack = 1e-9 // 0.3 - 0.2 is a little under 0.1
	return decimal(math.Pow10(int(math.Floor(math.Log10(s.high-s.low)+slack)) - 2))
}

func (s span) holds(n float64) bool {
	return s.low <= n && n <= s.high && (!s.whole || n == math.Trunc(n))
}

func (s span) mustHold(n float64) string {
	if !s.holds(n) {
		panic(fmt.Errorf("widgets: the slider %q goes from %v to %v, got %v", s.label, s.low, s.high, n))
	}
	return decimal(n)
}

// decimal turns -0 into 0.
func decimal(n float64) string { return strconv.FormatFloat(n+0, 'f', -1, 64) }
