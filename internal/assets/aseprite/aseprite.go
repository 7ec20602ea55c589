// Package aseprite reads the JSON that Aseprite exports with a sprite sheet.
package aseprite

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gamebook/gamebook/internal/assets"
)

const (
	maxRepeats = 65535   // as in Aseprite
	maxFrames  = 1 << 18 // of all tags, with their repeats
)

// A Box is in pixels.
type Box struct{ X, Y, W, H float64 }

// A Frame is one picture.
type Frame struct {
	Frame            Box // in the sheet
	SpriteSourceSize Box // in the sprite, if it is trimmed
	SourceSize       Box // of the sprite
	Duration         int // in milliseconds
	Rotated          bool
}

// A Tag is some frames in the order in which they play.
type Tag struct {
	Frames []Frame
	Loops  bool
}

// A Sheet is an export. The tag with no name has all frames.
type Sheet struct {
	Image string // relative to the notebook's folder
	Tags  map[string]Tag
}

type tag struct {
	Name, Direction string
	From, To        int
	Repeat          json.Number
}

// Load reads an export of either kind, hash or array. Its errors start with the name of the file.
func Load(name string, read func(name string) ([]byte, error)) (*Sheet, error) {
	data, err := read(name)
	if err != nil {
		return nil, err
	}
	sheet, err := decode(name, assets.Text(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return sheet, nil
}

func decode(name string, data []byte) (*Sheet, error) {
	var file struct {
		Frames json.RawMessage
		Meta   struct {
			Image     string
			FrameTags []tag
		}
	}
	if err := assets.DecodeJSON(data, &file); err != nil {
		return nil, fmt.Errorf("%w; it must be the JSON data of Aseprite's Export Sprite Sheet", err)
	}
	frames, err := decodeFrames(file.Frames)
	if err != nil {
		return nil, err
	}
	if file.Meta.Image == "" {
		return nil, errors.New("it names no picture in meta.image: export it with an output file")
	}
	sheet := &Sheet{assets.Beside(name, file.Meta.Image), map[string]Tag{"": {frames, true}}}
	room := maxFrames
	for _, t := range file.Meta.FrameTags {
		if _, isTaken := sheet.Tags[t.Name]; isTaken && t.Name != "" {
			return nil, fmt.Errorf("two tags are named %q", t.Name)
		}
		if sheet.Tags[t.Name], err = t.play(frames, room); err != nil {
			return nil, fmt.Errorf("tag %q: %w", t.Name, err)
		}
		room -= len(sheet.Tags[t.Name].Frames)
	}
	return sheet, nil
}

// decodeFrames keeps the order of a hash, which is that of the frames.
func decodeFrames(data []byte) (frames []Frame, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	start, _ := decoder.Token() // The JSON has been checked.
	for decoder.More() {
		if start == json.Delim('{') {
			_, _ = decoder.Token()
		}
		var text json.RawMessage
		var f Frame
		if err := errors.Join(decoder.Decode(&text), assets.DecodeJSON(text, &f)); err != nil {
			return nil, fmt.Errorf("frame %d: %w", len(frames), err)
		}
		switch {
		case f.Rotated:
			return nil, fmt.Errorf("frame %d is rotated, which is not supported", len(frames))
		case f.Duration <= 0 || f.Duration > 65535:
			return nil, fmt.Errorf("frame %d needs a duration of 1 to 65535 ms", len(frames))
		case f.SourceSize.W <= 0 || f.SourceSize.H <= 0 || f.Frame.W <= 0 || f.Frame.H <= 0:
			return nil, fmt.Errorf("frame %d needs a positive size in frame and sourceSize", len(frames))
		}
		frames = append(frames, f)
	}
	if frames == nil {
		return nil, errors.New("it is not a sheet from Aseprite: it has no frames")
	}
	return frames, nil
}

// play counts each way of a ping-pong as one repeat, as Aseprite does.
func (t tag) play(all []Frame, room int) (Tag, error) {
	if t.From < 0 || t.To < t.From || t.To >= len(all) {
		return Tag{}, fmt.Errorf("it runs from frame %d to %d, and there are %d", t.From, t.To, len(all))
	}
	repeats, err := strconv.Atoi(string(t.Repeat))
	if t.Repeat != "" && err != nil || repeats < 0 || repeats > maxRepeats {
		return Tag{}, fmt.Errorf("it cannot repeat %s times", t.Repeat)
	}
	if !slices.Contains([]string{"", "forward", "reverse", "pingpong", "pingpong_reverse"}, t.Direction) {
		return Tag{}, fmt.Errorf("the direction %q is not supported", t.Direction)
	}
	way := slices.Clone(all[t.From : t.To+1])
	if len(way)*max(repeats, 2) > room {
		return Tag{}, fmt.Errorf("with it the tags are past the limit of %d frames", maxFrames)
	}
	if t.Direction == "reverse" || t.Direction == "pingpong_reverse" {
		slices.Reverse(way)
	}
	if t.Direction != "pingpong" && t.Direction != "pingpong_reverse" || len(way) == 1 {
		return Tag{slices.Repeat(way, max(repeats, 1)), repeats == 0}, nil
	}
	frames := slices.Clone(way)
	if repeats == 0 {
		slices.Reverse(way)
		return Tag{append(frames, way[1:len(way)-1]...), true}, nil
	}
	for range repeats - 1 {
		slices.Reverse(way)
		frames = append(frames, way[1:]...)
	}
	return Tag{frames, false}, nil
}
