package widgets

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// A Knob is a slider that sets a variable, and shows it as Go. It is also a
// [Source] of [Change][T]. Make one with [NewKnob].
type Knob[T number] struct {
	widget
	source
}

// NewKnob returns a slider from low to high for a variable of that name:
//
//	gravity := 0.2
//	widgets.NewKnob("gravity", &gravity, 0, 1)
//
// The knob writes the variable only while no actor, listener, loop over a
// [Stream] or cell is running, so those read it without a lock. A cell lets it
// write while it sleeps or waits in a Stream. Any other goroutine uses
// [Knob.Value].
//
// A dragged value outlasts a new run of the cell that declares the variable or
// makes the knob, unless the value in the code has changed. The cell says so.
//
// NewKnob panics if variable is nil, and as [NewSlider] does for bad bounds.
func NewKnob[T number](name string, variable *T, low, high T) *Knob[T] {
	if variable == nil {
		panic(errors.New(`widgets: NewKnob needs a pointer to a variable, as in NewKnob("gravity", &gravity, 0, 1), got nil`))
	}
	k := newKnob(name, variable, float64(low), float64(high), func(origin Origin, n float64) (float64, Event) {
		return float64(T(n)), Change[T]{origin, name, T(n)}
	})
	return &Knob[T]{tree.RefTo(k.control), mailbox.RefTo(k)}
}

// Value returns where the knob stands.
func (k *Knob[T]) Value() T { return T(mailbox.FeedOf(k.source).(*knob).tuner.Value()) }

// Set moves the knob and sets its variable, and emits nothing. It waits up to a
// second for turns that are under way. It panics if value is out of bounds.
func (k *Knob[T]) Set(value T) { mailbox.FeedOf(k.source).(*knob).set(float64(value)) }

type knob struct {
	mailbox.Hub
	control *tree.Widget
	span    span
	tuner   knobs.Knob
	// convert returns the variable's nearest value, and the event that tells of it.
	convert func(Origin, float64) (float64, Event)
	edit    atomic.Value // the string that names the last change by a tab
}

func newKnob(name string, variable any, low, high float64, convert func(Origin, float64) (float64, Event)) *knob {
	if strings.TrimSpace(name) == "" || !isLine(name) {
		panic(fmt.Errorf("widgets: a knob needs a name of one line and 1 to %d characters, got %.40q", maxTextLength, name))
	}
	k := &knob{span: newSpan(name, low, high, !reflect.ValueOf(variable).Elem().CanFloat()), convert: convert}
	k.control = tree.NewControl("slider", "", k)
	k.tuner = knobs.Knob{Label: name, Low: low, High: high, Show: k.show}
	scope.Effect(func() { k.tuner.Bind(variable) })
	return k
}

func (*knob) NeedsTab() bool { return true }

func (k *knob) show(value float64, of reflect.Type) {
	s := k.span
	state := fieldState{kind: "slider", Label: s.label, Value: decimal(value), Min: decimal(s.low), Max: decimal(s.high), Step: s.step()}
	state.Edit, _ = k.edit.Load().(string)
	switch {
	case of == nil:
		state.Disabled, state.Code = true, "// "+s.label+" has been replaced. Make this knob again."
	case of.Kind() == reflect.Float32:
		state.Value = strconv.FormatFloat(value, 'f', -1, 32)
		fallthrough
	default:
		state.Code = s.label + " = " + state.Value
		if !s.whole && !strings.ContainsAny(state.Value, ".NI") {
			state.Code += ".0" // or a declaration would make it an int
		}
	}
	k.control.Set(tree.Picture{State: &state})
}

func (k *knob) set(value float64) {
	k.span.mustHold(value)
	scope.Effect(func() {
		k.tuner.Turn(value, knobs.Code)
		knobs.Flush()
	})
}

func (k *knob) Receive(in tree.Input) {
	if in.Action != tree.Change {
		return
	}
	k.edit.Store(in.Edit)
	before, hand := k.tuner.Value(), knobs.Person
	if strings.HasPrefix(in.Origin, tree.FakeOrigin) {
		hand = knobs.Test
	}
	n, err := strconv.ParseFloat(in.Value, 64)
	if err != nil || !k.span.holds(n) {
		k.tuner.Turn(before, hand) // which puts the tab back in step
		return
	}
	n, e := k.convert(Origin(in.Origin), n)
	if k.tuner.Turn(n, hand); k.tuner.Value() != before {
		for _, m := range k.Subscribers() {
			m.Merge(k, e)
		}
	}
}
