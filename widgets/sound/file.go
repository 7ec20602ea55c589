package sound

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A File is a WAV, MP3 or Ogg sound under the notebook's folder. One that is
// missing, or is no such sound, gets a notice.
type File struct {
	URL    string
	Volume float64 // up to 1; 0.5 if it is zero
}

func (f File) note() note {
	if !assets.IsFile(f.URL) {
		panic(fmt.Errorf(`sound: the URL of a File names one under the notebook's folder, such as "jump.wav", got %.80q`, f.URL))
	}
	checkVolume(f.Volume)
	tree.CheckFile(assets.Ref{Name: f.URL, Kind: assets.Sound})
	return note{File: f.URL, Volume: cmp.Or(f.Volume, defaultVolume)}
}

func checkVolume(volume float64) {
	if !(0 <= volume && volume <= 1) {
		panic(fmt.Errorf("sound: a Volume goes from 0 to 1, got %v", volume))
	}
}

// WithFiles implements tree.FileState.
func (s *state) WithFiles(url func(assets.Ref) string) tree.State {
	next := &state{slices.Clone(s.Tunes), slices.Clone(s.Tracks)}
	for i := range next.Tunes {
		notes := slices.Clone(next.Tunes[i].Notes)
		for j, n := range notes {
			if n.File != "" {
				notes[j].File = url(assets.Ref{Name: n.File, Kind: assets.Sound})
			}
		}
		next.Tunes[i].Notes = notes
	}
	for i, t := range next.Tracks {
		next.Tracks[i].File = url(assets.Ref{Name: t.File, Kind: assets.Sound})
	}
	return next
}
