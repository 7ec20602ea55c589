package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/gamebook/gamebook/internal/atomicfile"
	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/disk"
)

const (
	format  = 1
	maxName = 100
	maxSize = 4 << 20
)

// A file is where one name is kept.
type file struct{ dir, name string }

func fileOf(name string) (file, error) {
	isForbidden := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isPunctuation(r) }
	if name == "" || len(name) > maxName || isPunctuation(rune(name[0])) || strings.ContainsFunc(name, isForbidden) {
		return file{}, fmt.Errorf(`a name is 1 to %d bytes of letters, digits, "-", "_" and ".", and starts with a letter or digit`, maxName)
	}
	if dir := os.Getenv("GAMEBOOK_STORE"); dir != "" {
		return file{dir, name}, nil
	}
	data, err := disk.UserData()
	if err != nil {
		return file{}, fmt.Errorf("%w; set GAMEBOOK_STORE to a folder", err)
	}
	return file{filepath.Join(data, "store"), name}, nil
}

func isPunctuation(r rune) bool { return r == '-' || r == '_' || r == '.' }

func (f file) path() string { return filepath.Join(f.dir, f.name+".json") }

// hidden returns the path of a helper file, which no name can have.
func (f file) hidden(suffix string) string { return filepath.Join(f.dir, "."+f.name+suffix) }

// read returns the stored tree, which is nil if there is no file.
func (f file) read() (any, error) {
	data, err := f.readBytes()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tree, err := codec.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	whole, _ := tree.(map[string]any)
	number, _ := whole["format"].(json.Number)
	value, hasValue := whole["value"]
	switch version, _ := number.Float64(); {
	case version > format:
		return nil, fmt.Errorf("%s has format %s, and this Gamebook reads format %d; upgrade Gamebook", f.path(), number, format)
	case version != format || !hasValue:
		return nil, fmt.Errorf(`%w: it is not of the form {"format": %d, "value": …}`, ErrDamaged, format)
	}
	return value, nil
}

func (f file) readBytes() ([]byte, error) {
	if disk.Shared != nil {
		return disk.Shared.ReadValue(f.name)
	}
	return disk.Read(f.path(), maxSize)
}

// ask returns what read does, which a replay gets again without reading.
func (f file) ask(read func() (any, error)) (any, error) {
	asText := func(read func() (any, error)) func() (string, error) {
		return func() (string, error) {
			stored, err := read()
			text, _ := codec.Format(stored, "") // A tree always has a JSON form.
			return string(text), err
		}
	}
	text, err := scope.Ask("store "+f.name, asText(read), asText(f.read))
	if err != nil {
		return nil, err
	}
	return codec.Parse([]byte(text))
}

// readOrMoveAside needs the lock.
func (f file) readOrMoveAside() (any, error) {
	stored, err := f.read()
	if !errors.Is(err, ErrDamaged) {
		return stored, err
	}
	if disk.Shared != nil {
		aside := fmt.Sprintf("%s:damaged-%d", f.name, time.Now().UnixNano())
		if failure := disk.Shared.RenameValue(f.name, aside); failure != nil {
			return nil, failure
		}
		return nil, fmt.Errorf("%w; it is kept as %s", err, aside)
	}
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.damaged-%d", f.path(), n)
		if _, missing := os.Lstat(aside); missing == nil {
			continue
		}
		if failure := os.Rename(f.path(), aside); failure != nil {
			return nil, fmt.Errorf("%s cannot be read (%s), nor moved aside: %w", f.path(), err.Error(), failure)
		}
		return nil, fmt.Errorf("%w; it is kept as %s", err, aside)
	}
}

// write needs the lock.
func (f file) write(tree any) error {
	data, err := codec.Format(map[string]any{"format": format, "value": tree}, "  ")
	if err != nil {
		return err
	}
	if len(data) > maxSize {
		return fmt.Errorf("the value takes %d bytes, which is past the limit of %d MiB", len(data), maxSize>>20)
	}
	if disk.Shared != nil {
		return disk.Shared.WriteValue(f.name, data)
	}
	return atomicfile.SaveLocked(f.path(), f.hidden(".partial"), data, 0o600)
}
