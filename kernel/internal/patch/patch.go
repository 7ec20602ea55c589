// Package patch shortens a widget's message to what differs from the last one
// that a tab got. It works on the JSON text, so it needs to know no kind of
// picture, and rebuilds every byte.
//
// # Format
//
// A patch is a JSON array of edits. Each is three values in a row, and works
// from a cursor that starts at the beginning of the old text:
//
//	keep    copy this many characters from the cursor, which moves past them
//	skip    move the cursor by this much more; a negative number goes back
//	insert  write this string
//
// What the edits do not copy is dropped. From
//
//	<circle cx="10" r="8"/>
//
// the patch [13,1,"3.5",9,0,""] makes
//
//	<circle cx="13.5" r="8"/>
//
// Both texts are in ASCII, so Go and JavaScript count alike. The browser's side
// is edits.js. Each transport sees to it that a tab has the old text: see
// [Stream] for Jupyter, and package play for links.
package patch

import (
	"encoding/binary"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// ASCII returns JSON with all other characters escaped. It may return message itself.
func ASCII(message []byte) []byte {
	var all uint64
	rest := message
	for ; len(rest) >= 16; rest = rest[16:] {
		all |= binary.LittleEndian.Uint64(rest) | binary.LittleEndian.Uint64(rest[8:])
	}
	for _, b := range rest {
		all |= uint64(b)
	}
	if all&0x8080_8080_8080_8080 == 0 {
		return message
	}
	out := make([]byte, 0, len(message)+len(message)/8)
	start := 0
	for i := 0; i < len(message); i++ {
		if message[i] < utf8.RuneSelf {
			continue
		}
		r, size := utf8.DecodeRune(message[i:])
		out = append(out, message[start:i]...)
		for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
			out = append(out, '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
		}
		start = i + size
		i = start - 1
	}
	return append(out, message[start:]...)
}

const hex = "0123456789abcdef"

// A writer appends edits, each with a comma after it.
type writer struct{ out []byte }

func (w *writer) edit(keep, skip int, insert []byte) {
	w.out = append(appendString(appendCount(appendCount(w.out, keep), skip), insert), ',')
}

// plainEdit is edit for an insert that needs no escapes. Most often that is a
// number, which is written without a call.
func (w *writer) plainEdit(keep, skip int, insert []byte) {
	const room = 18
	n := len(w.out)
	if keep > 99 || skip > 9 || len(insert) > 8 || cap(insert) < 8 || cap(w.out)-n < room {
		w.out = append(append(append(appendCount(appendCount(w.out, keep), skip), '"'), insert...), '"', ',')
		return
	}
	out, i := (*[room]byte)(w.out[n:n+room]), 0
	if out[0] = '0' + byte(keep)/10; keep > 9 {
		i = 1
	}
	out[i], out[i+1], out[i+2], out[i+3], out[i+4] = '0'+byte(keep)%10, ',', '0'+byte(skip), ',', '"'
	binary.LittleEndian.PutUint64(out[i+5:], binary.LittleEndian.Uint64(insert[:8]))
	i += 5 + len(insert)
	out[i], out[i+1] = '"', ','
	w.out = w.out[:n+i+2]
}

func appendString(out, text []byte) []byte {
	out = append(out, '"')
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			out = append(out, '\\', b)
		case b < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			out = append(out, b)
		}
	}
	return append(out, '"')
}

func appendCount(out []byte, n int) []byte {
	switch {
	case n < 0 || n > 99:
		return append(strconv.AppendInt(out, int64(n), 10), ',')
	case n > 9:
		return append(out, '0'+byte(n)/10, '0'+byte(n)%10, ',')
	default:
		return append(out, '0'+byte(n), ',')
	}
}
