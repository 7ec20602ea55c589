package hosted

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"unicode/utf8"

	"github.com/gamebook/gamebook/widgets/internal/live"
)

// A part is one picture of a frame, as a tab gets it.
type part struct {
	Kind    string
	Data    string
	Surface string
	State   live.State
}

func (w *Widgets) partOf(p live.Picture) part {
	switch p.Format {
	case live.Markdown:
		return part{Kind: "html", Data: w.host.Markdown(p.Text)}
	case live.HTML:
		return part{Kind: "html", Data: p.Text}
	case live.Table:
		return part{Kind: "html", Data: p.Data}
	case live.SVG:
		return part{Kind: "svg", Data: p.Data}
	case live.Pixels:
		return part{Kind: "png", Data: base64PNG(p)}
	case live.Nested:
		return part{Kind: "control", Data: p.Widget.ID(), State: p.State}
	case live.Open:
		return part{Kind: "open", Data: p.Data}
	case live.Close:
		return part{Kind: "close"}
	default:
		return part{Kind: "text", Data: p.Text}
	}
}

// encodePicture mostly does without encoding/json, which takes longer over the
// data of a scene than drawing it did.
func encodePicture(parts []part) []byte {
	size := 0
	for _, p := range parts {
		size += len(p.Data) + len(p.Data)/4 + 128
	}
	out := append(make([]byte, 0, size), `{"type":"picture","parts":[`...)
	for i, p := range parts {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendString(append(out, `{"kind":`...), p.Kind)
		out = appendString(append(out, `,"data":`...), p.Data)
		if p.Surface != "" {
			out = appendString(append(out, `,"surface":`...), p.Surface)
		}
		if p.State != nil {
			out = appendJSON(append(out, `,"state":`...), p.State)
		}
		out = append(out, '}')
	}
	return append(out, "]}"...)
}

func appendJSON(out []byte, value any) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and finite numbers always encode
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// escapes has, for each byte, up to two bytes of JSON and above them their count.
var escapes = func() (table [256]uint32) {
	for b := range uint32(len(table)) {
		table[b] = b | 1<<16
	}
	for b := range ' ' {
		table[b] = needsLongEscape
	}
	for b, letter := range map[byte]uint32{'"': '"', '\\': '\\', '\n': 'n'} {
		table[b] = '\\' | letter<<8 | 2<<16
	}
	return table
}()

const needsLongEscape = 1 << 31

// appendString has no branch for each byte, since markup is full of quotes.
func appendString(out []byte, s string) []byte {
	const step = 128
	start := len(out)
	out = append(out, '"')
	var all uint32
	var buffer [2*step + 1]byte
	for rest := s; rest != ""; {
		piece := rest[:min(step, len(rest))]
		n := uint32(0)
		for i := range len(piece) {
			escape := escapes[piece[i]]
			binary.LittleEndian.PutUint16(buffer[n%(2*step):], uint16(escape))
			n, all = n+escape>>16&3, all|escape
		}
		out, rest = append(out, buffer[:n]...), rest[len(piece):]
	}
	if all&needsLongEscape != 0 || !utf8.ValidString(s) {
		return appendJSON(out[:start], s)
	}
	return append(out, '"')
}
