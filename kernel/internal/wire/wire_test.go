package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

func TestReplyGoesBackOnTheSameSocket(t *testing.T) {
	f := newFixture(t)
	c := f.Connection()
	for port, messages := range map[int]<-chan *Message{c.ShellPort: f.Shell(), c.ControlPort: f.Control(), c.StdinPort: f.Stdin()} {
		client, id := f.dial(zmq4.NewDealer, port), fmt.Sprint(port)
		frames := slices.Concat([][]byte{[]byte("proxy")}, request(id).Frames, [][]byte{{0, 1}})
		must(t, client.Send(zmq4.NewMsgFrom(frames...)))
		m := f.next(messages)
		if m.Header != (Header{ID: id, Session: "s", Type: "test_request"}) || string(m.Metadata) != `{"cellId":"c"}` ||
			string(m.Content) != `{"code":"1"}` || fmt.Sprint(m.Buffers) != "[[0 1]]" {
			t.Errorf("delivered %+v", m)
		}
		must(t, f.Reply(m, "test_reply", map[string]string{"svg": "<g/>"}))
		got := receive(t, client.Recv)
		if want := (received{"proxy", got.header, header(id), "{}", `{"svg":"<g/>"}`}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		var h Header
		must(t, json.Unmarshal([]byte(got.header), &h))
		if _, err := time.Parse(time.RFC3339, h.Date); err != nil || h.Type != "test_reply" || h.Version != "5.3" || h.ID == "" || h.Session == "" {
			t.Errorf("the header is %s", got.header)
		}
	}
}

func TestEachClientGetsItsOwnReplies(t *testing.T) {
	f := newFixture(t)
	clients := []*zmq4.Conn{f.shakeHands(zmq4.Dealer, f.bound.ShellPort), f.shakeHands(zmq4.Dealer, f.bound.ShellPort)}
	for i, client := range clients {
		must(t, client.SendMsg(request(fmt.Sprint(i))))
	}
	for range clients {
		must(t, f.Reply(f.next(f.Shell()), "test_reply", nil))
	}
	for i, client := range clients {
		if got := receive(t, client.RecvMsg); got.parent != header(fmt.Sprint(i)) {
			t.Errorf("client %d got the reply to %s", i, got.parent)
		}
	}
}

func TestReplyFollowsAClientThatReconnects(t *testing.T) {
	f := newFixture(t)
	identity := zmq4.WithID(zmq4.SocketIdentity("tab"))
	must(t, f.dial(zmq4.NewDealer, f.bound.ShellPort, identity).Send(request("before")))
	before := f.next(f.Shell())
	again := f.dial(zmq4.NewDealer, f.bound.ShellPort, identity)
	must(t, again.Send(request("after")))
	f.next(f.Shell())
	must(t, f.Reply(before, "test_reply", nil))
	if got := receive(t, again.Recv); got.parent != header("before") {
		t.Errorf("got the reply to %s", got.parent)
	}
}

func TestHeartbeatEchoes(t *testing.T) {
	f := newFixture(t)
	client := f.dial(zmq4.NewReq, f.bound.HeartbeatPort)
	for _, ping := range []string{"one", "two"} {
		must(t, client.Send(zmq4.NewMsgString(ping)))
		if pong, err := client.Recv(); err != nil || string(pong.Bytes()) != ping {
			t.Fatalf("got %v, %v for %q", pong, err, ping)
		}
	}
}

func TestPublishReachesEverySubscriber(t *testing.T) {
	f := newFixture(t)
	subscribers := []*zmq4.Conn{f.subscribe(), f.subscribe()}
	must(t, f.Publish(nil, "comm_open", map[string]string{"version": "2"}, map[string]int(nil)))
	for _, s := range subscribers {
		got := receive(t, s.RecvMsg)
		if want := (received{"comm_open", got.header, "{}", `{"version":"2"}`, "{}"}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestLateSubscriberGetsTheStatusOfItsFirstRequest(t *testing.T) {
	f := newFixture(t)
	must(t, f.Publish(nil, "before_the_request", nil, nil))
	must(t, f.dial(zmq4.NewDealer, f.bound.ShellPort).Send(request("first")))
	must(t, f.Publish(f.next(f.Shell()), "status", nil, nil))
	late := f.subscribe()
	must(t, f.Publish(nil, "next", nil, nil))
	if got := receive(t, late.RecvMsg); got.envelope != "status" || got.parent != header("first") {
		t.Errorf("first came %+v", got)
	}
	if got := receive(t, late.RecvMsg); got.envelope != "next" {
		t.Errorf("then came %+v", got)
	}
}

func TestBacklogIsShortAndHasNoGap(t *testing.T) {
	start := time.Now()
	at := func(windows float64) time.Time { return start.Add(time.Duration(windows * float64(joinWindow))) }
	var b publisher
	check := func(now time.Time, want string) {
		t.Helper()
		p := newPeer(nil, 2*maxBacklog)
		b.subscribe(p, now)
		b.subscribe(p, now) // a second topic
		if got := fmt.Sprintf("%.1s", p.queue); got != want {
			t.Errorf("at %v a subscriber gets %s, want %s", now.Sub(start), got, want)
		}
	}
	b.expectSubscriber(at(0))
	b.publish([][]byte{[]byte("a")}, at(0.1))
	b.publish([][]byte{[]byte("b")}, at(0.8))
	check(at(0.9), "[[a] [b]]")
	b.expectSubscriber(at(0.9))
	check(at(1.2), "[[b]]")
	b.publish([][]byte{[]byte("c")}, at(1.8))
	b.expectSubscriber(at(2))
	check(at(2), "[]")
	b.publish([][]byte{[]byte(strings.Repeat("d", maxBacklog/2))}, at(2))
	b.publish([][]byte{[]byte(strings.Repeat("e", maxBacklog/2))}, at(2))
	check(at(2), "[[e]]")
}

func TestCloseFlushesThenRefuses(t *testing.T) {
	f := newFixture(t, func(_ *Connection, lim *limits) { lim.flush = patience })
	subscriber := f.subscribe()
	const count = 200
	for i := range count {
		must(t, f.Publish(nil, fmt.Sprint(i), nil, bulk))
	}
	closed := make(chan error)
	go func() { closed <- f.Close() }()
	for i := range count {
		if got := receive(t, subscriber.RecvMsg); got.envelope != fmt.Sprint(i) {
			t.Fatalf("message %d is %s", i, got.envelope)
		}
	}
	must(t, <-closed)
	if err := f.Publish(nil, "status", nil, nil); !errors.Is(err, ErrClosed) {
		t.Errorf("Publish after Close: %v", err)
	}
	if _, open := <-f.Shell(); open {
		t.Error("Shell is still open")
	}
}

func TestContentMustBeAnObject(t *testing.T) {
	f := newFixture(t)
	for _, content := range []any{"text", []int{1}, make(chan int)} {
		if err := f.Publish(nil, "stream", nil, content); err == nil || !strings.Contains(err.Error(), "content of stream") {
			t.Errorf("Publish of a %T: %v", content, err)
		}
	}
	if f.Reply(&Message{}, "test_reply", nil) == nil {
		t.Error("a reply to nobody was accepted")
	}
}

func TestEmptyKeyTurnsSigningOff(t *testing.T) {
	f := newFixture(t, func(c *Connection, _ *limits) { c.Key = "" })
	client := f.dial(zmq4.NewDealer, f.bound.ShellPort)
	for range 2 { // equal signatures are then no sign of a replay
		must(t, client.Send(zmq4.NewMsgFromString([]string{"<IDS|MSG>", "", header("a"), "{}", "{}", "{}"})))
		must(t, f.Reply(f.next(f.Shell()), "test_reply", nil))
		if reply, err := client.Recv(); err != nil || len(reply.Frames[1]) != 0 {
			t.Fatalf("got %v, %v", reply, err)
		}
	}
}

func TestIPCReplacesStaleSocketsAndCleansUp(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: "k-1"})
	must(t, err)
	stale.SetUnlinkOnClose(false)
	must(t, stale.Close())
	f := newFixture(t, func(c *Connection, _ *limits) {
		*c = Connection{Transport: "ipc", IP: "k", Key: testKey, ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5}
	})
	if _, err := Listen(f.Connection(), nil); err == nil {
		t.Error("a second kernel took over live sockets")
	}
	f.checkServing()
	must(t, f.Close())
	if left, _ := filepath.Glob("*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestListenNamesTheBusySocket(t *testing.T) {
	f := newFixture(t)
	_, err := Listen(Connection{IP: "127.0.0.1", ShellPort: f.bound.ShellPort}, nil)
	if err == nil || !strings.Contains(err.Error(), "shell socket") {
		t.Errorf("got %v", err)
	}
}

func TestReadConnection(t *testing.T) {
	const ports = `"shell_port":1,"control_port":2,"stdin_port":3,"iopub_port":4,"hb_port":5`
	read := func(text string) (Connection, error) {
		path := filepath.Join(t.TempDir(), "kernel.json")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		return ReadConnection(path)
	}
	got, err := read(`{"transport":"tcp","ip":"::1","key":"k","signature_scheme":"hmac-sha512","kernel_name":"x",` + ports + `}`)
	if want := (Connection{"tcp", "::1", 1, 2, 3, 4, 5, "k", "hmac-sha512"}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		`[`:                  "want the JSON object",
		`{"ip":"127.0.0.1"}`: "shell_port is 0",
		`{` + ports + `}`:    "ip is empty",
		`{"ip":"a","transport":"udp",` + ports + `}`:                    "want tcp or ipc",
		`{"ip":"a","key":"k","signature_scheme":"crc32",` + ports + `}`: "want hmac-sha256",
		`{"ip":"a","curve_secretkey":"k",` + ports + `}`:                "CurveZMQ is not supported",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
