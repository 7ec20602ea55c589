package sound

import (
	"context"
	"fmt"
	"slices"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/hush"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const maxLoops = 16

// A track is one call of Loop, as music.js reads it.
type track struct {
	Serial int     `json:"serial"`
	File   string  `json:"file"`
	Volume float64 `json:"volume"`
	Paused bool    `json:"paused"`

	name   string
	player any                 // for package hush
	end    *context.CancelFunc // a pointer, so that tracks can be compared
}

// Loop plays a file again and again under a name, in every tab that shows the speaker, also in
// those that come later. It takes the place of another file with that name, and the same file plays on.
//
// The music ends with the actor that calls Loop, or when the calling cell is run again or deleted.
// A timeline of that actor, or from that cell, pauses it. Loop panics past 16 names.
func (s *Speaker) Loop(name string, music File) {
	n := music.note()
	s.changeMusic(func(s *Speaker) {
		if i := s.trackIndex(name); i >= 0 && s.tracks[i].File == n.File {
			s.tracks[i].Volume = n.Volume
			return
		}
		s.stop(name)
		if len(s.tracks) >= maxLoops {
			panic(fmt.Errorf("sound: a speaker loops up to %d names at once; stop one before %q", maxLoops, name))
		}
		s.start(track{File: n.File, Volume: n.Volume, name: name})
	})
}

// start has the track end with what is calling.
func (s *Speaker) start(t track) {
	cell := scope.Current().Life
	life, end := context.WithCancel(cell)
	s.played++
	t.Serial, t.player, t.end = s.played, cell, &end
	if service := scope.Role[*loop.Loop](); service != nil {
		t.player = service
		go func() {
			select {
			case <-service.Box.Closed():
				end()
			case <-life.Done():
			}
		}()
	}
	s.tracks = append(s.tracks, t)
	unwatch := hush.Watch(s.refresh)
	context.AfterFunc(life, func() {
		unwatch()
		s.mu.Lock()
		defer s.mu.Unlock()
		if i := s.trackIndex(t.name); i >= 0 && s.tracks[i].Serial == t.Serial {
			s.stop(t.name)
			s.publish()
		}
	})
}

// SetVolume changes that of the music with a name, if there is any. Here 0 is silence.
// It panics unless the volume is from 0 to 1.
func (s *Speaker) SetVolume(name string, volume float64) {
	checkVolume(volume)
	s.changeMusic(func(s *Speaker) {
		if i := s.trackIndex(name); i >= 0 {
			s.tracks[i].Volume = volume
		}
	})
}

// Stop ends the music with a name, if there is any.
func (s *Speaker) Stop(name string) { s.changeMusic(func(s *Speaker) { s.stop(name) }) }

func (s *Speaker) stop(name string) {
	if i := s.trackIndex(name); i >= 0 {
		(*s.tracks[i].end)()
		s.tracks = slices.Delete(s.tracks, i, i+1)
	}
}

func (s *Speaker) trackIndex(name string) int {
	return slices.IndexFunc(s.tracks, func(t track) bool { return t.name == name })
}

// changeMusic also changes the speakers that have taken the place of s.
func (s *Speaker) changeMusic(change func(*Speaker)) {
	scope.Effect(func() {
		if next := tree.Of(s).Successor(); next != nil {
			next.Receivers()[0].(deaf).speaker.changeMusic(change)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		before := slices.Clone(s.tracks)
		if change(s); !slices.Equal(before, s.tracks) {
			s.publish()
		}
	})
}

func (s *Speaker) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.publish()
}

func (s *Speaker) tracksNow() []track {
	tracks := slices.Clone(s.tracks)
	for i := range tracks {
		tracks[i].Paused = hush.IsPaused(tracks[i].player)
	}
	return tracks
}
