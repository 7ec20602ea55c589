package assets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Text returns a file without the byte order mark that some editors add.
func Text(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

// DecodeJSON is json.Unmarshal with errors that name the line, and no type of ours.
func DecodeJSON(data []byte, into any) error {
	if bytes.IndexByte(data, 0) >= 0 {
		return errors.New("it is not text in UTF-8")
	}
	err := json.Unmarshal(data, into)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if bad.Field == "" {
			return fmt.Errorf("it has a JSON %s in place of an object", bad.Value)
		}
		return fmt.Errorf("%s cannot be the %s that is there", bad.Field, bad.Value)
	}
	return err
}
