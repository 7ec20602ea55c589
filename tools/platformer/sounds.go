package main

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
)

const rate = 16000 // samples a second

// A voice is the strength of each harmonic.
type voice []float64

var (
	reed  = voice{1, 0, 0.33, 0, 0.2}
	flute = voice{1, 0.3, 0.12}
	bass  = voice{1, 0.4, 0.2, 0.1}
)

type track []float64

func hz(key float64) float64 { return 440 * math.Pow(2, (key-69)/12) }

// add plays a note that slides between two MIDI keys. One that outlasts the track goes on at its start, for a loop.
func (t track) add(v voice, start, seconds, from, to, volume float64) {
	phase, length := 0.0, int(seconds*rate)
	for i := range length {
		share := float64(i) / float64(length)
		pitch := hz(from + (to-from)*share)
		phase += 2 * math.Pi * pitch / rate
		level := volume * min(1, float64(i)/60) * (1 - share) * math.Exp(-share)
		for n, strength := range v {
			if pitch*float64(n+1) < rate/2 {
				t[(int(start*rate)+i)%len(t)] += level * strength * math.Sin(phase*float64(n+1))
			}
		}
	}
}

// play takes MIDI keys, one for each step. A dash holds the last, and a dot is a rest.
func (t track) play(v voice, step, volume float64, score string) track {
	notes := strings.Fields(score)
	for i, note := range notes {
		if key, err := strconv.ParseFloat(note, 64); err == nil {
			steps := 1
			for i+steps < len(notes) && notes[i+steps] == "-" {
				steps++
			}
			t.add(v, float64(i)*step, 1.3*float64(steps)*step, key, key, volume)
		}
	}
	return t
}

func silence(seconds float64) track { return make(track, int(seconds*rate)) }

func slide(v voice, seconds, from, to float64) track {
	t := silence(seconds)
	t.add(v, 0, seconds, from, to, 0.7)
	return t
}

func music() track {
	const step = 0.21
	t := silence(64 * step)
	t.play(reed, step, 0.3, `76 - 79 76 72 - 74 76   74 - 71 74 79 - - .   72 - 76 72 69 - 71 72   69 - 72 77 76 - 74 .
		76 - 79 84 83 - 79 76   74 - 79 83 81 - 79 .   77 - 81 77 76 - 74 71   72 - - - . 67 72 74`)
	for bar, root := range []float64{48, 43, 45, 41, 48, 43, 41, 48} {
		for beat := range 4 {
			start, key := float64(8*bar+2*beat)*step, root+float64(7*(beat%2))
			t.add(bass, start, 1.8*step, key, key, 0.3)
			t.add(flute, start+step, 0.8*step, root+19, root+19, 0.11)
			t.add(flute, start, 0.06, 55, 30, 0.2)
		}
	}
	return t
}

func sounds() map[string][]byte {
	return map[string][]byte{
		"music.wav":   music().wav(),
		"jump.wav":    slide(reed, 0.16, 62, 79).wav(),
		"splash.wav":  slide(flute, 0.4, 72, 40).wav(),
		"coin.wav":    silence(0.33).play(reed, 0.06, 0.5, "83 88 - - -").wav(),
		"fanfare.wav": silence(0.95).play(reed, 0.09, 0.45, "72 76 79 84 . 79 84 - - -").wav(),
	}
}

// wav has one channel of eight bits.
func (t track) wav() []byte {
	le := binary.LittleEndian
	padding := len(t) % 2
	out := append(le.AppendUint32([]byte("RIFF"), uint32(36+len(t)+padding)), "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00"...)
	out = append(le.AppendUint32(le.AppendUint32(out, rate), rate), "\x01\x00\x08\x00data"...)
	out = le.AppendUint32(out, uint32(len(t)))
	for _, sample := range t {
		out = append(out, byte(128+math.Round(127*max(-1, min(sample, 1)))))
	}
	return append(out, make([]byte, padding)...)
}
