package hosted

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/live"
)

// The browser's side of these messages is described in transport.js.

const (
	maxMessageBytes = 1024
	maxFieldBytes   = 64

	// A tab whose keyboard is on says so every four seconds, but a browser may
	// run a hidden tab's timers only once a minute.
	visibleLease = 15 * time.Second
	hiddenLease  = 150 * time.Second
)

// hello is the first message of a frame's view.
const hello live.Action = "hello"

// fromTab is a message from a view.
type fromTab struct {
	Type   live.Action `json:"type"`
	To     string      `json:"to"` // a control within the displayed frame
	Origin string      `json:"origin"`
	Key    string      `json:"key"`
	Code   string      `json:"code"`
	Hidden bool        `json:"hidden"`
}

func decode(message []byte) (m fromTab, ok bool) {
	if len(message) > maxMessageBytes || json.Unmarshal(message, &m) != nil {
		return fromTab{}, false
	}
	if m.Origin == "" || max(len(m.To), len(m.Origin), len(m.Key), len(m.Code)) > maxFieldBytes {
		return fromTab{}, false
	}
	switch m.Type {
	case hello, live.On, live.Off:
		return m, true
	case live.Down, live.Up:
		return m, m.Key != "" || m.Code != ""
	default:
		return fromTab{}, false
	}
}

func (m fromTab) input() live.Input {
	in := live.Input{Action: m.Type, Origin: m.Origin, Key: m.Key, Code: m.Code, Lease: visibleLease}
	if m.Hidden {
		in.Lease = hiddenLease
	}
	return in
}

// A part is one picture of a frame, as a tab gets it.
type part struct {
	Kind string `json:"kind"`
	Data string `json:"data"`
}

func (w *Widgets) partOf(p live.Picture) part {
	switch p.Format {
	case live.Markdown:
		return part{"html", w.host.Markdown(p.Text)}
	case live.HTML:
		return part{"html", p.Text}
	case live.Table:
		return part{"html", p.Data}
	case live.SVG:
		return part{"svg", p.Data}
	case live.Pixels:
		return part{"png", base64PNG(p)}
	case live.Nested:
		return part{"control", p.Widget.ID()}
	default:
		return part{"text", p.Text}
	}
}

func encodePicture(parts []part) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // strings always encode
		Type  string `json:"type"`
		Parts []part `json:"parts"`
	}{"picture", parts})
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// encodeGone tells views that their widget is no longer in memory.
func encodeGone() []byte { return []byte(`{"type":"gone"}`) }
