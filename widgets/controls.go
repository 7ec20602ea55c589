package widgets

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const maxOptions = 256

// A Button is a [Source] of [Click]. Make one with [NewButton].
type Button struct{ labelled }

// NewButton returns a button. Like the other controls, it panics unless its label
// is one line of 1 to 200 characters.
func NewButton(label string) *Button {
	return &Button{newLabelled(fieldState{kind: "button", Label: label}, nil)}
}

// Value returns how often the button has been clicked, in all tabs together.
func (b *Button) Value() int {
	f := b.field()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.clicks
}

// A Checkbox is a [Source] of [Change][bool]. Make one with [NewCheckbox].
type Checkbox struct{ labelled }

// NewCheckbox returns a checkbox.
func NewCheckbox(label string, checked bool) *Checkbox {
	state := fieldState{kind: "checkbox", Label: label, Value: strconv.FormatBool(checked)}
	return tree.Present(&Checkbox{newLabelled(state, func(origin Origin, text string) (string, Event) {
		if text != "true" && text != "false" {
			return "", nil
		}
		return text, Change[bool]{origin, label, text == "true"}
	})})
}

// Value reports whether the box is checked.
func (c *Checkbox) Value() bool { return c.field().value() == "true" }

// Set checks or unchecks the box in every tab, and emits nothing.
func (c *Checkbox) Set(checked bool) { c.field().set(strconv.FormatBool(checked)) }

// A Select is a choice of one option, and a [Source] of [Change][string]. Make one
// with [NewSelect].
type Select struct {
	labelled
	options []string
}

// NewSelect returns a select with the first option chosen. It panics unless there
// are 1 to 256 different options, each one line of up to 200 characters.
func NewSelect(label string, options ...string) *Select {
	if len(options) < 1 || len(options) > maxOptions {
		panic(fmt.Errorf("widgets: the select %q needs 1 to %d options, got %d", label, maxOptions, len(options)))
	}
	options = slices.Clone(options)
	for i, option := range options {
		if !isLine(option) {
			panic(fmt.Errorf("widgets: an option must be one line of up to %d characters, got %.40q", maxTextLength, option))
		}
		if slices.Contains(options[:i], option) {
			panic(fmt.Errorf("widgets: the select %q has the option %q twice", label, option))
		}
	}
	state := fieldState{kind: "select", Label: label, Value: options[0], Options: options}
	return tree.Present(&Select{newLabelled(state, func(origin Origin, text string) (string, Event) {
		if !slices.Contains(options, text) {
			return "", nil
		}
		return text, Change[string]{origin, label, text}
	}), options})
}

// Value returns the chosen option.
func (s *Select) Value() string { return s.field().value() }

// Set chooses an option in every tab, and emits nothing. It panics if there is no
// such option.
func (s *Select) Set(option string) {
	f := s.field()
	if !slices.Contains(s.options, option) {
		panic(fmt.Errorf("widgets: Set needs one of the options %q, got %.40q", s.options, option))
	}
	f.set(option)
}

// A TextInput is one line of up to 200 characters, and a [Source] of a
// [Change][string] for each edit and a [Submit] for Enter. Make one with
// [NewTextInput].
type TextInput struct{ labelled }

// NewTextInput returns a text input that holds text. It panics if that does not fit.
func NewTextInput(label, text string) *TextInput {
	state := fieldState{kind: "text", Label: label, Value: mustBeLine(text)}
	return tree.Present(&TextInput{newLabelled(state, func(origin Origin, text string) (string, Event) {
		if !isLine(text) {
			return "", nil
		}
		return text, Change[string]{origin, label, text}
	})})
}

// Value returns the text.
func (t *TextInput) Value() string { return t.field().value() }

// Set replaces the text in every tab, and emits nothing. It panics if the text
// does not fit.
func (t *TextInput) Set(text string) { t.field().set(mustBeLine(text)) }

func mustBeLine(text string) string {
	if !isLine(text) {
		panic(fmt.Errorf("widgets: a text input holds one line of up to %d characters, got %.40q", maxTextLength, text))
	}
	return text
}
