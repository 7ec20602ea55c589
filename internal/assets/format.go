package assets

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	_ "image/jpeg"
	_ "image/png"
)

const maxPixels = 4096 * 4096

// A Kind is what a file is wanted as.
type Kind int

// The kinds.
const (
	Picture Kind = iota
	Sound
)

// typeOf returns the MIME type. It goes by the content, so that no other file can be passed off as a picture.
func typeOf(kind Kind, data []byte) (string, error) {
	has := func(at int, magic string) bool { return len(data) >= at && bytes.HasPrefix(data[at:], []byte(magic)) }
	switch {
	case kind == Sound && has(0, "RIFF") && has(8, "WAVE"):
		return "audio/wav", nil
	case kind == Sound && has(0, "OggS"):
		return "audio/ogg", nil
	case kind == Sound && (has(0, "ID3") || len(data) > 1 && data[0] == 0xff && data[1]&0xe0 == 0xe0):
		return "audio/mpeg", nil
	case kind == Sound:
		return "", errors.New("it is not a WAV, MP3 or Ogg sound")
	case has(0, "RIFF") && has(8, "WEBP"):
		return "image/webp", nil
	case bytes.HasPrefix(bytes.TrimLeft(data, "\uFEFF \t\r\n"), []byte("<")) && bytes.Contains(data, []byte("http://www.w3.org/2000/svg")) && bytes.HasSuffix(bytes.TrimSpace(data), []byte("</svg>")):
		return "image/svg+xml", nil
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return "", errors.New("it is not a PNG, JPEG, GIF, WebP or SVG picture")
	}
	if err == nil && config.Width*config.Height > maxPixels {
		return "", fmt.Errorf("its %d×%d pixels are past the limit of %d", config.Width, config.Height, maxPixels)
	}
	if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		return "", fmt.Errorf("the picture is damaged: %w", err)
	}
	return "image/" + format, nil
}
