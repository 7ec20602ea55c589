package actor_test

import (
	"testing"
	"testing/synctest"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
)

type (
	nearView    struct{ viewless }
	nearInit    struct{ viewless }
	pointerView struct{ viewless }
	byValue     struct{ Score int }
	byReference struct{ Score *int }
	stuckBall   struct{ X float64 }
	court       struct{ Balls []stuckBall }
	mixed       struct {
		Score   [2]int
		Players []string
	}
	relay struct {
		Name string
		To   chan any
	}
	wrapper struct {
		*tally
		Level int
	}
)

func (*nearView) View() scene.Stage            { return scene.Stage{} }
func (*nearInit) Init()                        {}
func (*pointerView) View() any                 { return nil }
func (byValue) Handle(*actor.Context, any)     {}
func (byReference) Handle(*actor.Context, any) {}
func (mixed) Handle(*actor.Context, any)       {}
func (relay) Handle(*actor.Context, any)       {}
func (stuckBall) Step(scene.Scene)             {}
func (*court) Handle(*actor.Context, any)      {}

func TestMistakesGetOneNotice(t *testing.T) {
	for want, h := range map[string]actor.Handler{
		"nearView.View is never called, because its signature is not View() any": &nearView{},
		"signature is not Init(c *actor.Context)":                                &nearInit{},
		"Start the actor with &actor_test.pointerView{":                          pointerView{},
		"byValue.Handle works on a copy":                                         byValue{},
		"Give it the receiver *actor_test.byValue":                               &byValue{},
		"mixed.Handle works on a copy":                                           mixed{},
		"stuckBall.Step works on a copy":                                         &court{},
	} {
		inNotebook(t, func(t *testing.T, host *fakehost.Host) {
			actor.Start(h)
			host.Redefine(func(any) {})
			synctest.Wait()
			expectOne(t, host.Record().Notices, want)
		})
	}
}

func TestSoundHandlersGetNoNotice(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		for _, h := range []actor.Handler{viewless{}, byReference{}, relay{}, wrapper{}, &pointerView{}, &journal{}} {
			actor.Start(h)
		}
		if notices := host.Record().Notices; len(notices) > 0 {
			t.Errorf("got %q", notices)
		}
	})
}

func TestStartRefusesNil(t *testing.T) {
	defer func() {
		err, _ := recover().(error)
		expectError(t, err, "Start needs a Handler")
	}()
	actor.Start((*journal)(nil))
}
