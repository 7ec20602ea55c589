//go:build !js

package standalone

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gamebook/gamebook/internal/opener"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/widgets/internal/browser"
)

const shareRemark = ""

// folderVariable is the notebook's folder, under gamebook play. The game then has its files and stored values as a notebook does.
const folderVariable = "GAMEBOOK_FOLDER"

// farewellTime is how long guests get to hear that the program is stopping.
const farewellTime = 250 * time.Millisecond

type options struct {
	addr, data, redis string
	noBrowser         bool
}

func readFlags(name string) (o options) {
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	flags.StringVar(&o.addr, "addr", os.Getenv("GAMEBOOK_SHARE_ADDR"), "listen on this `HOST:PORT`, such as 0.0.0.0:8900 for all networks (default: this machine only)")
	flags.StringVar(&o.data, "data", "", "keep the link, the rooms and the game's files in this `folder`")
	flags.StringVar(&o.redis, "redis", "", "share the link and the rooms with other copies through Redis or Valkey at this `URL` (default: $GAMEBOOK_REDIS)")
	flags.BoolVar(&o.noBrowser, "no-browser", false, "only print the link")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.
	if flags.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q\n", flags.Arg(0))
		flags.Usage()
		os.Exit(2)
	}
	o.redis = cmp.Or(o.redis, os.Getenv("GAMEBOOK_REDIS")) // The usage text must not show a password.
	os.Args = os.Args[:1]                                  // Cells get no arguments, as in a notebook.
	return o
}

func serve(s *site) {
	front := s.books[0]
	name := strings.TrimSuffix(front.Page, ".html")
	o := readFlags(name)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	isScratch := o.redis != "" && o.data == "" // so that several copies can run on one machine
	if isScratch {
		dir, err := os.MkdirTemp("", "gamebook-")
		if err != nil {
			fail(err)
		}
		o.data = dir
	}
	data, err := openData(o.data, name)
	if err != nil {
		fail(err)
	}
	if folder := os.Getenv(folderVariable); folder != "" {
		err = enter(folder)
	} else {
		err = s.enterFiles(filepath.Join(data.dir, "files"))
	}
	if err != nil {
		fail(err)
	}
	server := play.NewServer(browser.Files())
	server.Game, server.HasHealthCheck = s, true
	server.MaxGuests, server.Route = maxGuests, s.route
	var page *play.Page
	at, leave := play.Place{Addr: o.addr, URL: os.Getenv("GAMEBOOK_SHARE_URL")}, func() {}
	if o.redis != "" {
		page, leave, err = s.keepInRedis(server, at, o.redis, name)
	} else {
		page, err = s.keepOnDisk(server, at, data)
	}
	if err != nil {
		fail(err)
	}
	page.SetHead(front.head())
	page.SetOthers(func(name string) (*tabs.Page, play.Head) {
		if b := s.find(name); b != nil {
			other := tabs.NewPage(s)
			other.SetMaxGuests(maxGuests)
			return b.open(other), b.head()
		}
		return nil, play.Head{}
	})
	announce(page, front.Title, name, o.noBrowser)
	s.capturePrints()
	front.open(page.Page)

	<-ctx.Done()
	for _, b := range s.books {
		if page := b.page.Load(); page != nil {
			page.SetBanner("The game's server is stopping. This page goes on when it is back.")
		}
	}
	time.Sleep(farewellTime)
	for _, b := range s.books {
		b.home.Save()
	}
	leave()
	s.drain()
	data.close()
	if isScratch {
		_ = os.RemoveAll(data.dir) // It holds only what the program has in it.
	}
	os.Exit(0)
}

func (b *book) head() play.Head { return play.Head{Title: b.Title, Preview: b.Preview} }

func announce(page *play.Page, title, name string, noBrowser bool) {
	reach := "Anyone who has the link can play."
	if page.IsLocal() {
		reach = "The link works on this machine only. For other devices, add --addr 0.0.0.0:8900."
	}
	fmt.Printf("\nPlaying %s:\n\n    %s\n\n%s\nPress Ctrl-C to stop.\n", cmp.Or(title, name), page.Link(), reach)
	if !noBrowser {
		if _, err := opener.Open(page.Link()); err != nil {
			fmt.Printf("Open the link yourself: %v.\n", err)
		}
	}
}

// capturePrints shows on its page what a cell prints while it runs. The terminal gets it too.
func (s *site) capturePrints() {
	reader, writer, err := os.Pipe()
	if err != nil {
		fail(err)
	}
	terminal, drained := os.Stdout, make(chan struct{}, 1)
	os.Stdout = writer
	const mark = 0 // which no text has
	go func() {
		buffer := make([]byte, 32<<10)
		for n, err := reader.Read(buffer); err == nil; n, err = reader.Read(buffer) {
			text := bytes.ReplaceAll(buffer[:n], []byte{mark}, nil)
			if len(text) > 0 {
				_, _ = terminal.Write(text) // The game goes on without a terminal.
				s.print("stdout", text)
			}
			if len(text) < n && len(drained) == 0 {
				drained <- struct{}{}
			}
		}
	}()
	var draining sync.Mutex
	s.drain = func() {
		draining.Lock()
		defer draining.Unlock()
		if _, err := writer.Write([]byte{mark}); err == nil {
			<-drained
		}
	}
}
