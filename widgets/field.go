package widgets

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// maxTextLength counts as a browser's maxlength does, in UTF-16 units.
const maxTextLength = 200

// A field is what the labelled controls have in common: one value for all tabs,
// held as the text that a browser's input element has. Within private views each tab has its own.
type field struct {
	mailbox.Hub
	control *tree.Widget // held so that it works while anything subscribes
	// accept returns the value that a tab's text stands for, and the event that
	// tells of it. A nil event refuses the text.
	accept func(origin Origin, text string) (value string, e Event)

	mu     sync.Mutex
	state  fieldState
	clicks int
	own    map[string]edited // by origin; nil while no tab has made a private edit
	common edited            // what the other tabs show meanwhile
	// These say that a room must save them. Otherwise a new build may have another first value.
	isValueSet, isDisabledSet bool
}

// edited is the part of a state that a tab changes.
type edited struct{ value, edit string }

// fieldState is read by controls.js.
type fieldState struct {
	kind     string
	Label    string   `json:"label"`
	Value    string   `json:"value"`
	Text     string   `json:"text,omitempty"` // what a slider shows in place of its value
	Code     string   `json:"code,omitempty"` // likewise, as Go
	Edit     string   `json:"edit,omitempty"` // the last that a tab made
	Disabled bool     `json:"disabled,omitempty"`
	Options  []string `json:"options,omitempty"`
	Min      string   `json:"min,omitempty"`
	Max      string   `json:"max,omitempty"`
	Step     string   `json:"step,omitempty"`
}

func (s *fieldState) Plain() string {
	if s.kind == "button" {
		return "[" + s.Label + "]"
	}
	if s.Code != "" {
		return "[" + s.Code + "]"
	}
	return "[" + s.Label + ": " + cmp.Or(s.Text, s.Value) + "]"
}

// labelled is what the public types embed.
type labelled struct {
	widget
	source
}

func newLabelled(state fieldState, accept func(Origin, string) (string, Event)) labelled {
	if strings.TrimSpace(state.Label) == "" || !isLine(state.Label) {
		panic(fmt.Errorf("widgets: a %s needs a label of one line and 1 to %d characters, got %.40q", state.kind, maxTextLength, state.Label))
	}
	f := &field{state: state, accept: accept}
	f.control = tree.NewControl(state.kind, "", f)
	f.publish()
	tree.Keep(state.kind+" "+state.Label, f)
	return labelled{tree.RefTo(f.control), mailbox.RefTo(f)}
}

func (l labelled) field() *field { return mailbox.FeedOf(l.source).(*field) }

// SetEnabled says whether tabs can use the control. They can at first.
func (l labelled) SetEnabled(enabled bool) {
	f := l.field()
	f.change(func(s *fieldState) bool {
		was := s.Disabled
		s.Disabled, f.isDisabledSet = !enabled, true
		return s.Disabled != was
	})
}

func isLine(text string) bool {
	return len(text) <= 3*maxTextLength && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) &&
		len(utf16.Encode([]rune(text))) <= maxTextLength
}

func (*field) NeedsTab() bool { return true }

func (f *field) publish() {
	pictureOf := func(e edited) tree.Picture {
		state := f.state
		state.Value, state.Edit = e.value, e.edit
		return tree.Picture{State: &state}
	}
	if f.own == nil {
		f.common = edited{f.state.Value, f.state.Edit}
	}
	own := map[string]tree.Picture{}
	for origin, e := range f.own {
		own[origin] = pictureOf(e)
	}
	f.control.Replace([]tree.Picture{pictureOf(f.common)}, own)
}

func (f *field) change(edit func(*fieldState) (changed bool)) {
	scope.Effect(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if edit(&f.state) {
			f.publish()
		}
	})
}

func (f *field) value() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state.Value
}

func (f *field) set(value string) {
	f.change(func(s *fieldState) bool {
		changed := value != s.Value || f.own != nil
		s.Value, f.own, f.isValueSet = value, nil, true
		return changed
	})
}

// Setting leaves out private edits.
func (f *field) Setting() tree.Setting {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := tree.Setting{Clicks: f.clicks}
	if f.isValueSet {
		s.Value = new(f.common.value)
	}
	if f.isDisabledSet {
		s.Disabled = new(f.state.Disabled)
	}
	return s
}

func (f *field) Restore(saved tree.Setting) {
	f.change(func(s *fieldState) bool {
		f.clicks = saved.Clicks
		if saved.Disabled != nil {
			s.Disabled, f.isDisabledSet = *saved.Disabled, true
		}
		if saved.Value != nil && f.accept != nil {
			if value, e := f.accept("", *saved.Value); e != nil {
				s.Value, f.own, f.isValueSet = value, nil, true
			}
		}
		return true
	})
}

// SetText gives a timeline's slider words to show in place of its value.
func (f *field) SetText(text string) {
	f.change(func(s *fieldState) bool {
		was := s.Text
		s.Text = text
		return text != was
	})
}

func (f *field) Receive(in tree.Input) {
	f.mu.Lock()
	defer f.mu.Unlock()
	origin, kind := Origin(in.Origin), f.state.kind
	switch {
	case in.Action == tree.Click && kind == "button" && !f.state.Disabled:
		f.clicks++
		offer(&f.Hub, Click{Origin: origin, Label: f.state.Label})
	case in.Action == tree.Change && kind != "button":
		f.edit(in)
	case in.Action == tree.Submit && kind == "text" && f.edit(in):
		offer(&f.Hub, Submit{Origin: origin, Label: f.state.Label, Value: f.state.Value})
	}
}

// edit answers even a change that it refuses, which puts the tab back in step.
func (f *field) edit(in tree.Input) (accepted bool) {
	defer f.publish()
	shown, isOwn := f.own[in.Origin]
	if !isOwn {
		shown = f.common
	}
	value, e := f.accept(Origin(in.Origin), in.Value)
	accepted = e != nil && !f.state.Disabled
	if accepted {
		f.state.Value = value
	} else {
		value = shown.value
	}
	f.state.Edit = in.Edit
	switch {
	case !f.control.IsPrivate():
		f.own, f.isValueSet = nil, f.isValueSet || accepted
	case f.own == nil:
		f.own = map[string]edited{in.Origin: {value, in.Edit}}
	case isOwn || len(f.own) < tree.MaxTabs:
		f.own[in.Origin] = edited{value, in.Edit}
	}
	if value == shown.value {
		return accepted
	}
	if f.state.kind != "slider" {
		offer(&f.Hub, e)
		return true
	}
	for _, m := range f.Subscribers() {
		m.Merge(f, e)
	}
	return true
}

func offer(hub *mailbox.Hub, e Event) {
	for _, m := range hub.Subscribers() {
		m.Offer(e)
	}
}
