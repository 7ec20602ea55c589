package play

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
)

const patience = time.Minute

// logbook is a Game that writes down its calls.
type logbook struct {
	mu    sync.Mutex
	calls []string
}

func (l *logbook) note(words ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, strings.TrimSpace(fmt.Sprintln(words...)))
}

func (l *logbook) GuestInput(origin, widget string, message []byte) {
	l.note(origin, widget, string(message))
}
func (l *logbook) GuestArrived(origin, widget string, resend bool) {
	l.note(origin, "sees", widget, resend)
}
func (l *logbook) GuestLeft(origin string) { l.note(origin, "left") }

func (l *logbook) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.calls)
}

type fixture struct {
	*testing.T
	server *Server
	page   *Page
	game   *logbook
}

// newFixture shares the widget "game".
func newFixture(t *testing.T, proxy string) fixture {
	f := fixture{T: t, server: NewServer(os.DirFS("../../widgets/internal/browser")), game: &logbook{}}
	f.server.Game = f.game
	t.Cleanup(f.server.Close)
	page, err := f.server.Open(Place{URL: proxy})
	f.must(err)
	f.page = page
	page.SetSections([]tabs.Section{{ID: "game", Items: []tabs.Item{{Widget: "game"}}}})
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) url(path string) string {
	return "http://" + f.page.site.host + strings.ReplaceAll(path, "TOKEN", f.page.token)
}

func (f fixture) await(call string) {
	f.Helper()
	for start := time.Now(); !slices.Contains(f.game.all(), call); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			f.Fatalf("no %q among %.2000q", call, f.game.all())
		}
	}
}

func (f fixture) publish(widget, shared string, private map[string][]string) {
	view := func(text string, origins []string) picture.View {
		return picture.View{Origins: origins, Parts: []picture.Part{{Kind: picture.Text, Data: text}}}
	}
	p := picture.Picture{Widget: widget, Views: []picture.View{view(shared, nil)}}
	for text, origins := range private {
		p.Views = append(p.Views, view(text, origins))
	}
	f.server.Publish([]picture.Picture{p})
}

type client struct {
	*websocket.Conn
	fixture
	origin string
	held   tabstest.Guest
}

