package assets_test

import (
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/assets/assetstest"
)

var black = assetstest.PNG(2, 2, color.Black)

func TestABadFileIsNamedWithItsCauseAndNoPathOfTheServer(t *testing.T) {
	outside := t.TempDir()
	assetstest.Write(t, filepath.Join(outside, "secret.png"), black)
	assetstest.Folder(t, "art/ok.png", black, "notes.png", "a secret", "cut.png", black[:len(black)-20], "huge.png", "", "wide.png", assetstest.PNG(4097, 4096, color.Black))
	for _, err := range []error{
		os.Symlink(outside, "out"), os.Symlink("../../"+filepath.Base(outside)+"/secret.png", "art/up.png"), os.Symlink("ok.png", "art/same.png"),
		os.Truncate("huge.png", assets.MaxBytes+1),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(outside)
	for name, want := range map[string]string{
		"./art/ok.png": "", "art/same.png": "", "secret.png": "secret.png: there is no such file",
		"out/secret.png": "outside", "art/up.png": "outside", "../x/secret.png": "outside", outside + "/secret.png": "secret.png: it is outside",
		"notes.png": "notes.png: it is not a PNG", "cut.png": "damaged", "art": "not an ordinary file", "huge.png": "16 MiB", "wide.png": "4097×4096",
	} {
		file := assets.Get(assets.Ref{Name: name})
		if want == "" && string(file.Data) != black || want != "" && (file.Err == nil || file.Data != nil ||
			!strings.Contains(file.Err.Error(), want) || strings.Contains(file.Err.Error(), filepath.Dir(outside))) {
			t.Errorf("%s: got %d bytes and %v, want %q", name, len(file.Data), file.Err, want)
		}
	}
}

func TestASaveUnderWayKeepsTheLastVersion(t *testing.T) {
	assetstest.Folder(t, "a.png", black)
	synctest.Test(t, func(t *testing.T) {
		next := func() *assets.File {
			time.Sleep(assets.RecheckTime)
			return assets.Get(assets.Ref{Name: "a.png"})
		}
		first, white := next(), assetstest.PNG(3, 3, color.White)
		assetstest.Write(t, "a.png", white[:30])
		if next() != first {
			t.Error("half a file took its place")
		}
		assetstest.Write(t, "a.png", white)
		if second := next(); string(second.Data) != white || second.Hash == first.Hash || next() != second {
			t.Error("the new version did not come, once")
		}
		assetstest.Write(t, "a.png", "")
		if next(); next().Err == nil {
			t.Error("a file that stays empty is no error")
		}
	})
}
