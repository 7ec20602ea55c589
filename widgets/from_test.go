package widgets_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/gamebook/gamebook/widgets"
)

func TestFromGivesEachSubscriberEachValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ch := make(chan int, 1)
		var heard, streamed []any
		stop := widgets.Listen(func(e widgets.Event) { heard = append(heard, e) }, widgets.From(ch), widgets.From(ch))
		go func() { streamed = slices.Collect(widgets.Stream(widgets.From(ch))) }()
		synctest.Wait()
		ch <- 1
		ch <- 2
		close(ch)
		synctest.Wait()
		stop()
		if want := []any{1, 2}; !slices.Equal(heard, want) || !slices.Equal(streamed, want) {
			t.Errorf("the listener got %v, and the stream %v", heard, streamed)
		}
	})
}

func TestFromLeavesAChannelAloneWithoutSubscribers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ch := make(chan int, 1)
		widgets.Listen(func(widgets.Event) {}, widgets.From(ch))()
		synctest.Wait()
		ch <- 1
		synctest.Wait()
		if len(ch) != 1 {
			t.Error("the value was taken")
		}
	})
}
