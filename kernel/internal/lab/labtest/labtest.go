// Package labtest drives a launcher in a process of its own, as a user at a terminal does.
package labtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// patience allows for a download of JupyterLab on a busy machine.
const patience = 5 * time.Minute

// Await fails the test unless done comes to report true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("waited %v for %s", patience, what)
		}
	}
}

// A Launcher is a running command that serves JupyterLab.
type Launcher struct {
	t      testing.TB
	cmd    *exec.Cmd
	output string // a file
	exited chan struct{}
}

// Start runs cmd until the test ends, and shows its output if the test fails.
func Start(t testing.TB, cmd *exec.Cmd) *Launcher {
	t.Helper()
	l := &Launcher{t: t, cmd: cmd, output: filepath.Join(t.TempDir(), "output"), exited: make(chan struct{})}
	out, err := os.Create(l.output)
	l.must(err)
	cmd.Stdout, cmd.Stderr = out, out
	l.must(cmd.Start())
	l.must(out.Close())
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(l.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // it may have ended
		l.Wait()
		if t.Failed() {
			t.Logf("the launcher printed:\n%s", l.Output())
		}
	})
	return l
}

func (l *Launcher) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// Output is what the launcher has printed so far.
func (l *Launcher) Output() string {
	text, err := os.ReadFile(l.output)
	l.must(err)
	return string(text)
}

func (l *Launcher) ended() bool {
	select {
	case <-l.exited:
		return true
	default:
		return false
	}
}

// Await is like the function, and fails at once if the launcher ends first.
func (l *Launcher) Await(what string, done func() bool) {
	l.t.Helper()
	Await(l.t, what, func() bool { return l.ended() || done() })
	if l.ended() && !done() {
		l.t.Fatalf("the launcher ended before %s", what)
	}
}

// Wait returns the launcher's exit status.
func (l *Launcher) Wait() int {
	l.t.Helper()
	Await(l.t, "the launcher's end", l.ended)
	return l.cmd.ProcessState.ExitCode()
}

// Signal sends the signal to the launcher alone, and returns its exit status.
func (l *Launcher) Signal(s os.Signal) int {
	l.t.Helper()
	l.must(l.cmd.Process.Signal(s))
	return l.Wait()
}

var urlPattern = regexp.MustCompile(`(https?://\S+)\s`)

// URL waits for the first URL that the launcher prints.
func (l *Launcher) URL() *url.URL {
	l.t.Helper()
	l.Await("a URL", func() bool { return urlPattern.MatchString(l.Output()) })
	link, err := url.Parse(urlPattern.FindStringSubmatch(l.Output())[1])
	l.must(err)
	return link
}

// Request prepares a request for a path of the server, with its token.
func (l *Launcher) Request(method, path, body string) *http.Request {
	l.t.Helper()
	link := l.URL()
	link.Path = path
	request, err := http.NewRequestWithContext(l.t.Context(), method, link.String(), strings.NewReader(body))
	l.must(err)
	return request
}

// Call makes a request that must succeed, and decodes its answer into result unless that is nil.
func (l *Launcher) Call(method, path, body string, result any) {
	l.t.Helper()
	response, err := http.DefaultClient.Do(l.Request(method, path, body))
	l.must(err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	l.must(err)
	if response.StatusCode >= http.StatusMultipleChoices {
		l.t.Fatalf("%s %s: %s\n%s", method, path, response.Status, answer)
	}
	if result != nil {
		l.must(json.Unmarshal(answer, result))
	}
}

// ConnectKernel starts the default kernel and connects to it as a tab does, until the test ends.
func (l *Launcher) ConnectKernel() {
	l.t.Helper()
	var kernel struct{ ID string }
	l.Call(http.MethodPost, "/api/kernels", "{}", &kernel)
	request := l.Request(http.MethodGet, "/api/kernels/"+kernel.ID+"/channels", "")
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
		"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	response, err := http.DefaultClient.Do(request)
	l.must(err)
	l.t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusSwitchingProtocols {
		l.t.Fatalf("connecting to the kernel: %s", response.Status)
	}
	l.Await("a message from the kernel", func() bool {
		var state struct {
			Execution string `json:"execution_state"`
		}
		l.Call(http.MethodGet, "/api/kernels/"+kernel.ID, "", &state)
		return state.Execution == "idle"
	})
}
