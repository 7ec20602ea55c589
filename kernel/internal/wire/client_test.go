package wire

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"go.uber.org/goleak"
)

const (
	testKey  = "a key"
	patience = 30 * time.Second
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is a set of sockets on loopback, with its log.
type fixture struct {
	*Sockets
	t *testing.T

	mu     sync.Mutex
	logged strings.Builder
}

func newFixture(t *testing.T, adjust ...func(*Connection, *limits)) *fixture {
	t.Helper()
	f, c, lim := &fixture{t: t}, Connection{IP: "127.0.0.1", Key: testKey}, defaultLimits()
	for _, change := range adjust {
		change(&c, &lim)
	}
	var err error
	f.Sockets, err = listen(c, slog.New(slog.NewTextHandler(f, &slog.HandlerOptions{Level: slog.LevelDebug})), lim)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.logged.Write(p)
}

func (f *fixture) log() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.logged.String()
}

func (f *fixture) await(what string, condition func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting for %s; the log:\n%s", what, f.log())
		}
	}
}

func (f *fixture) awaitLog(text string) {
	f.t.Helper()
	f.await(strconv.Quote(text), func() bool { return strings.Contains(f.log(), text) })
}

func (f *fixture) next(from <-chan *Message) *Message {
	f.t.Helper()
	select {
	case m := <-from:
		return m
	case <-time.After(patience):
		f.t.Fatalf("no message came; the log:\n%s", f.log())
		return nil
	}
}

// dial connects one of zmq4's own sockets.
func (f *fixture) dial(create func(context.Context, ...zmq4.Option) zmq4.Socket, port int, options ...zmq4.Option) zmq4.Socket {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s := create(ctx, append(options, zmq4.WithLogger(log.New(io.Discard, "", 0)))...)
	f.t.Cleanup(func() { cancel(); _ = s.Close() })
	endpoint := fmt.Sprintf("tcp://%s:%d", f.bound.IP, port)
	if f.bound.Transport == "ipc" {
		endpoint = fmt.Sprintf("ipc://%s-%d", f.bound.IP, port)
	}
	must(f.t, s.Dial(endpoint))
	return s
}

// connect opens a bare TCP connection.
func (f *fixture) connect(port int) net.Conn {
	f.t.Helper()
	conn, err := net.DialTimeout("tcp", net.JoinHostPort(f.bound.IP, strconv.Itoa(port)), patience)
	must(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	must(f.t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

// shakeHands opens a connection that, unlike a socket, reads only when it is asked to.
func (f *fixture) shakeHands(typ zmq4.SocketType, port int) *zmq4.Conn {
	f.t.Helper()
	conn, err := zmq4.Open(f.connect(port), null.Security(), typ, nil, false, nil)
	must(f.t, err)
	return conn
}

func (f *fixture) subscribe() *zmq4.Conn {
	f.t.Helper()
	count := func() int {
		f.iopub.mu.Lock()
		defer f.iopub.mu.Unlock()
		return len(f.iopub.subscribers)
	}
	before, conn := count(), f.shakeHands(zmq4.Sub, f.bound.IOPubPort)
	must(f.t, conn.SendMsg(zmq4.NewMsgString("\x01")))
	f.await("the subscription", func() bool { return count() > before })
	return conn
}

// checkServing fails unless a new client is heard and answered.
func (f *fixture) checkServing() {
	f.t.Helper()
	client := f.dial(zmq4.NewDealer, f.bound.ShellPort)
	must(f.t, client.Send(request("check")))
	m := f.next(f.Shell())
	if m.Header.ID != "check" {
		f.t.Fatalf("message %q was delivered", m.Header.ID)
	}
	must(f.t, f.Reply(m, "test_reply", nil))
	if got := receive(f.t, client.Recv); got.parent != header("check") {
		f.t.Fatalf("the reply's parent is %s", got.parent)
	}
}

func header(id string) string {
	return fmt.Sprintf(`{"msg_id":%q,"session":"s","msg_type":"test_request","extra":[1]}`, id)
}

func signature(key string, parts ...string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(strings.Join(parts, "")))
	return hex.EncodeToString(mac.Sum(nil))
}

func signed(key string, parts ...string) zmq4.Msg {
	return zmq4.NewMsgFromString(append([]string{"<IDS|MSG>", signature(key, parts...)}, parts...))
}

func request(id string) zmq4.Msg {
	return signed(testKey, header(id), "{}", `{"cellId":"c"}`, `{"code":"1"}`)
}

type received struct{ envelope, header, parent, metadata, content string }

// receive reads one message and checks its signature.
func receive(t *testing.T, recv func() (zmq4.Msg, error)) received {
	t.Helper()
	msg, err := recv()
	must(t, err)
	var frames []string
	for _, frame := range msg.Frames {
		frames = append(frames, string(frame))
	}
	at := len(frames) - 6
	if at < 0 || frames[at] != "<IDS|MSG>" || frames[at+1] != signature(testKey, frames[at+2:]...) {
		t.Fatalf("not a signed message: %.200q", frames)
	}
	return received{strings.Join(frames[:at], ","), frames[at+2], frames[at+3], frames[at+4], frames[at+5]}
}
