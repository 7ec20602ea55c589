package hosted

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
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

// appendString is quick for markup, which is full of quotes: it finds all that
// needs an escape in a block at once, and copies at a fixed size.
func appendString(out []byte, s string) []byte {
	if !utf8.ValidString(s) {
		return appendJSON(out, s)
	}
	start := len(out)
	out = append(out, '"')
	var in [2 * blockBytes]byte
	var escaped [4 * blockBytes]byte
	for rest := s; rest != ""; {
		size := copy(in[:blockBytes], rest)
		var from, to uint8
		for marks := needEscapes(&in) & (1<<size - 1); ; marks &= marks - 1 {
			next := uint8(min(bits.TrailingZeros64(marks), size))
			*(*[blockBytes]byte)(escaped[to:]) = [blockBytes]byte(in[from:])
			if to += next - from; marks == 0 {
				break
			}
			letter := escapeLetters[in[next]]
			if letter == 0 {
				return appendJSON(out[:start], s)
			}
			escaped[to], escaped[to+1] = '\\', letter
			from, to = next+1, to+2
		}
		out, rest = append(out, escaped[:to]...), rest[size:]
	}
	return append(out, '"')
}

const blockBytes = 64

var escapeLetters = [256]byte{'"': '"', '\\': '\\', '\n': 'n'}

// needEscapes returns a bit for each quote, backslash and control character of a block.
func needEscapes(block *[2 * blockBytes]byte) (marks uint64) {
	const ones, gather = 0x0101_0101_0101_0101, 0x0102_0408_1020_4080
	for i := 0; i < blockBytes; i += 8 {
		word := binary.LittleEndian.Uint64(block[i:])
		low := word & (0x7f * ones)
		// Each sum sets the top bit of the bytes that pass one test.
		plain := word | (low+(0x80-' ')*ones)&(low^'"'*ones+0x7f*ones)&(low^'\\'*ones+0x7f*ones)
		marks |= (^plain >> 7 & ones) * gather >> 56 << i
	}
	return marks
}