func (f fixture) dial(tab string) (*websocket.Conn, error) {
	conn, _, err := websocket.Dial(f.Context(), f.url("/TOKEN/socket?tab="+tab), nil) //nolint:bodyclose // Dial owns the body.
	if err == nil {
		conn.SetReadLimit(-1)
		f.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, err
}

func (f fixture) join(name string) client {
	f.Helper()
	tab := fmt.Sprintf("%16s", name)
	tab = strings.ReplaceAll(tab, " ", "0")
	conn, err := f.dial(tab)
	f.must(err)
	c := client{conn, f, f.page.originOf(tab), tabstest.Guest{}}
	c.readUntil(`"section"`)
	return c
}

// readUntil returns the messages up to the first that holds text.
func (c client) readUntil(text string) (messages []string) {
	c.Helper()
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	defer cancel()
	for {
		kind, data, err := c.Read(ctx)
		c.must(err)
		message, err := c.held.Text(data, kind == websocket.MessageBinary)
		c.must(err)
		messages = append(messages, message)
		if strings.Contains(message, text) {
			return messages
		}
	}
}

func (c client) send(text string) {
	c.Helper()
	c.must(c.Write(c.Context(), websocket.MessageText, []byte(text)))
}

func (c client) expectClose(want websocket.StatusCode) {
	c.Helper()
	for {
		if _, _, err := c.Read(c.Context()); err != nil {
			if websocket.CloseStatus(err) != want {
				c.Fatalf("got %v, want the close %v", err, want)
			}
			return
		}
	}
}

func TestRequests(t *testing.T) {
	f := newFixture(t, "https://Games.example:443/go")
	if want := "https://games.example/go/" + f.page.token + "/"; f.page.Link() != want || !strings.HasPrefix(f.page.site.listener.Addr().String(), "127.0.0.1:") {
		t.Errorf("the link is %s on %v", f.page.Link(), f.page.site.listener.Addr())
	}
	for _, test := range []struct {
		method, path, host, origin string
		want                       int
	}{
		{"GET", "/TOKEN/", "", "", 200},
		{"GET", "/TOKEN", "", "", 302},
		{"GET", "/TOKEN/page.css", "localhost:1", "", 200},
		{"GET", "/TOKEN/widget.js", "", f.url(""), 200},
		{"GET", "/TOKEN/", "games.example", "https://games.example", 200},
		{"HEAD", "/TOKEN/socket", "", "https://games.example", 200},
		{"GET", "/", "", "", 404},
		{"GET", "/TOKENx/", "", "", 404},
		{"GET", "/TOKEN/module.go", "", "", 404},
		{"GET", "/TOKEN/../../../go.mod", "", "", 404},
		{"GET", "/TOKEN/..%2f..%2f..%2fkernel/internal/jupyter/still.js", "", "", 404},
		{"POST", "/TOKEN/", "", "", 405},
		{"GET", "/TOKEN/", "rebound.example", "", 403},
		{"GET", "/TOKEN/socket", "rebound.example", "http://rebound.example", 403},
		{"GET", "/TOKEN/socket", "", "https://other.example", 403},
		{"GET", "/TOKEN/socket", "", "http://127.0.0.1:1", 403},
		{"GET", "/TOKEN/socket", "", "null", 403},
		{"GET", "/TOKEN/socket?tab=short", "", "", 400},
	} {
		request, err := http.NewRequestWithContext(t.Context(), test.method, f.url(test.path), nil)
		f.must(err)
		request.Host, request.Close = test.host, true
		if test.origin != "" {
			request.Header.Set("Origin", test.origin)
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		f.must(err)
		body, _ := io.ReadAll(response.Body)
		f.must(response.Body.Close())
		if response.StatusCode != test.want || response.Header.Get("Content-Security-Policy") != policy {
			t.Errorf("%+v gave %s: %.100s", test, response.Status, body)
		}
	}
}

func TestBadPlaces(t *testing.T) {
	f := newFixture(t, "")
	for want, at := range map[string]Place{
		"not HOST:PORT": {Addr: "8900"}, "another address": {Addr: f.page.site.host}, "is not like": {URL: "games.example"},
	} {
		if _, err := f.server.Open(at); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", at, err, want)
		}
	}
}

func TestReachable(t *testing.T) {
	for want, own := range map[string][]string{
		"192.168.1.5": {"127.0.0.1", "172.17.0.1", "192.168.1.5"}, "203.0.113.7": {"fe80::1", "2001:db8::1", "203.0.113.7"}, "127.0.0.1": {"::1"},
	} {
		var addresses []netip.Addr
		for _, text := range own {
			addresses = append(addresses, netip.MustParseAddr(text))
		}
		if got := reachable(addresses).String(); got != want {
			t.Errorf("of %v it chose %s", own, got)
		}
	}
}

func TestAGuestReachesOnlyWhatIsShared(t *testing.T) {
	f := newFixture(t, "")
	ada := f.join("ada")
	f.publish("other", `"secret"`, nil)
	f.publish("game", `"table"`, map[string][]string{`"own hand"`: {ada.origin}, `"secret hand"`: {"another"}})
	if got := ada.readUntil("own hand"); strings.Contains(fmt.Sprint(got), "secret") {
		t.Errorf("the guest got %q", got)
	}
	late := f.join(ada.origin) // An origin is no secret.
	if got := late.readUntil("table"); strings.Contains(fmt.Sprint(got), "hand") {
		t.Errorf("the late guest got %q", got)
	}
	for _, message := range []string{`not JSON`, `{"widget":"other","message":1}`, `{"widget":"game","message":2}`} {
		ada.send(message)
	}
	ada.send(strings.Repeat(" ", maxMessageBytes+1))
	ada.expectClose(websocket.StatusMessageTooBig)
	f.await(ada.origin + " left")
	want := []string{ada.origin + " sees game true", late.origin + " sees game false", ada.origin + " game 2", ada.origin + " left"}
	if got := f.game.all(); !slices.Equal(got, want) {
		t.Errorf("the game got %q, want %q", got, want)
	}
}

func TestATabHasOneConnectionAndALinkEnds(t *testing.T) {
	f := newFixture(t, "")
	first, second := f.join("ada"), f.join("ada")
	first.expectClose(finalClose)
	second.send(`{"widget":"game","message":1}`)
	f.await(first.origin + " game 1")

	other, err := f.server.Open(Place{})
	f.must(err)
	f.server.ClosePage(f.page)
	second.expectClose(finalClose)
	if _, err := f.dial("0123456789abcdef"); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("an ended link gave %v", err)
	}
	f.server.ClosePage(other)
	if _, err := f.server.Open(Place{Addr: f.page.site.host}); err != nil {
		t.Errorf("the port was not freed: %v", err)
	}
}

