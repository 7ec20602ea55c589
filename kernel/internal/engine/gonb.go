package engine

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"

	gonb "github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// A gonbStream is what gonb's gonbui package writes in one host.
type gonbStream struct {
	engine  *Engine
	host    *hostproc.Process
	unread  bytes.Buffer
	decode  func() (struct{}, bool) // handles what is in unread
	stop    func()
	answers bytes.Buffer
	encoder *gob.Encoder
	shown   int
}

func newGonbStream(e *Engine, host *hostproc.Process) *gonbStream {
	s := &gonbStream{engine: e, host: host}
	s.encoder = gob.NewEncoder(&s.answers)
	s.decode, s.stop = iter.Pull(s.decodeAll)
	return s
}

func (s *gonbStream) write(data []byte) {
	s.unread.Write(data)
	s.decode()
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(data []byte) (int, error) { return f(data) }

// decodeAll is a coroutine, so that displays keep their place among other events.
func (s *gonbStream) decodeAll(waitForMore func(struct{}) bool) {
	decoder := gob.NewDecoder(readerFunc(func(data []byte) (int, error) {
		if s.unread.Len() == 0 && !waitForMore(struct{}{}) {
			return 0, io.EOF
		}
		return s.unread.Read(data)
	}))
	for {
		var message gonb.DisplayData
		if err := decoder.Decode(&message); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return
		} else if err != nil {
			s.engine.console.notice(fmt.Sprintf("gonbui sent something unreadable (%v), and shows nothing more until %%restart.", err))
			return
		}
		s.handle(message)
	}
}

func (s *gonbStream) handle(message gonb.DisplayData) {
	bundle := map[string]string{}
	for format, content := range message.Data {
		switch content := content.(type) {
		case string:
			bundle[string(format)] = content
		case []byte:
			bundle[string(format)] = base64.StdEncoding.EncodeToString(content)
		case gonb.InputRequest:
			s.engine.console.flush()
			s.engine.input.ask(question{content.Prompt, content.Password}, 0)
		case gonb.CommValue:
			s.handleComm(content)
		default:
			s.refuseComms()
		}
	}
	if len(bundle) == 0 {
		return
	}
	if s.shown++; message.DisplayID == "" {
		message.DisplayID = fmt.Sprint("#", s.shown)
	}
	id := "gonb " + message.DisplayID
	s.engine.console.display("", Display{ID: id, Bundle: bundle, Update: !s.engine.console.isFirst(id)})
}

func (s *gonbStream) handleComm(value gonb.CommValue) {
	if value.Address != gonb.GonbuiSyncAddress {
		s.refuseComms()
		return
	}
	s.engine.console.flush()
	if err := s.encoder.Encode(&gonb.CommValue{Address: gonb.GonbuiSyncAckAddress, Value: value.Value}); err == nil {
		s.host.Send(&protocol.Request{Gonb: bytes.Clone(s.answers.Next(s.answers.Len()))})
	}
}

func (s *gonbStream) refuseComms() {
	if s.engine.console.isFirst("gonb comms") {
		s.engine.console.notice("gonbui's comms and widgets get no answer here, so a wait for one lasts until it is interrupted. Use package widgets.")
	}
}
