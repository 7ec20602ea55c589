// Package sound plays tones, noise and sound files in browser tabs.
//
//	speaker := sound.NewSpeaker()
//	widgets.Show(speaker)
//	speaker.Play(sound.Tone{Hz: 660}, sound.Tone{Hz: 880, Length: time.Second / 4})
//
// A tab hears a [Speaker] that it shows. Browsers keep a page silent until it has
// had a click, a tap or a key press; sounds before that are dropped.
package sound

import (
	"cmp"
	"fmt"
	"time"
)

const (
	defaultLength = 100 * time.Millisecond
	defaultVolume = 0.5
	maxHz         = 20_000
)

// A Sound is a [Tone], a [Noise] or a [File].
type Sound interface{ note() note }

// A Wave is the shape of a [Tone].
type Wave int

// The waves, from soft to harsh.
const (
	Sine Wave = iota
	Triangle
	Square
	Sawtooth
)

var waveNames = []string{"sine", "triangle", "square", "sawtooth"}

// A Tone is a note that fades out. With no Hz it is a rest.
type Tone struct {
	Hz     float64       // its pitch, up to 20,000; 440 is the A above middle C
	ToHz   float64       // if it is not zero, the pitch slides there
	Length time.Duration // 100 ms if it is zero
	Volume float64       // up to 1; 0.5 if it is zero
	Wave   Wave
}

// A Noise is a hiss or a rumble that fades out. Its fields are those of a [Tone],
// but Hz is the highest pitch in it, and with no Hz it has them all.
type Noise struct {
	Hz, ToHz float64
	Length   time.Duration
	Volume   float64
}

// A note is a Sound as speaker.js reads it.
type note struct {
	Wave    string  `json:"wave"`
	Hz      float64 `json:"hz"`
	ToHz    float64 `json:"toHz"`
	Seconds float64 `json:"seconds"`
	Volume  float64 `json:"volume"`
	File    string  `json:"file,omitempty"` // in place of all but Volume
}

func (t Tone) note() note {
	if t.Wave < 0 || int(t.Wave) >= len(waveNames) {
		panic(fmt.Errorf("sound: a Wave is Sine, Triangle, Square or Sawtooth, got %d", t.Wave))
	}
	return newNote(waveNames[t.Wave], t.Hz, t.ToHz, t.Length, t.Volume)
}

func (n Noise) note() note { return newNote("noise", cmp.Or(n.Hz, maxHz), n.ToHz, n.Length, n.Volume) }

func newNote(wave string, hz, toHz float64, length time.Duration, volume float64) note {
	within := func(n, high float64) bool { return 0 <= n && n <= high }
	switch {
	case !within(hz, maxHz) || !within(toHz, maxHz):
		panic(fmt.Errorf("sound: Hz and ToHz go from 0 to %d, got %v and %v", maxHz, hz, toHz))
	case length != 0 && length < time.Millisecond:
		panic(fmt.Errorf("sound: a Length is at least 1ms, as in 200*time.Millisecond, got %v", length))
	}
	checkVolume(volume)
	return note{wave, hz, cmp.Or(toHz, hz), cmp.Or(length, defaultLength).Seconds(), cmp.Or(volume, defaultVolume), ""}
}
