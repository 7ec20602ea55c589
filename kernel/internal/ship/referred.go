package ship

import (
	"fmt"
	"path"
	"strings"

	"github.com/gamebook/gamebook/internal/assets/aseprite"
	"github.com/gamebook/gamebook/internal/assets/tiled"
)

// readWithReferred is readInto, and also adds the tile sets and pictures of maps and animations.
func readWithReferred(files map[string][]byte, dir string, names []string) error {
	if err := readInto(files, dir, names); err != nil {
		return err
	}
	for _, name := range names {
		referred, err := referredBy(name, func(name string) ([]byte, error) {
			err := readInto(files, dir, []string{name})
			return files[name], err
		})
		if err == nil {
			err = readInto(files, dir, referred)
		}
		if err != nil {
			return fmt.Errorf("%s refers to a file that cannot go with it: %w", name, err)
		}
	}
	return nil
}

// referredBy takes a file that does not load for something else, as JSON may be anything.
func referredBy(name string, read func(string) ([]byte, error)) (names []string, unread error) {
	if extension := strings.ToLower(path.Ext(name)); extension != ".tmj" && extension != ".json" {
		return nil, nil
	}
	if sheet, err := aseprite.Load(name, read); err == nil {
		return []string{sheet.Image}, nil
	}
	m, err := tiled.Load(name, func(name string) (data []byte, err error) {
		data, unread = read(name)
		return data, unread
	})
	if err != nil {
		return nil, unread
	}
	return m.Files, nil
}
