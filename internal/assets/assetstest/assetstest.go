// Package assetstest gives a test a notebook's folder.
package assetstest

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/gamebook/gamebook/internal/assets"
)

// Folder makes a new folder the notebook's, with these names and contents in it.
func Folder(t *testing.T, namesAndContents ...string) {
	t.Helper()
	t.Cleanup(assets.UseWorkingFolder)
	t.Chdir(t.TempDir())
	assets.UseWorkingFolder()
	for i := 0; i < len(namesAndContents); i += 2 {
		Write(t, namesAndContents[i], namesAndContents[i+1])
	}
}

// Write saves a file there.
func Write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// PNG returns a picture of one colour.
func PNG(w, h int, c color.Color) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewPaletted(image.Rect(0, 0, w, h), color.Palette{c})) // A buffer takes all.
	return out.String()
}
