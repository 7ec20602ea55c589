package patch_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamebook/gamebook/kernel/internal/patch"
	"github.com/gamebook/gamebook/kernel/internal/patch/patchtest"
	"github.com/gamebook/gamebook/scene"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	m.Run()
}

// message is a scene as a JSON string, written as the host does.
func message(s scene.Scene) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(scene.SVG(s)) // A string always encodes.
	return out.Bytes()
}

func TestTheExampleOfTheFormat(t *testing.T) {
	const old, want = `<circle cx="10" r="8"/>`, `<circle cx="13.5" r="8"/>`
	if got, err := patchtest.Apply([]byte(old), []byte(`[13,1,"3.5",9,0,""]`)); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAnyTextIsRebuilt(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<", `\`, `"`, "1", "\n", "<a tag that is long enough to be looked for", "<another, which is as long as that", strings.Repeat("x", 1500)})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 60), func(p []string) []byte { return []byte(strings.Join(p, "")) })
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			old, next := text.Draw(t, "old"), text.Draw(t, "next")
			if got, err := patchtest.Apply(old, patch.Between("", old, next, "")); err != nil || !bytes.Equal(got, next) {
				t.Fatalf("got %q, %v", got, err)
			}
		}
	})
}

func TestAStreamRebuildsEveryScene(t *testing.T) {
	kinds := map[string]int{}
	for seed := range uint64(20) {
		var stream patch.Stream
		var held []byte
		for i, s := range patchtest.Scenes(seed, 50) {
			if i == 30 {
				stream.Restart()
				held = nil
			}
			var got struct {
				Type, Text string
				N          int
				Edits      json.RawMessage
			}
			err := json.Unmarshal(stream.Next(message(s)), &got)
			if kinds[got.Type]++; got.Type == "patch" {
				held, err = patchtest.Apply(held, got.Edits)
			} else {
				held = []byte(got.Text)
			}
			var svg string
			if err != nil || json.Unmarshal(held, &svg) != nil || svg != scene.SVG(s) || got.N != i+1 {
				t.Fatalf("seed %d, scene %d: message %d gave %v and\n%s\nwant\n%s", seed, i, got.N, err, held, message(s))
			}
			if slices.Max(held) > 127 {
				t.Fatalf("seed %d, scene %d is not in ASCII: %s", seed, i, held)
			}
		}
	}
	switch isOff := os.Getenv("GAMEBOOK_FAST_PATHS") == "off"; {
	case isOff && kinds["patch"] > 0:
		t.Errorf("some are patches, with the fast paths off: %v", kinds)
	case !isOff && kinds["patch"] < 800:
		t.Errorf("too few are patches: %v", kinds)
	}
}

func circles(n int, shift float64) []scene.Circle {
	all := make([]scene.Circle, n)
	for i := range all {
		all[i] = scene.Circle{X: float64(i)/3 + shift, Y: float64(i)/7 + shift, R: 2, Fill: "tomato"}
	}
	return all
}

func TestAPatchGrowsWithTheChangeAlone(t *testing.T) {
	still := circles(1000, 0)
	picture := func(lists ...[]scene.Circle) []byte {
		return message(scene.New(400, 200, scene.All(slices.Concat(lists...))))
	}
	for name, test := range map[string]struct {
		old, next []byte
		most      int
	}{
		"nothing":                {picture(still), picture(still), 20},
		"one goes":               {picture(still), picture(still[:10], still[11:]), 40},
		"one comes":              {picture(still), picture(still[:10], circles(1, 0.1), still[10:]), 70},
		"halves change places":   {picture(still), picture(still[500:], still[:500]), 100},
		"sparks before the rest": {picture(circles(150, 0.1), still), picture(circles(140, 0.2), still), 150 * 30},
	} {
		if got := patch.Between("", test.old, test.next, ""); len(got) > test.most {
			t.Errorf("%s: %d bytes, want at most %d: %.300s", name, len(got), test.most, got)
		}
	}
}

func TestAllocationsDoNotGrowWithShapes(t *testing.T) {
	old, next := message(scene.New(9, 9, scene.All(circles(2000, 0)))), message(scene.New(9, 9, scene.All(circles(2000, 0.1))))
	// The race detector empties pools at random, and the buffers then grow anew.
	if n := testing.AllocsPerRun(20, func() { patch.Between("", old, next, "") }); n > 20 {
		t.Errorf("%v allocations for 2,000 shapes", n)
	}
}

func BenchmarkMovingShapes(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			messages := [][]byte{message(scene.New(9, 9, scene.All(circles(n, 0.123)))), message(scene.New(9, 9, scene.All(circles(n, 1.777))))}
			var stream patch.Stream
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				stream.Next(messages[i%2])
			}
		})
	}
}