func TestAStalledGuestGetsNoBacklogAndDelaysNobody(t *testing.T) {
	f := newFixture(t, "")
	stalled, lively := f.join("stalled"), f.join("lively")
	for i := range 1000 {
		f.publish("game", fmt.Sprintf(`"picture %d."`, i), nil)
		lively.readUntil(fmt.Sprintf("picture %d.", i))
	}
	if got := stalled.readUntil("picture 999."); len(got) > 2*windowMessages+1 {
		t.Errorf("the stalled guest had to read %d messages to catch up", len(got))
	}
}

func TestEachGuestGetsDifferencesFromWhatItHas(t *testing.T) {
	f := newFixture(t, "")
	ada, bo, slow := f.join("ada"), f.join("bo"), f.join("slow")
	table := strings.Repeat("<é>", 200)
	picture := func(view string, n int) string { return fmt.Sprintf("%s<%s %d.>", table, view, n) }
	expect := func(c client, view string, n int) {
		t.Helper()
		got := c.readUntil(fmt.Sprintf(" %d.>", n))
		want := picture(view, n)
		if !strings.Contains(got[len(got)-1], want) || c.origin != ada.origin && strings.Contains(fmt.Sprint(got), "hand") {
			t.Fatalf("got %q, want %s", got, want)
		}
	}
	for n := range 200 {
		view := []string{"table", "hand"}[n/3%2]
		f.publish("game", picture("table", n), map[string][]string{picture(view, n): {ada.origin}})
		expect(ada, view, n)
		expect(bo, "table", n)
		if n == 100 {
			f.page.SetSections([]tabs.Section{{ID: "moved", Items: []tabs.Item{{Widget: "game"}}}})
		}
	}
	expect(slow, "table", 199)
	f.publish("game", picture("table", 200), nil)
	for text := ""; !strings.Contains(text, " 200."); {
		kind, data, err := slow.Read(t.Context())
		f.must(err)
		text, err = slow.held.Text(data, kind == websocket.MessageBinary)
		f.must(err)
		if tabs.Differences() && len(data) > 100 {
			t.Fatalf("a small change took %d bytes: %s", len(data), data)
		}
	}
}

func TestOnlyAStalledGuestIsDropped(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	f := newFixture(t, "")
	idle, stalled := f.join("idle"), f.join("stalled")
	for range stallTime/beatTime + 1 {
		idle.readUntil("beat")
	}
	f.await(stalled.origin + " left")
}

func TestAFloodIsSlowedAndLosesNothing(t *testing.T) {
	f := newFixture(t, "")
	flooder, other := f.join("flooder"), f.join("other")
	const flood = 2 * messagesPerSecond
	start := time.Now()
	for i := range flood {
		flooder.send(fmt.Sprintf(`{"widget":"game","message":%d}`, i))
	}
	other.send(`{"widget":"game","message":"key"}`)
	f.await(other.origin + ` game "key"`)
	f.await(fmt.Sprint(flooder.origin, " game ", flood-1))
	if took, calls := time.Since(start), len(f.game.all()); took < 900*time.Millisecond || calls != flood+3 {
		t.Errorf("%d calls came in %v", calls, took)
	}
}

func TestAFullPageKeepsItsGuests(t *testing.T) {
	f := newFixture(t, "")
	for i := range tabs.MaxGuests {
		f.join(fmt.Sprint("tab", i))
	}
	if _, err := f.dial("0123456789abcdef"); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("one guest too many gave %v", err)
	}
	f.join("tab0")
}

func TestOneAddressCannotTakeAllConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limit(nil).(*limitedListener)
		admitted := func(address string, tries int) (releases []func()) {
			for range tries {
				if release, ok := l.admit(netip.MustParseAddr(address)); ok {
					releases = append(releases, release)
				}
			}
			return releases
		}
		first := admitted("192.0.2.1", maxConnections)
		for _, release := range first {
			release()
		}
		atOnce := admitted("192.0.2.1", 1)
		time.Sleep(2 * minTenure)
		got := []int{len(first), len(atOnce), len(admitted("192.0.2.1", 1)), len(admitted("192.0.2.2", 1)), len(admitted("127.0.0.1", 2*maxConnections))}
		if want := []int{maxPerAddress, 0, 1, 1, maxConnections - 2}; !slices.Equal(got, want) {
			t.Errorf("admitted %v, want %v", got, want)
		}
	})
}
