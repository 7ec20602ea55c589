package protocol

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"
	"sync"
)

// Events share a pipe with whatever libraries and child processes print, which
// keeps the two in order. An event is cut into frames: the marker, two bytes
// for the length and two flags, and the data. That is gob, but for an event of
// Pictures, which come so often that they go as they are.
const (
	maxFrame     = 4096 // PIPE_BUF: no other writer's bytes can land inside a write of this size
	headerSize   = 2
	moreFlag     = 1 << 15
	picturesFlag = 1 << 14
	sizeMask     = picturesFlag - 1
)

// NewMarker returns bytes that no output holds. The first is never in UTF-8,
// so text is not held back as a possible start of a frame.
func NewMarker() []byte { return append([]byte{0xFF}, rand.Text()[:11]...) }

// Encoder writes events. It is safe for concurrent use.
type Encoder struct {
	mu      sync.Mutex
	pipe    io.Writer
	marker  []byte
	encoded bytes.Buffer
	gob     *gob.Encoder
	frame   []byte
}

// NewEncoder returns an Encoder that writes to pipe.
func NewEncoder(pipe io.Writer, marker []byte) *Encoder {
	e := &Encoder{pipe: pipe, marker: marker}
	e.gob = gob.NewEncoder(&e.encoded)
	return e
}

// Encode writes one event, and waits while the pipe is full.
func (e *Encoder) Encode(event *Event) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if event.Pictures != nil {
		return e.write(event.Pictures, picturesFlag)
	}
	e.encoded.Reset()
	if err := e.gob.Encode(event); err != nil {
		return err
	}
	return e.write(e.encoded.Bytes(), 0)
}

func (e *Encoder) write(rest []byte, flags uint16) error {
	for len(rest) > 0 {
		data := rest[:min(len(rest), maxFrame-len(e.marker)-headerSize)]
		rest = rest[len(data):]
		header := flags | uint16(len(data))
		if len(rest) > 0 {
			header |= moreFlag
		}
		e.frame = append(binary.BigEndian.AppendUint16(append(e.frame[:0], e.marker...), header), data...)
		if _, err := e.pipe.Write(e.frame); err != nil {
			return err
		}
	}
	return nil
}

// Decode reads pipe to its end, and passes on its events and the bytes between
// them in order. raw must not keep its argument, nor event any Pictures.
func Decode(pipe io.Reader, marker []byte, raw func([]byte), event func(*Event)) error {
	var encoded bytes.Buffer
	decoder := gob.NewDecoder(&encoded)
	buffer, held := make([]byte, 16*maxFrame), 0
	for {
		n, readErr := pipe.Read(buffer[held:])
		rest := buffer[:held+n]
		for {
			start := frameStart(rest, marker)
			if start > 0 {
				raw(rest[:start])
			}
			rest = rest[start:]
			data, header, whole := cutFrame(rest, len(marker))
			if !whole {
				break
			}
			encoded.Write(data)
			rest = rest[len(marker)+headerSize+len(data):]
			if header&moreFlag != 0 {
				continue
			}
			next := &Event{}
			if header&picturesFlag != 0 {
				next.Pictures = encoded.Next(encoded.Len())
			} else if err := decoder.Decode(next); err != nil {
				return fmt.Errorf("reading from the host: %w", err)
			}
			event(next)
		}
		held = copy(buffer, rest)
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
}

// frameStart finds the marker, or as much of it as fits at the end of data.
func frameStart(data, marker []byte) int {
	if i := bytes.Index(data, marker); i >= 0 {
		return i
	}
	if i := bytes.LastIndexByte(data, marker[0]); i >= 0 && bytes.HasPrefix(marker, data[i:]) {
		return i
	}
	return len(data)
}

func cutFrame(frame []byte, markerSize int) (data []byte, header uint16, whole bool) {
	if len(frame) < markerSize+headerSize {
		return nil, 0, false
	}
	header, data = binary.BigEndian.Uint16(frame[markerSize:]), frame[markerSize+headerSize:]
	if size := int(header & sizeMask); size <= len(data) {
		return data[:size], header, true
	}
	return nil, 0, false
}
