package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

type object = map[string]any

// WebDriver's codes for keys.
const (
	arrowLeft = "\uE012"
	arrowUp   = "\uE013"
	arrowDown = "\uE015"
)

// A driver steers a browser over W3C WebDriver, since rod knows only Chromium.
type driver struct {
	t         *testing.T
	name      string
	url       string // of the session
	window    string // in front
	hasOpened bool
}

func startFirefox(t *testing.T) *driver {
	t.Helper()
	path, err := exec.LookPath("firefox-esr")
	if err != nil {
		path, err = exec.LookPath("firefox")
	}
	must(t, err)
	// What Firefox asks of its maker's servers ends here. Loopback addresses pass no proxy.
	sink := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(sink.Close)
	proxy := sink.Listener.Addr().String()
	return startDriver(t, "firefox", []string{"geckodriver", "--websocket-port=0"}, object{
		"moz:firefoxOptions": object{"binary": path, "args": []string{"-headless"}},
		"proxy":              object{"proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy},
	})
}

// startWebKit needs a screen, as WebKitGTK has no headless mode.
func startWebKit(t *testing.T) *driver {
	t.Helper()
	return startDriver(t, "webkit", []string{"xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x900x24", "WebKitWebDriver"}, object{})
}

func startDriver(t *testing.T, name string, command []string, capabilities object) *driver {
	t.Helper()
	addr, home := freeAddr(t), t.TempDir()
	_, port, err := net.SplitHostPort(addr)
	must(t, err)
	cmd := exec.Command(command[0], append(command[1:], "--host=127.0.0.1", "--port="+port)...)
	cmd.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "WAYLAND_DISPLAY=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process := labtest.Start(t, cmd)
	t.Cleanup(func() {
		started := process.Descendants()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // They may have ended.
		for _, p := range started {
			labtest.Await(t, "the end of "+p.Name, func() bool { return !p.Running() })
		}
	})
	d := &driver{t: t, name: name, url: "http://" + addr}
	process.Await("the driver", func() bool { return d.try(http.MethodGet, "/status", nil, nil) == nil })
	var session struct{ SessionID string }
	d.post("/session", object{"capabilities": object{"alwaysMatch": capabilities}}, &session)
	d.url += "/session/" + session.SessionID
	t.Cleanup(func() { _ = d.try(http.MethodDelete, "", nil, nil) }) // The signal follows.
	must(t, d.try(http.MethodGet, "/window", nil, &d.window))
	return d
}

func (d *driver) try(method, path string, body object, result any) error {
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		must(d.t, err)
	}
	request, err := http.NewRequest(method, d.url+path, bytes.NewReader(text))
	must(d.t, err)
	response, err := (&http.Client{Timeout: max(patience, time.Minute)}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %.400s", method, path, answer.Value)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(answer.Value, result)
}

func (d *driver) post(path string, body object, result any) {
	d.t.Helper()
	must(d.t, d.try(http.MethodPost, path, body, result))
}

// A window is to a driver what a tab is to rod.
type window struct {
	*driver
	handle string
}

func (d *driver) open(link string) window {
	d.t.Helper()
	created := struct{ Handle string }{d.window}
	if d.hasOpened {
		d.post("/window/new", object{"type": "window"}, &created)
	}
	d.hasOpened = true
	w := window{d, created.Handle}
	w.front()
	w.post("/url", object{"url": link}, nil)
	return w
}

func (w window) front() {
	w.t.Helper()
	if w.window != w.handle {
		w.post("/window", object{"handle": w.handle}, nil)
		w.window = w.handle
	}
}

func (w window) eval(expression string, result any) error {
	w.front()
	return w.try(http.MethodPost, "/execute/sync", object{"script": "return " + expression, "args": []any{}}, result)
}

// until repeats an attempt until it succeeds.
func (w window) until(what string, attempt func() error) {
	w.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		err := attempt()
		if err == nil {
			return
		}
		if time.Since(start) > patience {
			w.screenshot("failure")
			w.t.Fatalf("waited %v in %s for %s: %v", patience, w.name, what, err)
		}
	}
}

// await waits until a JavaScript expression is true.
func (w window) await(what, expression string) {
	w.t.Helper()
	w.until(what, func() error {
		var isTrue bool
		if err := w.eval("Boolean("+expression+")", &isTrue); err != nil || isTrue {
			return err
		}
		return fmt.Errorf("false: %s", expression)
	})
}

func (w window) awaitText(within, text string) {
	w.t.Helper()
	w.await(strconv.Quote(text), fmt.Sprintf("%s.textContent.includes(%q)", within, text))
}

// click takes JavaScript for an element, and waits until the mouse can reach that.
func (w window) click(element string) {
	w.t.Helper()
	w.until("a click on "+element, func() error {
		var reference map[string]string
		if err := w.eval(element, &reference); err != nil {
			return err
		}
		const key = "element-6066-11e4-a52e-4f735466cecf" // by the standard
		return w.try(http.MethodPost, "/element/"+reference[key]+"/click", object{}, nil)
	})
}

func (w window) act(device string, actions ...object) {
	w.t.Helper()
	w.front()
	w.post("/actions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (w window) press(key string) {
	w.t.Helper()
	w.act("key", object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
}

func (w window) holdUntil(key, what, condition string) {
	w.t.Helper()
	w.act("key", object{"type": "keyDown", "value": key})
	w.await(what, condition)
	w.act("key", object{"type": "keyUp", "value": key})
}

func (w window) reload() {
	w.t.Helper()
	w.front()
	w.post("/refresh", object{}, nil)
}

// screenshot saves the page if GAMEBOOK_SCREENSHOTS names a folder.
func (w window) screenshot(name string) {
	if dir := os.Getenv("GAMEBOOK_SCREENSHOTS"); dir != "" {
		w.front()
		var picture []byte
		must(w.t, w.try(http.MethodGet, "/screenshot", nil, &picture))
		must(w.t, os.WriteFile(filepath.Join(dir, w.name+"-"+name+".png"), picture, 0o600))
	}
}
