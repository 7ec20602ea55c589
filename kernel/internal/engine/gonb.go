package engine

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	gonb "github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A gonbStream is what gonb's gonbui package writes in one host.
type gonbStream struct {
	engine *Engine
	host   *hostproc.Process
	unread bytes.Buffer
	decode func() (struct{}, bool) // handles what is in unread
	stop   func()
	shown  int

	mu         sync.Mutex
	answers    bytes.Buffer
	encoder    *gob.Encoder
	subscribed map[string]bool // addresses
	unanswered *time.Timer     // since the last hello, or nil
}

// Metadata nests these, which a cell must register too before gonbui can send them.
func init() {
	gob.Register(map[string]any{})
	gob.Register([]any{})
}

func newGonbStream(e *Engine, host *hostproc.Process) *gonbStream {
	s := &gonbStream{engine: e, host: host, subscribed: map[string]bool{}}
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
		case gonb.CommSubscription:
			s.subscribe(content)
		default:
			if text, err := json.Marshal(content); err == nil {
				bundle[string(format)] = string(text)
			}
		}
	}
	if len(bundle) == 0 {
		return
	}
	if s.shown++; message.DisplayID == "" {
		message.DisplayID = fmt.Sprint("#", s.shown)
	}
	if _, err := json.Marshal(message.Metadata); err != nil {
		s.engine.console.notice(fmt.Sprintf("The metadata of a display is left out: %v", err))
		message.Metadata = nil
	}
	id := "gonb " + message.DisplayID
	s.engine.console.display("", Display{ID: id, Bundle: bundle, Metadata: message.Metadata, Update: !s.engine.console.isFirst(id)})
}

// takeMetadata moves the metadata that the host has put in a bundle to its own field.
func (d *Display) takeMetadata() {
	if text, ok := d.Bundle[protocol.MetadataKey]; ok {
		delete(d.Bundle, protocol.MetadataKey)
		_ = json.Unmarshal([]byte(text), &d.Metadata) // What is no object is no metadata.
	}
}

// mayUseGonbui reports whether a cell names a package of gonbui's that talks to the kernel, or an earlier one has imported any.
func (e *Engine) mayUseGonbui(update *notebook.Update) bool {
	paths := slices.Concat(e.packages.requested, update.Imports)
	for _, alias := range mark.Imports(update.Entry.Source.Text) {
		path, _ := mark.ImportPath(alias) // Imports found it.
		paths = append(paths, path)
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		rest, ok := strings.CutPrefix(path, build.Gonb+"/gonbui")
		return ok && rest != "/protocol" && rest != "/wasm"
	})
}
