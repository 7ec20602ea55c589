package sound

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func sentTo(s *Speaker, origin string) []tune {
	return tree.Of(s).PicturesFor(origin)[0].State.(*state).Tunes
}

func serials(s *Speaker, origin string) string {
	var list []int
	for _, t := range sentTo(s, origin) {
		list = append(list, t.Serial)
	}
	return fmt.Sprint(list)
}

func TestEachTabGetsItsOwnFreshTunes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSpeaker()
		expect := func(want string) {
			t.Helper()
			synctest.Wait()
			if got := serials(s, "a") + serials(s, "b"); got != want {
				t.Errorf("the tabs are sent %s, want %s", got, want)
			}
		}
		s.Play(Tone{Hz: 440})
		time.Sleep(freshness / 2)
		s.PlayTo("a", Noise{})
		s.PlayTo("", Noise{})
		scope.Replay(nil, func() { s.Play(Noise{}) })
		s.Play(Noise{})
		expect("[1 2 3][1 3]")
		time.Sleep(freshness / 2)
		expect("[2 3][3]")
		time.Sleep(freshness / 2)
		expect("[][]")
		for range 1000 {
			s.Play(Noise{})
		}
		if n := len(sentTo(s, "a")); n != maxRecent {
			t.Errorf("%d tunes wait", n)
		}
	})
}

func TestZeroFieldsHaveDefaults(t *testing.T) {
	s := NewSpeaker()
	s.Play(Tone{Hz: 440}, Noise{ToHz: 50, Length: time.Second, Volume: 1})
	got, err := json.Marshal(sentTo(s, "")[0].Notes)
	const want = `[{"wave":"sine","hz":440,"toHz":440,"seconds":0.1,"volume":0.5},{"wave":"noise","hz":20000,"toHz":50,"seconds":1,"volume":1}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadSoundsNameTheCause(t *testing.T) {
	for want, sounds := range map[string][]Sound{
		"got NaN":                   {Tone{Hz: math.NaN()}},
		"from 0 to 20000":           {Noise{ToHz: -1}},
		"a Volume goes from 0 to 1": {Tone{Volume: 50}},
		"200*time.Millisecond":      {Tone{Length: 200}},
		"a Wave is":                 {Tone{Wave: 9}},
		"got nil":                   {nil},
		"up to 30 seconds":          {Tone{Length: time.Minute}},
		"up to 64 sounds":           make([]Sound, 65),
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want %q", got, want)
				}
			}()
			NewSpeaker().Play(sounds...)
		}()
	}
}
