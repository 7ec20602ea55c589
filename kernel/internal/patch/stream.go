package patch

import (
	"fmt"
	"os"
	"strconv"
	"sync"
)

// Enabled is false if the engine's fast paths are off. All messages then go whole.
var Enabled = sync.OnceValue(func() bool { return os.Getenv("GAMEBOOK_FAST_PATHS") != "off" })

// A Stream numbers the messages of a widget for tabs that may miss some:
//
//	{"type":"whole","n":7,"text":"the message"}
//	{"type":"patch","n":8,"edits":[the patch from message 7]}
//
// A tab that gets a patch without having the message before asks for a whole
// one. The zero Stream starts with that.
type Stream struct {
	last []byte
	n    int
}

// Restart makes the next message a whole one.
func (s *Stream) Restart() { s.last = nil }

// Next returns what to send for a message, which must not change afterwards.
func (s *Stream) Next(message []byte) []byte {
	old := s.last
	s.last = ASCII(message)
	s.n++
	if old != nil && Enabled() {
		if patch := Between(`{"type":"patch","n":`+strconv.Itoa(s.n)+`,"edits":`, old, s.last, "}"); len(patch) < len(s.last) {
			return patch
		}
	}
	return append(appendString(fmt.Appendf(nil, `{"type":"whole","n":%d,"text":`, s.n), s.last), '}')
}
