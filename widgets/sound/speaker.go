package sound

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	maxSounds  = 64 // in one call
	maxSeconds = 30

	// A tab may skip any state of a widget, so a speaker's has all that it was
	// lately asked to play. A tab that is later than this hears nothing.
	freshness = time.Second
	maxRecent = 32
)

// widget is unexported so that Speaker exports no field.
type widget = tree.Ref

// A Speaker plays sounds in the tabs that show it. It displays as a button with
// which each person mutes all of Gamebook's sound for themselves. Its methods never
// wait, and are safe for concurrent use. Make one with [NewSpeaker].
type Speaker struct {
	widget

	mu     sync.Mutex
	recent []tune // oldest first
	tracks []track
	played int
}

// A tune is one call of Play.
type tune struct {
	Serial int    `json:"serial"`
	Notes  []note `json:"notes"`

	only widgets.Origin
}

// state is read by speaker.js.
type state struct {
	Tunes  []tune  `json:"tunes,omitempty"`
	Tracks []track `json:"tracks,omitempty"`
}

func (*state) Plain() string { return "[speaker]" }

// deaf takes the input that a speaker has no use for.
type deaf struct{ speaker *Speaker }

func (deaf) Receive(tree.Input) {}

// NewSpeaker returns a speaker. Display it with [widgets.Show], or in a layout.
func NewSpeaker() *Speaker {
	s := &Speaker{}
	s.widget = tree.RefTo(tree.NewControl("speaker", "", deaf{s}))
	s.publish()
	return s
}

// Play plays the sounds one after another in every tab, over whatever is playing
// already. It panics if one is out of range, or past 64 sounds or 30 seconds of tones and noise.
func (s *Speaker) Play(sounds ...Sound) { s.play(tune{Notes: notesOf(sounds)}) }

// PlayTo is like Play for one tab. An empty origin, such as a bot's, names none.
func (s *Speaker) PlayTo(origin widgets.Origin, sounds ...Sound) {
	if notes := notesOf(sounds); origin != "" {
		s.play(tune{Notes: notes, only: origin})
	}
}

func notesOf(sounds []Sound) []note {
	if len(sounds) > maxSounds {
		panic(fmt.Errorf("sound: one call plays up to %d sounds, got %d", maxSounds, len(sounds)))
	}
	notes := make([]note, len(sounds))
	seconds := 0.0
	for i, sound := range sounds {
		if sound == nil {
			panic(errors.New("sound: Play needs tones and noises, got nil"))
		}
		notes[i] = sound.note()
		seconds += notes[i].Seconds
	}
	if seconds > maxSeconds {
		panic(fmt.Errorf("sound: one call plays for up to %d seconds, got %.4g", maxSeconds, seconds))
	}
	return notes
}

func (s *Speaker) play(t tune) {
	scope.Effect(func() {
		if len(t.Notes) == 0 {
			return
		}
		// A game may hold a speaker whose cell has run again, and which tabs no longer show.
		if next := tree.Of(s).Successor(); next != nil {
			next.Receivers()[0].(deaf).speaker.play(t)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.played++
		t.Serial = s.played
		s.recent = append(s.recent[max(0, len(s.recent)+1-maxRecent):], t)
		s.publish()
		time.AfterFunc(freshness, func() { s.expire(t.Serial) })
	})
}

func (s *Speaker) expire(serial int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.recent) > 0 && s.recent[0].Serial <= serial {
		s.recent = slices.DeleteFunc(s.recent, func(t tune) bool { return t.Serial <= serial })
		s.publish()
	}
}

func (s *Speaker) publish() {
	own := map[string]tree.Picture{}
	for _, t := range s.recent {
		if t.only != "" {
			own[string(t.only)] = s.pictureFor(t.only)
		}
	}
	tree.Of(s).Replace([]tree.Picture{s.pictureFor("")}, own)
}

func (s *Speaker) pictureFor(origin widgets.Origin) tree.Picture {
	isForOthers := func(t tune) bool { return t.only != "" && t.only != origin }
	return tree.Picture{State: &state{slices.DeleteFunc(slices.Clone(s.recent), isForOthers), s.tracksNow()}}
}
