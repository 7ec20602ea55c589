package session

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/sound"
)

func TestALayoutHasAStillForm(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		w.Result(widgets.Grid(2, "<a>", widgets.NewCheckbox("<b>", true)))
		bundle := host.Record().Displays[0].Bundle
		html := bundle["text/html"]
		if !strings.Contains(html, "repeat(2,") || !strings.Contains(html, ">&lt;a&gt;</pre>") || !strings.Contains(html, "☑ &lt;b&gt;</span><br") {
			t.Errorf("the HTML is %s", html)
		}
		if text := bundle["text/plain"]; text != "<a>\n[<b>: true]" {
			t.Errorf("the text is %q", text)
		}
	})
}

func TestAStillHasLookAlikesThatNeedNoStyle(t *testing.T) {
	gravity := 0.5
	for want, control := range map[string]any{
		"<kbd>&lt;Go&gt;</kbd>":                             widgets.NewButton("<Go>"),
		"<kbd>Keyboard</kbd>":                               widgets.NewKeyboard(),
		"<kbd>Mute</kbd>":                                   sound.NewSpeaker(),
		"<kbd>Your name</kbd> <kbd>Join</kbd>":              widgets.NewLobby(),
		"☐ Walls":                                           widgets.NewCheckbox("Walls", false),
		"&lt;a</span> <kbd>&lt;b ▾</kbd>":                   widgets.NewSelect("<a", "<b", "c"),
		"Name</span> <kbd>&#34;&gt;</kbd>":                  widgets.NewTextInput("Name", `">`),
		`&lt;a <img alt="Slider" width="180"> 3`:            widgets.NewSlider("<a", 0, 10, 3),
		`&lt;g <img alt="Slider" width="180"> &lt;g = 0.5<`: widgets.NewKnob("<g", &gravity, 0, 1),
	} {
		inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
			widgets.Show(control, widgets.Column(widgets.Row(control)))
			for _, display := range host.Record().Displays {
				bare := regexp.MustCompile(` (style|src)="[^"]*"`).ReplaceAllString(display.Bundle["text/html"], "")
				if !strings.Contains(bare, want) || strings.Contains(bare, "[") {
					t.Errorf("got %s, want %s", bare, want)
				}
			}
		})
	}
}

func TestAStillSceneHasItsLiveSize(t *testing.T) {
	for want, picture := range map[string]scene.Scene{
		`width="800" height="400"`: scene.New(400, 200),
		`width="400" height="200"`: scene.New(2, 1),
		`width="320" height="640"`: scene.New(400, 800),
		`width="0" height="0"`:     scene.New(0, 0),
	} {
		inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
			frame := widgets.NewFrame()
			frame.Render(picture)
			widgets.Show(frame)
			got := host.Record().Displays[0].Bundle["image/svg+xml"]
			if !strings.HasPrefix(got, "<svg "+want+` viewBox="0 0 `) || xml.Unmarshal([]byte(got), new(struct{})) != nil {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
