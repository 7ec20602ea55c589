package browser_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/session"
)

const patience = time.Minute

var (
	chromium *rod.Browser // nil until a test needs it
	process  *launcher.Launcher
)

func TestMain(m *testing.M) {
	m.Run()
	if chromium != nil {
		_ = chromium.Close()
		process.Kill()
		process.Cleanup()
	}
}

func startChromium(t *testing.T) {
	t.Helper()
	if chromium != nil {
		return
	}
	path, found := launcher.LookPath()
	if !found {
		t.Fatal("these tests need Chromium or Chrome on PATH")
	}
	process = launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-background-networking").Set("disable-component-update").Set("disable-gpu").Set("disable-quic")
	address, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	chromium = rod.New().ControlURL(address).NoDefaultDevice().MustConnect()
}

// A notebook serves the displayed widgets to pages with stand-in models.
type notebook struct {
	t      *testing.T
	host   *fakehost.Host
	page   *tabs.Page
	server *httptest.Server
	pages  sync.Map // of chan string
}

func newNotebook(t *testing.T, displayed ...any) *notebook {
	t.Helper()
	startChromium(t)
	n := &notebook{t: t, host: fakehost.New()}
	n.page = tabs.NewPage(nil)
	all := n.page.Join(tabs.Notebook, n)
	t.Cleanup(all.Leave)
	n.host.OnPublish = n.page.Publish
	w := session.Attach(n.host)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.Handle("/js/", http.StripPrefix("/js", http.FileServer(http.Dir("."))))
	mux.HandleFunc("/module", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, w.Module()) })
	mux.HandleFunc("/events", n.serveEvents)
	mux.HandleFunc("/send", func(_ http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body)
		if bytes.Contains(message, []byte(`"hello"`)) {
			all.Resend(r.URL.Query().Get("id"))
		}
		w.Receive(r.URL.Query().Get("id"), message)
	})
	n.server = httptest.NewServer(mux)
	t.Cleanup(func() {
		n.server.CloseClientConnections()
		n.server.Close()
		n.host.Close()
	})
	widgets.Show(displayed...)
	n.page.SetWidgets(n.ids())
	return n
}

// Send makes the notebook a tabs.Transport.
func (n *notebook) Send(m tabs.Message) error {
	for page := range n.pages.Range {
		page.(chan string) <- fmt.Sprintf("data: %s\n\n", base64.StdEncoding.EncodeToString(m.Data))
	}
	return nil
}

func (*notebook) Close(string) {}

func (n *notebook) serveEvents(out http.ResponseWriter, r *http.Request) {
	page := make(chan string, 1000)
	n.pages.Store(page, true)
	defer n.pages.Delete(page)
	out.Header().Set("Content-Type", "text/event-stream")
	for {
		out.(http.Flusher).Flush()
		select {
		case event := <-page:
			_, _ = io.WriteString(out, event)
		case <-r.Context().Done():
			return
		}
	}
}

func (n *notebook) ids() (ids []string) {
	for _, d := range n.host.Record().Displays {
		ids = append(ids, d.Bundle[bridge.WidgetMIME])
	}
	return ids
}

func (n *notebook) url() string {
	return n.server.URL + "/page.html?" + url.Values{"id": n.ids()}.Encode()
}

type tab struct {
	*rod.Page
	t *testing.T
}

func (n *notebook) open() tab { return n.adopt(chromium.MustPage(n.url())) }

func (n *notebook) adopt(page *rod.Page) tab {
	n.t.Helper()
	n.t.Cleanup(func() { _, _ = proto.TargetCloseTarget{TargetID: page.TargetID}.Call(chromium) })
	p := tab{page.Timeout(5 * patience), n.t}
	p.MustSetViewport(1000, 700, 1, false)
	p.await(`window.ready`)
	return p
}

// await waits until the JavaScript expression is true.
func (p tab) await(condition string) {
	p.t.Helper()
	if err := p.Timeout(patience).Wait(rod.Eval(`() => Boolean(` + condition + `)`)); err != nil {
		p.t.Fatalf("waiting for %s: %v\n%s", condition, err, p.MustEval(`() => [...document.querySelectorAll(".gamebook")].map(e => e.outerHTML)`))
	}
}

// expect checks what the JavaScript expression is now, as a string.
func (p tab) expect(expression, want string) {
	p.t.Helper()
	if got := p.MustEval(`() => String(` + expression + `)`).Str(); got != want {
		p.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// keep saves a screenshot among the test's artifacts, which -artifacts keeps.
func (p tab) keep(name string) { p.MustScreenshot(filepath.Join(p.t.ArtifactDir(), name+".png")) }
