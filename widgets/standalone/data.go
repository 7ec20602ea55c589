//go:build !js

package standalone

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/gamebook/gamebook/internal/atomicfile"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/widgets/internal/disk"
)

// A dataFolder is what a program keeps from one run to the next. One program has it at a time.
type dataFolder struct {
	dir  string
	lock *flock.Flock
}

// A link is the content of link.json.
type link struct {
	Format int
	play.Identity
	Port string
}

func parseLink(text []byte) (kept link, ok bool) {
	err := json.Unmarshal(text, &kept)
	return kept, err == nil && kept.Format == 1 && kept.Token != "" && kept.Secret != ""
}

func openData(dir, game string) (*dataFolder, error) {
	isChosen := dir != ""
	if !isChosen {
		base, err := disk.UserData()
		if err != nil {
			return nil, fmt.Errorf("%w; choose a folder with --data", err)
		}
		dir = filepath.Join(base, "games", game)
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose a folder that can be written with --data", err)
	}
	d := &dataFolder{dir, flock.New(filepath.Join(dir, "lock"))}
	isTaken, err := d.lock.TryLock()
	if err != nil {
		return nil, err
	} else if !isTaken {
		return nil, fmt.Errorf("another program is using %s; stop it, or choose another folder with --data", dir)
	}
	// The working folder is about to change.
	store := os.Getenv("GAMEBOOK_STORE")
	if store == "" && isChosen && os.Getenv(folderVariable) == "" {
		store = filepath.Join(dir, "store")
	}
	if store != "" {
		store, err = filepath.Abs(store)
		err = errors.Join(err, os.Setenv("GAMEBOOK_STORE", store))
	}
	return d, err
}

func (d *dataFolder) close() { _ = d.lock.Close() } // The end of the process frees it too.

// openPage gives the page the link that it had, on the same port unless at has one.
func (d *dataFolder) openPage(server *play.Server, at play.Place) (*play.Page, error) {
	path := filepath.Join(d.dir, "link.json")
	kept := link{Format: 1, Identity: play.NewIdentity()}
	text, err := os.ReadFile(path)
	if err == nil {
		var ok bool
		kept, ok = parseLink(text)
		if !ok {
			return nil, fmt.Errorf("%s is damaged, or from a newer Gamebook. Move it away to get a new link", path)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var page *play.Page
	if host, port, _ := net.SplitHostPort(cmp.Or(at.Addr, play.DefaultAddr)); port == "0" && kept.Port != "" {
		page, err = server.OpenAs(play.Place{Addr: net.JoinHostPort(host, kept.Port), URL: at.URL}, kept.Identity)
		if err != nil {
			fmt.Fprintf(os.Stderr, "The link has changed, as port %s is taken.\n", kept.Port)
		}
	}
	if page == nil {
		page, err = server.OpenAs(at, kept.Identity)
		if err != nil {
			return nil, err
		}
	}
	_, kept.Port, _ = net.SplitHostPort(page.Addr())
	now, _ := json.Marshal(kept) // Strings always encode.
	if bytes.Equal(now, text) {
		return page, nil
	}
	return page, atomicfile.Save(path, now, 0o600)
}
