package sound

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/gamebook/gamebook/internal/assets/assetstest"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/timeline"
)

type jukebox struct{ speaker *Speaker }

func (j *jukebox) Handle(_ *actor.Context, msg any) { j.speaker.Loop("music", msg.(File)) }

func TestMusicFollowsItsNameItsTimelineAndItsActor(t *testing.T) {
	assetstest.Folder(t, "a.ogg", "OggS", "b.mp3", "ID3")
	synctest.Test(t, func(t *testing.T) {
		s := NewSpeaker()
		game := actor.Start(&jukebox{s})
		tl := timeline.New(game)
		expect := func(want string, err error) {
			t.Helper()
			synctest.Wait()
			got := ""
			for _, t := range tree.Of(s).Pictures()[0].State.(*state).Tracks {
				got += fmt.Sprint(t.Serial, " ", t.File, " ", t.Volume, t.Paused)
			}
			if got != want || err != nil {
				t.Errorf("it plays %q, want %q; %v", got, want, err)
			}
		}
		game.Send(File{URL: "a.ogg"})
		game.Send(File{URL: "a.ogg", Volume: 1})
		expect("1 a.ogg 1 false", nil)
		s.SetVolume("music", 0)
		expect("1 a.ogg 0 true", tl.Pause())
		expect("1 a.ogg 0 false", tl.Resume())
		s.Stop("music")
		expect("", nil)
		game.Send(File{URL: "b.mp3"})
		expect("2 b.mp3 0.5 false", nil)
		game.Stop()
		expect("", nil)
	})
}
