//go:build !js

package standalone

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/widgets/internal/disk"
	"github.com/gamebook/gamebook/widgets/internal/room"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
	"github.com/gamebook/gamebook/widgets/standalone/internal/boltkeep"
	"github.com/gamebook/gamebook/widgets/standalone/internal/rediskeep"
)

const (
	maxGuests = 10_000
	// startTime is how long a guest of one of several processes waits for the cells, which tell whether there is a hall.
	startTime = 3 * time.Second
	retryTime = 200 * time.Millisecond
)

// keepOnDisk opens the page, and keeps its link and its rooms in the data folder.
func (s *site) keepOnDisk(server *play.Server, at play.Place, data *dataFolder) (*play.Page, error) {
	file, err := boltkeep.Open(filepath.Join(data.dir, "rooms.db"))
	if err != nil {
		return nil, err
	}
	if err := s.makeHomes(file, nil); err != nil {
		return nil, err
	}
	return data.openPage(server, at)
}

// keepInRedis is keepOnDisk for one of several processes. leave hands its rooms on.
func (s *site) keepInRedis(server *play.Server, at play.Place, url, game string) (page *play.Page, leave func(), err error) {
	client, err := rediskeep.Connect(url, game)
	if err != nil {
		return nil, nil, err
	}
	if doubts := client.Doubts(); doubts != nil {
		fmt.Fprintf(os.Stderr, "Redis may lose moves that players have seen, as it has %s.\n", strings.Join(doubts, "; "))
	}
	proposed, _ := json.Marshal(link{Format: 1, Identity: play.NewIdentity()}) // Strings always encode.
	text, err := client.Link(proposed)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot keep the link in Redis: %w", err)
	}
	kept, ok := parseLink(text)
	if !ok {
		return nil, nil, fmt.Errorf("the key gamebook:%s:link in Redis is damaged, or from a newer Gamebook. Delete it to get a new link", game)
	}
	disk.Shared = client
	relay := func(origin string, to *keep.Elsewhere) { page.Relay(origin, play.Route(*to)) }
	if err := s.makeHomes(client, relay); err != nil {
		return nil, nil, err
	}
	s.isShared = true
	page, err = server.OpenAs(at, kept.Identity)
	if err != nil {
		return nil, nil, err
	}
	addr, err := page.ListenForRelays(client.LocalIP)
	if err != nil {
		return nil, nil, err
	}
	leave, err = client.Start(addr)
	return page, leave, err
}

func (s *site) makeHomes(backend keep.Backend, relay func(string, *keep.Elsewhere)) error {
	store := &keep.Store{Backend: backend}
	for _, b := range s.books {
		home, err := room.NewHome(store, strings.TrimSuffix(b.Page, ".html"), relay)
		if err != nil {
			return fmt.Errorf("cannot read the saved game of %s: %w", b.Page, err)
		}
		b.home = home
	}
	return nil
}

// route finds the process that runs a page's own room, which is awake until ctx is done.
func (s *site) route(ctx context.Context, page *tabs.Page) play.Route {
	b := s.books[0]
	for _, other := range s.books {
		if other.page.Load() == page {
			b = other
		}
	}
	if s.isShared {
		select {
		case <-b.ran:
		case <-time.After(startTime):
		}
	}
	for ctx.Err() == nil {
		lease, err := b.home.Enter(ctx)
		if elsewhere, ok := errors.AsType[*keep.Elsewhere](err); ok {
			return play.Route(*elsewhere)
		}
		if err == nil {
			return play.Route{Context: lease}
		}
		time.Sleep(retryTime)
	}
	return play.Route{Context: ctx}
}
