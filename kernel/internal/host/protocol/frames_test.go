package protocol

import (
	"bytes"
	"flag"
	"io"
	"reflect"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // The command line overrides it.

// Whatever is printed between events, and however the pipe is read, both come
// out whole and in order.
func TestFramesAmongRawOutput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marker := NewMarker()
		var pipe bytes.Buffer
		encoder := NewEncoder(&pipe, marker)
		var want, got []string
		for range rapid.IntRange(1, 5).Draw(t, "events") {
			raw := append(rapid.SliceOf(rapid.Byte()).Draw(t, "raw"), marker[:rapid.IntRange(0, len(marker)-1).Draw(t, "false start")]...)
			data := bytes.Repeat([]byte{0xFF, 'a'}, rapid.IntRange(1, 2*maxFrame).Draw(t, "size"))
			pipe.Write(raw)
			event := rapid.SampledFrom([]*Event{{Stdout: data}, {Pictures: data}}).Draw(t, "kind")
			if err := encoder.Encode(event); err != nil {
				t.Fatal(err)
			}
			want = append(want, string(raw), string(event.Stdout), string(event.Pictures))
		}
		reader := io.Reader(&pipe)
		if rapid.Bool().Draw(t, "slowly") {
			reader = iotest.OneByteReader(reader)
		}
		raw := ""
		err := Decode(reader, marker, func(data []byte) { raw += string(data) }, func(e *Event) {
			got, raw = append(got, raw, string(e.Stdout), string(e.Pictures)), ""
		})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q and %v", got, err)
		}
	})
}
