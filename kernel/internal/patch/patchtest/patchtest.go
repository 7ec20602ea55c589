// Package patchtest does for tests what a browser does with a patch, and makes
// scenes that change at random.
package patchtest

import (
	"encoding/json"
	"fmt"
)

// Apply returns what a patch makes of old.
func Apply(old, patch []byte) ([]byte, error) {
	var values []json.RawMessage
	if err := json.Unmarshal(patch, &values); err != nil {
		return nil, err
	}
	var next []byte
	for cursor := 0; len(values) > 0; values = values[3:] {
		var keep, skip int
		var insert string
		if len(values) < 3 || json.Unmarshal(values[0], &keep) != nil || json.Unmarshal(values[1], &skip) != nil || json.Unmarshal(values[2], &insert) != nil {
			return nil, fmt.Errorf("a malformed edit in %.200s", patch)
		}
		if cursor < 0 || keep < 0 || cursor+keep > len(old) {
			return nil, fmt.Errorf("an edit keeps %d from %d, of a text of %d", keep, cursor, len(old))
		}
		next = append(append(next, old[cursor:cursor+keep]...), insert...)
		cursor += keep + skip
	}
	return next, nil
}

// A Guest follows one connection to a play page. It holds the last message about each widget.
type Guest map[string][]byte

// Decode returns the message that data is, or that it is a patch for.
func (g Guest) Decode(data []byte) (text []byte, err error) {
	var message struct {
		Type, ID string
		Edits    json.RawMessage
	}
	if err := json.Unmarshal(data, &message); err != nil {
		return nil, err
	}
	switch message.Type {
	case "section":
		clear(g)
	case "widget":
		g[message.ID] = data
	case "patch":
		g[message.ID], err = Apply(g[message.ID], message.Edits)
		return g[message.ID], err
	}
	return data, nil
}
