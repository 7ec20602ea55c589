package room

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
)

// A saved room is a line with the format's number and a checksum of the rest, and then
// a line of JSON for each actor, in the order in which they were started:
//
//	gamebook room 1 8d3f21aa
//	{"lastTimer":0,"random":"…","standing":null,"state":{"@type":"*Pong","@value":…},"ticks":…,"timers":…}
//
// The JSON is a savedActor as package graph writes it, or null for an actor that could not be saved.
const (
	format = 1
	header = "gamebook room %d %x"
)

var unsaved = []byte("null\n")

// join takes lines that each end in a newline.
func join(actors [][]byte) []byte {
	body := bytes.Join(actors, nil)
	return append(fmt.Appendf(nil, header+"\n", format, crc32.ChecksumIEEE(body)), body...)
}

// split undoes join. A room that was never written has no actors.
func split(data []byte) (actors [][]byte, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	first, body, _ := bytes.Cut(data, []byte("\n"))
	var version int
	var sum uint32
	_, err = fmt.Sscanf(string(first), header, &version, &sum)
	switch {
	case version > format:
		return nil, fmt.Errorf("it has format %d, and this Gamebook reads format %d", version, format)
	case err != nil || version != format || sum != crc32.ChecksumIEEE(body):
		return nil, errors.New("what was saved is damaged")
	}
	for line := range bytes.Lines(body) {
		actors = append(actors, line)
	}
	return actors, nil
}
