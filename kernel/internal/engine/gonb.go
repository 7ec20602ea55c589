package engine

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"io"
	"iter"

	gonb "github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// streams adds panics, standard input and gonb's gonbui package to a host's Handler.
type streams struct {
	hostproc.Handler
	engine *Engine

	host    *hostproc.Process
	unread  bytes.Buffer
	decode  func() (struct{}, bool) // handles what is in unread
	stop    func()
	answers bytes.Buffer
	encoder *gob.Encoder
	shown   int
}

func (e *Engine) withStreams(handler hostproc.Handler) hostproc.Handler {
	s := &streams{Handler: handler, engine: e}
	s.encoder = gob.NewEncoder(&s.answers)
	return s
}

func (s *streams) Event(host *hostproc.Process, event *protocol.Event) {
	switch {
	case event.WantsInput > 0:
		s.engine.console.flush() // The prompt is what the cell has printed.
		s.engine.input.ask(question{}, event.WantsInput)
	case event.Panic != "":
		s.engine.panics.Add(1)
		s.engine.console.print(event.Cell, true, []byte(event.Panic+"\n"))
	case event.Gonb != nil:
		if s.decode == nil {
			s.host = host
			s.decode, s.stop = iter.Pull(s.decodeGonb)
		}
		s.unread.Write(event.Gonb)
		s.decode()
	default:
		s.Handler.Event(host, event)
	}
}

func (s *streams) Ended(death *hostproc.Death) {
	if s.stop != nil {
		s.stop()
	}
	s.Handler.Ended(death)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(data []byte) (int, error) { return f(data) }

// decodeGonb is a coroutine, so that displays keep their place among other events.
func (s *streams) decodeGonb(waitForMore func(struct{}) bool) {
	decoder := gob.NewDecoder(readerFunc(func(data []byte) (int, error) {
		if s.unread.Len() == 0 && !waitForMore(struct{}{}) {
			return 0, io.EOF
		}
		return s.unread.Read(data)
	}))
	for {
		var message gonb.DisplayData
		if err := decoder.Decode(&message); err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // As gob returns them.
			return
		} else if err != nil {
			s.engine.console.notice(fmt.Sprintf("gonbui sent something unreadable (%v), and shows nothing more until %%restart.", err))
			return
		}
		s.handleGonb(message)
	}
}

func (s *streams) handleGonb(message gonb.DisplayData) {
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

func (s *streams) handleComm(value gonb.CommValue) {
	if value.Address != gonb.GonbuiSyncAddress {
		s.refuseComms()
		return
	}
	s.engine.console.flush()
	if err := s.encoder.Encode(&gonb.CommValue{Address: gonb.GonbuiSyncAckAddress, Value: value.Value}); err == nil {
		s.host.Send(&protocol.Request{Gonb: bytes.Clone(s.answers.Next(s.answers.Len()))})
	}
}

func (s *streams) refuseComms() {
	if s.engine.console.isFirst("gonb comms") {
		s.engine.console.notice("gonbui's comms and widgets get no answer here, so a wait for one lasts until it is interrupted. Use package widgets.")
	}
}
