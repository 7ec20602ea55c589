package timeline

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	notches = 1000
	// fineMessages is how far back the slider is nearly even. Beyond that it speeds
	// up, so that the last seconds stay within reach in a long history.
	fineMessages = 300
	playFrame    = time.Second / 60
)

// A scrubber is the controls of a timeline, and the listener behind them.
type scrubber struct {
	frame                           *tree.Widget
	pause, resume, back, step, play *widgets.Button
	time                            *widgets.Slider[int]
	listener                        *loop.Loop

	// The rest belongs to the listener's turns.
	recorder *rewind.Recorder
	playing  uint64    // the timer of the next frame, or zero
	zero     time.Time // when the film that is playing would have begun
	played   int       // the position that it has reached
}

type nextFrame struct{}

func newScrubber() *scrubber {
	s := &scrubber{frame: tree.NewInertFrame()}
	// A room saves no recording, so it must not save where these stand.
	scope.Current().With(func(settings *scope.Settings) { settings.Room = nil }).Run(func() {
		s.time = widgets.NewSlider("Time", 0, notches, notches)
		s.pause, s.resume = widgets.NewButton("Pause"), widgets.NewButton("Resume")
		s.back, s.step, s.play = widgets.NewButton("Back"), widgets.NewButton("Step"), widgets.NewButton("Replay")
	})
	s.listener = loop.New("timeline", nil, mailbox.FeedsOf([]widgets.Source{s.time, s.pause, s.resume, s.back, s.step, s.play}))
	s.draw("")
	return s
}

func (s *scrubber) start(recorder *rewind.Recorder) {
	s.recorder = recorder
	s.listener.Start(loop.Behavior{Handle: s.handle, End: recorder.Close})
}

func (s *scrubber) draw(remark string) {
	pictures := []tree.Picture{tree.Capture(widgets.Row(s.pause, s.back, s.step, s.play, s.resume)), tree.Capture(s.time)}
	if remark != "" {
		pictures = append(pictures, tree.Capture(remark))
	}
	s.frame.Set(pictures...)
}

func (s *scrubber) setText(text string) {
	mailbox.FeedOf(s.time).(interface{ SetText(string) }).SetText(text)
}

// show is called in the actor's turns.
func (s *scrubber) show(status rewind.Status) {
	s.pause.SetEnabled(!status.Paused || status.Position < status.Len)
	s.resume.SetEnabled(status.Paused)
	s.play.SetEnabled(status.Position < status.Len)
	if !status.Paused {
		s.time.Set(notches)
		s.setText("live")
	} else {
		if messageAt(s.time.Value(), status) != status.Position { // or it would slip from under the pointer
			s.time.Set(notchOf(status))
		}
		s.setText(fmt.Sprintf("%.2f s back, %d of %d", (status.End - status.Shown).Seconds(), status.Position, status.Len))
	}
	s.draw(strings.TrimPrefix(status.Remark, "timeline: "))
}

// end is called when there is no more to control.
func (s *scrubber) end() {
	s.listener.Box.Close()
	for _, control := range []interface{ SetEnabled(bool) }{s.time, s.pause, s.resume, s.back, s.step, s.play} {
		control.SetEnabled(false)
	}
	s.setText("ended")
}

func messageAt(notch int, status rewind.Status) int {
	reach := math.Log1p(float64(status.Len-status.Oldest) / fineMessages)
	return status.Len - int(math.Round(fineMessages*math.Expm1(reach*float64(notches-notch)/notches)))
}

func notchOf(status rewind.Status) int {
	if status.Position == status.Len {
		return notches
	}
	reach := math.Log1p(float64(status.Len-status.Oldest) / fineMessages)
	return notches - int(math.Round(notches*math.Log1p(float64(status.Len-status.Position)/fineMessages)/reach))
}

// handle leaves errors to the recorder, which has them shown as remarks.
func (s *scrubber) handle(item *mailbox.Item) {
	s.listener.Box.Cancel(s.playing)
	switch e := item.Value.(type) {
	case widgets.Change[int]:
		_ = s.recorder.Seek(func(status rewind.Status) int { return messageAt(e.Value, status) })
	case nextFrame:
		s.playOn()
	case widgets.Click:
		_ = map[string]func() error{
			"Pause": s.recorder.Pause, "Resume": s.recorder.Resume, "Back": s.recorder.Back, "Step": s.recorder.Step, "Replay": s.startPlaying,
		}[e.Label]()
	}
}

func (s *scrubber) startPlaying() error {
	status, err := s.recorder.Status()
	s.zero, s.played = time.Now().Add(-status.Shown), status.Position
	s.playOn()
	return err
}

// playOn replays at the game's own pace, until the end or until anybody else moves time.
func (s *scrubber) playOn() {
	status, err := s.recorder.Status()
	if err != nil || !status.Paused || status.Position != s.played || s.recorder.ReplayUntil(time.Since(s.zero)) != nil {
		return
	}
	status, err = s.recorder.Status()
	if err == nil && status.Position < status.Len {
		s.played = status.Position
		s.playing, _ = s.listener.Box.After(playFrame, nextFrame{})
	}
}
