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
	Halt    string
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
		if p.Halt != "" {
			out = appendString(append(out, `,"halt":`...), p.Halt)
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

// appendString is quick for markup, which is full of quotes: no branch depends on the text.
func appendString(out []byte, s string) []byte {
	const blockBytes = 127 // so that its spelling has byte offsets
	start, flags := len(out), uint32(0)
	out = append(out, '"')
	var block [256 + 1]byte
	for rest := s; rest != ""; {
		size, end := min(len(rest), blockBytes), uint8(0)
		for _, b := range []byte(rest[:size]) {
			spelling := spellings[b]
			binary.LittleEndian.PutUint16(block[end:], uint16(spelling))
			end, flags = end+uint8(spelling>>16), flags|spelling
		}
		out, rest = append(out, block[:end]...), rest[size:]
	}
	if flags&hasLongEscape != 0 || !utf8.ValidString(s) {
		return appendJSON(out[:start], s)
	}
	return append(out, '"')
}

const hasLongEscape = 1 << 24

// spellings holds for each byte one or two bytes of JSON, and above them their number.
var spellings = func() (table [256]uint32) {
	for b := range uint32(len(table)) {
		if table[b] = b | 1<<16; b < ' ' {
			table[b] |= hasLongEscape
		}
	}
	for b, letter := range map[byte]uint32{'"': '"', '\\': '\\', '\n': 'n'} {
		table[b] = '\\' | letter<<8 | 2<<16
	}
	return table
}()
