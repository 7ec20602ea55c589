package markup

import (
	"encoding/base64"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// maxImageBytes bounds the images of one cell, which go to each guest in one message.
const maxImageBytes = 8 << 20

var imageTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
	".svg": "image/svg+xml", ".webp": "image/webp", ".avif": "image/avif",
}

// images finds those of one cell.
type images struct {
	dir  string
	cell *nbfile.Cell
	room int // in bytes
}

// inline returns a file or an attachment as a data: URL, or "" if it cannot be had.
// Other addresses stay as they are.
func (m *images) inline(address string) string {
	var mime string
	var data []byte
	name, isAttached := strings.CutPrefix(address, "attachment:")
	switch file := asFile(address); {
	case isAttached:
		mime, data = m.attachment(name)
	case file != nil:
		mime, data = m.file(file.Path)
	default:
		return address
	}
	if len(data) == 0 || len(data) > m.room {
		return ""
	}
	m.room -= len(data)
	return "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)
}

func (m *images) attachment(name string) (mime string, data []byte) {
	bundle := m.cell.Attachment(name)
	if plain, err := url.PathUnescape(name); bundle == nil && err == nil {
		bundle = m.cell.Attachment(plain)
	}
	for _, mime := range slices.Sorted(maps.Values(imageTypes)) {
		if text, ok := bundle[mime]; ok {
			return mime, decodeImage(text)
		}
	}
	return "", nil
}

// decodeImage reads an image as Jupyter saves it: in base64, or for SVG also as text.
func decodeImage(text string) []byte {
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		return []byte(text)
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil
	}
	return data
}

// file reads nothing outside the folder, wherever a symbolic link may lead.
func (m *images) file(name string) (mime string, data []byte) {
	mime, name = imageTypes[strings.ToLower(path.Ext(name))], filepath.FromSlash(name)
	root, err := os.OpenRoot(m.dir)
	if err != nil {
		return "", nil
	}
	defer func() { _ = root.Close() }() // It is only read.
	// To open a pipe would block.
	if info, err := root.Stat(name); mime == "" || err != nil || !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := root.Open(name)
	if err != nil {
		return "", nil
	}
	defer func() { _ = file.Close() }()
	data, err = io.ReadAll(io.LimitReader(file, int64(m.room)+1))
	if err != nil {
		return "", nil
	}
	return mime, data
}
