package hosted

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/live"
)

func TestAnyDataSurvivesEncoding(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "<", `"`, `\`, "\n", "\t", "\x00", "é", "\u2028", "\xff", "¢ܜ", strings.Repeat(`"`, 130), strings.Repeat("!#[] ", 12)})
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOfN(pieces, 0, 9).Draw(t, "data"), "")
		want := part{Kind: "svg", Data: string([]rune(data)), Surface: "frame"}
		message := encodePicture([]part{{Kind: "close"}, {Kind: "svg", Data: data, Surface: "frame"}})
		var got struct{ Parts []part }
		if err := json.Unmarshal(message, &got); err != nil || !utf8.Valid(message) || len(got.Parts) != 2 || got.Parts[1] != want {
			t.Fatalf("%s gave %v, %v", message, got, err)
		}
	})
}

// BenchmarkSceneToMessage is the host's share of BenchmarkVersusSceneToWire,
// which draws the same circles.
func BenchmarkSceneToMessage(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var scenes [2]scene.Scene
			for step := range scenes {
				circles := make([]scene.Circle, n)
				for i := range circles {
					x, y := math.Sincos(float64(i) + float64(step)/60)
					circles[i] = scene.Circle{X: 200 + 190*x, Y: 100 + 90*y, R: 2, Fill: "tomato"}
				}
				scenes[step] = scene.New(400, 200, scene.All(circles))
			}
			w, frame := Attach(fakehost.New()), widgets.NewFrame()
			defer w.detach()
			var c channel
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				frame.Render(scenes[i%2])
				shared, own := live.Of(frame).Views()
				w.encode(&c, shared, own)
			}
		})
	}
}
