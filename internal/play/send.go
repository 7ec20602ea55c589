package play

import (
	"bufio"
	"context"
	"encoding/binary"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/gamebook/gamebook/internal/lightio"
	"github.com/gamebook/gamebook/internal/tabs"
)

const (
	// A guest is sent at most two windows that it has not acknowledged. Without
	// this, the buffers on the way would hold a backlog of many seconds.
	windowMessages = 16
	windowBytes    = 256 << 10

	// windowPing is the frame that ends a window, and windowPong the content of its answer.
	windowPong = "w"
	windowPing = "\x89\x01" + windowPong

	maxEagerBytes = lightio.MaxWrite / 2
	// bufferBytes suits a socket whose messages are nearly all short. It must hold any control frame, so that
	// none is written in two parts, between which a frame of ours could come.
	bufferBytes = 256
)

// A hijacker puts the guest's writer beneath the WebSocket, and small buffers in place of the server's.
type hijacker struct {
	http.ResponseWriter
	guest *guest
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(conn, bufferBytes)
	}
	h.guest.writer = lightio.NewWriter(conn)
	return conn, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.guest.writer, bufferBytes)), nil
}

func kindOf(m tabs.Message) websocket.MessageType {
	if m.Widgets == nil {
		return websocket.MessageText
	}
	return websocket.MessageBinary
}

func (g *guest) endsWindow(m tabs.Message) bool {
	return g.isPingDue.Load() || g.messages+1 >= windowMessages || g.bytes+len(m.Data) >= windowBytes
}

// Send pings after each window, to find out how far the guest has read. One that has stalled is hung up on.
func (g *guest) Send(m tabs.Message) error {
	g.sending.Lock()
	defer g.sending.Unlock()
	if err := g.conn.Write(context.Background(), kindOf(m), m.Data); err != nil {
		return err
	}
	if !g.endsWindow(m) {
		g.count(m, false)
		return nil
	}
	select {
	case <-g.acknowledged:
	case <-g.ctx.Done():
		return g.ctx.Err()
	}
	g.count(m, true)
	_, err := g.writer.Write([]byte(windowPing))
	return err
}

// count adds a message that has been sent to the window, or begins the next.
func (g *guest) count(m tabs.Message, endsWindow bool) {
	g.messages, g.bytes = g.messages+1, g.bytes+len(m.Data)
	if endsWindow {
		g.messages, g.bytes = 0, 0
		g.isPingDue.Store(false)
	}
}

// TrySend takes a small message, if the socket has room and the window allows. It writes the frame
// itself, with any ping in the same system call, as the library has no write that cannot wait.
func (g *guest) TrySend(m tabs.Message) bool {
	if len(m.Data) > maxEagerBytes || !g.sending.TryLock() {
		return false
	}
	defer g.sending.Unlock()
	g.frames = appendFrame(g.frames[:0], m)
	endsWindow := g.endsWindow(m)
	if endsWindow {
		select {
		case <-g.acknowledged: // before the write, as the pong may come at once
		default:
			return false
		}
		g.frames = append(g.frames, windowPing...)
	}
	if !g.writer.TryWrite(g.frames) {
		if endsWindow {
			g.acknowledge()
		}
		return false
	}
	g.count(m, endsWindow)
	return true
}

// appendFrame follows RFC 6455, section 5.2, for less than 64 KiB from a server.
func appendFrame(out []byte, m tabs.Message) []byte {
	const isFinal, twoBytesFollow = 0x80, 126
	out = append(out, isFinal|byte(kindOf(m)), byte(min(len(m.Data), twoBytesFollow)))
	if len(m.Data) >= twoBytesFollow {
		out = binary.BigEndian.AppendUint16(out, uint16(len(m.Data)))
	}
	return append(out, m.Data...)
}

func (g *guest) hearPong(_ context.Context, content []byte) {
	g.hear()
	if string(content) == windowPong {
		g.stalled.Reset(stallTime)
		g.acknowledge()
	}
}

func (g *guest) acknowledge() {
	select {
	case g.acknowledged <- struct{}{}:
	default: // The guest has answered a ping that nobody sent.
	}
}
