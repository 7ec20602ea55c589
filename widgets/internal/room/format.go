package room

import (
	"bytes"
	"encoding/json"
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
// If any control has been changed, a last line has the settings:
//
//	controls {"button Hit":{"disabled":true},"slider Speed":{"value":"7"}}
const (
	format         = 1
	header         = "gamebook room %d %x"
	settingsPrefix = "controls "
)

var (
	unsaved    = []byte("null\n")
	errDamaged = errors.New("what was saved is damaged")
)

// line is empty if there are no settings.
func (s settings) line() string {
	if len(s) == 0 {
		return ""
	}
	text, _ := json.Marshal(s) // Strings, numbers and booleans always encode.
	return settingsPrefix + string(text) + "\n"
}

// join takes lines that each end in a newline.
func join(actors [][]byte, settingsLine string) []byte {
	body := append(bytes.Join(actors, nil), settingsLine...)
	return append(fmt.Appendf(nil, header+"\n", format, crc32.ChecksumIEEE(body)), body...)
}

// split undoes join. A room that was never written has no actors.
func split(data []byte) (actors [][]byte, controls settings, err error) {
	if len(data) == 0 {
		return nil, nil, nil
	}
	first, body, _ := bytes.Cut(data, []byte("\n"))
	var version int
	var sum uint32
	_, err = fmt.Sscanf(string(first), header, &version, &sum)
	switch {
	case version > format:
		return nil, nil, fmt.Errorf("it has format %d, and this Gamebook reads format %d", version, format)
	case err != nil || version != format || sum != crc32.ChecksumIEEE(body):
		return nil, nil, errDamaged
	}
	for line := range bytes.Lines(body) {
		if text, isSettings := bytes.CutPrefix(line, []byte(settingsPrefix)); !isSettings {
			actors = append(actors, line)
		} else if json.Unmarshal(text, &controls) != nil {
			return nil, nil, errDamaged
		}
	}
	return actors, controls, nil
}
