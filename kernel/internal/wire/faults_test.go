package wire

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// bulk is content of which a few hundred overflow the system's socket buffers.
var bulk = map[string]string{"text": strings.Repeat("x", 64<<10)}

var greeting = "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)

func ready(metadata string) string {
	return string([]byte{flagCommand, byte(6 + len(metadata))}) + "\x05READY" + metadata
}

func TestBadMessageIsDroppedAndTheClientGoesOn(t *testing.T) {
	for cause, bad := range map[string]zmq4.Msg{
		"bad signature":                 signed("another key", header("bad"), "{}", "{}", "{}"),
		"replayed message":              request("first"),
		"the content is not an object":  signed(testKey, header("bad"), "{}", "{}", `{"code":`),
		"the metadata is not an object": signed(testKey, header("bad"), "{}", "[]", "{}"),
		"bad JSON in the header":        signed(testKey, `{"msg_type":1}`, "{}", "{}", "{}"),
		"no msg_type":                   signed(testKey, "{}", "{}", "{}", "{}"),
		"want at least 5":               signed(testKey, header("bad")),
		"no <IDS|MSG> frame":            zmq4.NewMsgString("hello"),
	} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t)
			client := f.dial(zmq4.NewDealer, f.bound.ShellPort)
			for _, msg := range []zmq4.Msg{request("first"), bad, request("last")} {
				must(t, client.Send(msg))
			}
			if got := f.next(f.Shell()).Header.ID + " " + f.next(f.Shell()).Header.ID; got != "first last" {
				t.Errorf("delivered %s", got)
			}
			f.awaitLog(cause)
		})
	}
}

func TestBadClientIsDropped(t *testing.T) {
	const huge = "\x7f\xff\xff\xff\xff\xff\xff\xff"
	for name, c := range map[string]struct{ sends, cause string }{
		"not ZMTP":            {strings.Repeat("GET / HTTP/1.1\r\n", 4), "invalid ZMTP signature"},
		"huge handshake":      {greeting + "\x06" + huge, "over the limit of 65536 bytes"},
		"truncated metadata":  {greeting + ready("\x01a"), "malformed handshake"},
		"unknown socket type": {greeting + ready("\x0bSocket-Type\x00\x00\x00\x01X"), "malformed handshake"},
		"wrong socket type":   {greeting + ready("\x0bSocket-Type\x00\x00\x00\x03SUB"), "not compatible"},
		"huge frame":          {dealerHandshake + "\x02" + huge, "over the limit of 4096 bytes"},
		"endless frames":      {dealerHandshake + strings.Repeat("\x01\x00", 100), "over the limit of 4096 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, func(_ *Connection, lim *limits) { lim.messageSize = 4096 })
			conn := f.connect(f.bound.ShellPort)
			_, err := io.WriteString(conn, c.sends)
			must(t, err)
			f.awaitLog(c.cause)
			_, err = io.ReadAll(conn)
			must(t, err)
			f.checkServing()
		})
	}
}

func TestStalledHandshakeHoldsUpNobody(t *testing.T) {
	f := newFixture(t, func(_ *Connection, lim *limits) { lim.handshake = time.Hour })
	f.connect(f.bound.ShellPort)
	f.checkServing()
}

func TestStalledHandshakeIsDropped(t *testing.T) {
	f := newFixture(t, func(_ *Connection, lim *limits) { lim.handshake = 10 * time.Millisecond })
	_, err := io.ReadAll(f.connect(f.bound.ShellPort))
	must(t, err)
	f.awaitLog("i/o timeout")
}

func TestClientsAreLimited(t *testing.T) {
	f := newFixture(t, func(_ *Connection, lim *limits) { lim.clients = 1 })
	first := f.shakeHands(zmq4.Dealer, f.bound.ShellPort)
	f.connect(f.bound.ShellPort)
	f.awaitLog("too many clients")
	must(t, first.Close())
	f.awaitLog("a client left")
	f.checkServing()
}

func TestReplyToAVanishedClientIsLogged(t *testing.T) {
	f := newFixture(t)
	client := f.shakeHands(zmq4.Dealer, f.bound.ShellPort)
	must(t, client.SendMsg(request("gone")))
	m := f.next(f.Shell())
	must(t, client.Close())
	f.awaitLog("a client left")
	must(t, f.Reply(m, "test_reply", nil))
	f.awaitLog("the client has gone")
	f.checkServing()
}

func TestSubscriberThatStopsReadingIsDropped(t *testing.T) {
	for cause, adjust := range map[string]func(*Connection, *limits){
		"bytes behind":     func(_ *Connection, lim *limits) { lim.queueSize = 1 << 20 },
		"has read nothing": func(_ *Connection, lim *limits) { lim.stall = 100 * time.Millisecond },
	} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t, adjust)
			f.subscribe()
			reader := f.subscribe()
			exchange := func(topic string) {
				must(t, f.Publish(nil, topic, nil, bulk))
				if got := receive(t, reader.RecvMsg); got.envelope != topic {
					t.Fatalf("got message %s, want %s", got.envelope, topic)
				}
			}
			for i := range 300 {
				exchange(fmt.Sprint(i))
			}
			f.awaitLog(cause)
			exchange("afterwards")
		})
	}
}

func TestSlowSubscriberLosesNothingOfABurst(t *testing.T) {
	f := newFixture(t)
	slow := f.subscribe()
	content := map[string]string{"text": strings.Repeat("x", 1000)}
	const count = 20_000
	for i := range count {
		must(t, f.Publish(nil, fmt.Sprint(i), nil, content))
	}
	for i := range count {
		if got := receive(t, slow.RecvMsg); got.envelope != fmt.Sprint(i) {
			t.Fatalf("message %d is %s", i, got.envelope)
		}
	}
}

func TestCloseDoesNotWaitForStuckClients(t *testing.T) {
	f := newFixture(t, func(_ *Connection, lim *limits) { lim.flush = 10 * time.Millisecond })
	f.subscribe()
	f.connect(f.bound.ControlPort)
	must(t, f.shakeHands(zmq4.Dealer, f.bound.StdinPort).SendMsg(request("never read")))
	for range 300 {
		must(t, f.Publish(nil, "stream", nil, bulk))
	}
	start := time.Now()
	must(t, f.Close())
	if took := time.Since(start); took > defaultLimits().handshake/2 {
		t.Errorf("Close took %v", took)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	var h history
	const count = 3 * historySize
	for i := range count {
		h.add(fmt.Sprint(i))
	}
	if h.add(fmt.Sprint(count-historySize)) || !h.add("0") {
		t.Error("want the latest signatures remembered and the oldest forgotten")
	}
}
