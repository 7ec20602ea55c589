package session

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// inNotebook runs test with a fake host and a fake clock.
func inNotebook(t *testing.T, test func(t *testing.T, host *fakehost.Host, w *Widgets)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		host := fakehost.New()
		w := Attach(host)
		defer w.detach()
		defer settle() // What stops then says so.
		defer host.Close()
		defer settle()
		test(t, host, w)
	})
}

// settle lets the pump run dry. The bubble fails if it has not ended by then.
func settle() {
	time.Sleep(10 * time.Second)
	synctest.Wait()
}

func textPicture(text string) string {
	return `[{"kind":"text","data":"` + text + `"}]`
}

// published returns the shared view of each picture so far.
func published(host *fakehost.Host) (views []string) {
	for _, p := range host.Record().Published {
		views = append(views, tabstest.JSON(p.Views[0]))
	}
	return views
}

func last(items []string) string { return strings.Join(items[max(0, len(items)-1):], "") }

func greet(w *Widgets, id string) { w.Receive(id, []byte(`{"type":"hello","origin":"a"}`)) }

type shownAs struct{ view any }

func (s shownAs) View() any { return s.view }

func TestResult(t *testing.T) {
	court := scene.New(4, 2)
	tests := []struct {
		values []any
		want   map[string]string
	}{
		{[]any{"a"}, map[string]string{"text/plain": `"a"`}},
		{[]any{1, errors.New("it broke")}, map[string]string{"text/plain": "1, it broke"}},
		{[]any{(*widgets.Frame)(nil)}, map[string]string{"text/plain": "(*widgets.Frame)(nil)"}},
		{[]any{[]any{widgets.NewKeyboard()}}, map[string]string{"text/plain": "[]any{&widgets.Keyboard{…}}"}},
		{[]any{widgets.Markdown("*a*")}, map[string]string{"text/plain": "*a*", "text/markdown": "*a*"}},
		{[]any{widgets.HTML("<b>a</b>")}, map[string]string{"text/plain": "<b>a</b>", "text/html": "<b>a</b>"}},
		{[]any{shownAs{widgets.HTML("<hr>")}}, map[string]string{"text/plain": "<hr>", "text/html": "<hr>"}},
		{[]any{shownAs{"a"}}, map[string]string{"text/plain": "a"}},
		{[]any{shownAs{shownAs{1}}}, map[string]string{"text/plain": "session.shownAs{view: 1}"}},
		{[]any{(*shownAs)(nil)}, map[string]string{"text/plain": "(*session.shownAs)(nil)"}},
		{[]any{map[int]int{1: 2}, true}, map[string]string{"text/plain": "map[int]int{1: 2}, true"}},
		{[]any{map[int]int{1: 2}}, map[string]string{
			"text/plain": "map[int]int{1: 2}",
			"text/html":  "<table>\n<thead><tr><th>key</th><th>value</th></tr></thead>\n<tbody>\n<tr><th>1</th><td>2</td></tr>\n</tbody>\n</table>",
		}},
		{[]any{court, func() {}}, map[string]string{"text/plain": "[scene 4×2]", "image/svg+xml": scene.SVG(court)}},
		{[]any{image.NewGray(image.Rectangle{})}, map[string]string{"text/plain": "[image 0×0]"}},
		{[]any{image.White}, map[string]string{"text/plain": "[image 2000000000×2000000000] is past the limit of 16777216 pixels"}},
	}
	for _, test := range tests {
		inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
			w.Result(test.values...)
			if got := host.Record().Displays; len(got) != 1 || !got[0].Result || !maps.Equal(got[0].Bundle, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestImageIsCapturedAtOnce(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
		red, pixels, frame := color.NRGBA{R: 255, A: 255}, image.NewRGBA(image.Rect(5, 5, 7, 8)), widgets.NewFrame()
		pixels.Set(5, 5, red)
		frame.Render(pixels)
		pixels.Set(5, 5, color.Black)
		widgets.Show(frame)
		data, _ := base64.StdEncoding.DecodeString(host.Record().Displays[0].Bundle["image/png"])
		got, err := png.Decode(bytes.NewReader(data))
		if err != nil || got.Bounds() != image.Rect(0, 0, 2, 3) || got.At(0, 0) != red {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestStillFormIsRefreshedSparingly(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		frame := widgets.NewFrame()
		expect := func(text string, updates int) {
			t.Helper()
			settle()
			d := host.Record().Displays[0]
			if d.Bundle["text/plain"] != text || d.Updates != updates || d.Bundle[bridge.WidgetMIME] != tree.Of(frame).ID() {
				t.Errorf("got %v, want %q after %d updates", d, text, updates)
			}
		}
		widgets.Show(frame)
		expect("[frame]", 0)
		frame.Render("first")
		expect("first", 1)
		frame.Render("second")
		expect("first", 1)
		frame.Render("third")
		w.CellEnded()
		if got := last(published(host)); got != textPicture("third") {
			t.Errorf("the last message at the cell's end is %s", got)
		}
		expect("third", 2)
		frame.Render("in a later cell")
		w.CellEnded()
		expect("third", 2)
	})
}

func TestStillFormOfSeveralPictures(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
		frame := widgets.NewFrame()
		frame.Append("<b>")
		frame.Append(scene.New(1, 1))
		widgets.Show(frame)
		got := host.Record().Displays[0].Bundle["text/html"]
		if !strings.Contains(got, `>&lt;b&gt;</pre>`) || !strings.Contains(got, `<img alt="Scene" width="400"`) {
			t.Errorf("got %s", got)
		}
	})
}

func TestOnlyChangesAndGreetingsArePublished(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		frame := widgets.NewFrame()
		widgets.Show(frame, frame)
		for range 3 {
			frame.Render("same")
			settle()
		}
		greet(w, tree.Of(frame).ID())
		settle()
		if got, want := published(host), slices.Repeat([]string{textPicture("same")}, 2); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestMessageRate(t *testing.T) {
	tests := map[string]struct {
		frames, perSecond, least, most int
	}{
		"steady":        {1, 60, 60, 60},
		"fifty steady":  {50, 60, 50 * 60, 50 * 60},
		"flat out":      {1, 10_000, 150, 210},
		"many flat out": {30, 1000, 30 * 150, 30 * 210},
	}
	for name, test := range tests {
		inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
			frames := make([]*widgets.Frame, test.frames)
			for i := range frames {
				frames[i] = widgets.NewFrame()
				widgets.Show(frames[i])
			}
			for n := range test.perSecond {
				for _, frame := range frames {
					frame.Render(n)
				}
				time.Sleep(time.Second / time.Duration(test.perSecond))
			}
			settle()
			got := published(host)
			if host.Record().Rounds > 210 || len(got) < test.least || len(got) > test.most || last(got) != textPicture(fmt.Sprint(test.perSecond-1)) {
				t.Errorf("%s: got %d pictures in %d rounds, ending in %s", name, len(got), host.Record().Rounds, last(got))
			}
		})
	}
}

func TestBusyFrontEndHoldsNothingUp(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		gate, frame := make(chan struct{}), widgets.NewFrame()
		host.OnPublish = func([]picture.Picture) { <-gate }
		widgets.Show(frame)
		for n := range 100 {
			frame.Render(n)
			greet(w, tree.Of(frame).ID())
			time.Sleep(time.Second)
		}
		close(gate)
		settle()
		if got, want := published(host), []string{textPicture("0"), textPicture("99")}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAppendKeepsTheNewest(t *testing.T) {
	frame := widgets.NewFrame()
	for n := range 1500 {
		frame.Append(n)
	}
	if got := tree.Of(frame).Pictures(); len(got) != 1000 || got[0].Text != "500" {
		t.Errorf("got %d pictures from %s on", len(got), got[0].Text)
	}
	long := strings.Repeat("a", 1<<20)
	for range 100 {
		frame.Append(long)
	}
	if got := len(tree.Of(frame).Pictures()); got != 32 {
		t.Errorf("got %d pictures of 1 MiB", got)
	}
}

func TestWidgetsWithinFrames(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		outer, inner := widgets.NewFrame(), widgets.NewFrame()
		within, elsewhere := widgets.NewKeyboard(), widgets.NewKeyboard()
		outer.Append(inner)
		inner.Append(outer)
		widgets.Show(outer)
		inner.Append(within)
		settle()
		want := `[{"kind":"control","data":"` + tree.Of(within).ID() + `"}]`
		if got := last(published(host)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}

		heard := make(chan widgets.Event, 10)
		widgets.Listen(func(e widgets.Event) { heard <- e }, within, elsewhere)
		for origin, keys := range map[string]*widgets.Keyboard{"a": within, "b": elsewhere} {
			w.Receive(tree.Of(outer).ID(), fmt.Appendf(nil, `{"type":"on","origin":%q,"to":%q}`, origin, tree.Of(keys).ID()))
		}
		time.Sleep(time.Minute)
		if len(heard) != 2 || <-heard != (widgets.Status{Origin: "a", Enabled: true}) || <-heard != (widgets.Status{Origin: "a"}) {
			t.Error("want only the keyboard within the frame to turn on, and off when its tab is silent")
		}
	})
}

func TestControlThatLeftItsFrameCanOnlyLetGo(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host, w *Widgets) {
		frame, keys := widgets.NewFrame(), widgets.NewKeyboard()
		widgets.Show(frame)
		frame.Render(keys)
		settle()
		var heard []widgets.Event
		stop := widgets.Listen(func(e widgets.Event) { heard = append(heard, e) }, keys)
		send := func(action tree.Action, key string) {
			w.Receive(tree.Of(frame).ID(), fmt.Appendf(nil, `{"type":%q,"origin":"a","key":%q,"to":%q}`, action, key, tree.Of(keys).ID()))
		}
		send(tree.Down, "w")
		frame.Clear()
		send(tree.Down, "s")
		send(tree.Off, "")
		synctest.Wait()
		stop()
		down := widgets.KeyDown{Origin: "a", Key: "w"}
		want := []widgets.Event{widgets.Status{Origin: "a", Enabled: true}, down, widgets.KeyUp(down), widgets.Status{Origin: "a"}}
		if !slices.Equal(heard, want) {
			t.Errorf("got %v, want %v", heard, want)
		}
	})
}

func TestUnusedWidgetsAreFreed(t *testing.T) {
	host := fakehost.New()
	w := Attach(host)
	defer w.detach()
	kept := widgets.NewFrame()
	widgets.Show(kept)
	keys := widgets.NewKeyboard()
	heardID := tree.Of(keys).ID()
	widgets.Show(keys)
	subscriber := mailbox.New()
	defer subscriber.Close()
	subscriber.Subscribe(mailbox.FeedOf(keys))
	for range 5 * maxRetired {
		widgets.Show(widgets.NewFrame())
	}
	w.CellEnded()
	count := func() int {
		runtime.GC()
		w.mu.Lock()
		defer w.mu.Unlock()
		return len(w.channels)
	}
	if got := count(); got != 5*maxRetired+2 {
		t.Errorf("only %d widgets outlast a collection while their cell is current", got)
	}
	host.Rerun()
	for deadline := time.Now().Add(time.Minute); count() > maxRetired+2; {
		if time.Now().After(deadline) {
			t.Fatalf("%d widgets are left", count())
		}
	}
	if w.find(tree.Of(kept).ID()) != tree.Of(kept) || w.find(heardID) == nil {
		t.Error("a widget that is still in use was forgotten")
	}
}

func TestViewOfAFreedWidgetIsTold(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		greet(w, "frame-freed")
		settle()
		if got := host.Record().Published; len(got) != 1 || got[0].Gone == "" {
			t.Errorf("got %v", got)
		}
	})
}
