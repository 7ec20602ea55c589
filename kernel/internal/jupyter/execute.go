package jupyter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/wire"
)

const (
	maxQueued = 10_000
	// stragglerTime lets the rest of a Run All arrive, to be aborted with those
	// that are queued. A syntax error is found sooner than they can be sent.
	stragglerTime = 50 * time.Millisecond
)

type executeRequest struct {
	Code            string         `json:"code"`
	Silent          bool           `json:"silent"`
	StoreHistory    bool           `json:"store_history"`
	AllowStdin      bool           `json:"allow_stdin"`
	StopOnError     bool           `json:"stop_on_error"`
	UserExpressions map[string]any `json:"user_expressions"`
}

func (s *server) enqueue(queue chan<- *wire.Message, m *wire.Message) {
	select {
	case queue <- m:
	default:
		s.refuse(m, failure("Refused", fmt.Sprintf("%d requests are waiting, which is the limit", maxQueued)))
	}
}

// refuse answers a request without doing it.
func (s *server) refuse(m *wire.Message, content object) {
	s.status(m, "busy")
	s.reply(m, content)
	s.status(m, "idle")
}

func (s *server) setRunning(m *wire.Message, interrupt context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running, s.interrupt = m, interrupt
}

func (s *server) interruptCell() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		s.interrupt()
	}
}

func (s *server) execute(ctx context.Context, m *wire.Message) {
	request := executeRequest{StoreHistory: true, StopOnError: true}
	if err := json.Unmarshal(m.Content, &request); err != nil {
		s.log.Warn("bad request", "type", m.Header.Type, "error", err)
		s.refuse(m, failure("BadRequest", err.Error()))
		return
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	s.setRunning(m, interrupt)
	s.status(m, "busy")
	content := s.runCell(ctx, m, request)
	content["execution_count"] = s.count

	aborted := 0
	if content["status"] == "error" && request.StopOnError && !request.Silent {
		time.Sleep(stragglerTime)
		aborted = len(s.queue)
	}
	s.setRunning(nil, nil)
	s.reply(m, content)
	s.status(m, "idle")
	for range aborted {
		s.refuse(<-s.queue, object{"status": "aborted"})
	}
}

func (s *server) runCell(ctx context.Context, m *wire.Message, request executeRequest) (reply object) {
	if !request.Silent {
		if request.StoreHistory {
			s.count++
		}
		s.publish(m, "execute_input", object{"code": request.Code, "execution_count": s.count})
	}
	var place struct {
		ID      string   `json:"cellId"`
		Deleted []string `json:"deletedCells"`
	}
	_ = json.Unmarshal(m.Metadata, &place) // Metadata is each client's own, and may have other shapes.
	s.widgets.cleared(append(place.Deleted, place.ID))

	out := &output{server: s, request: m, cellID: place.ID, count: s.count}
	var sink engine.Output = out
	if request.Silent {
		sink = silence{}
	}
	payload := []object{}
	c := engine.Cell{Code: request.Code, ID: place.ID, Count: s.count, Deleted: place.Deleted, Rewrite: func(code string) {
		payload = []object{{"source": "set_next_input", "text": code, "replace": true}}
	}}
	if request.AllowStdin {
		c.Input = func(ctx context.Context, prompt string, isPassword bool) (string, error) {
			return s.ask(ctx, m, prompt, isPassword)
		}
	}
	err := s.engine.Execute(ctx, c, sink)
	if request.StoreHistory && !request.Silent {
		s.history.add(historyEntry{s.count, request.Code, out.result})
	}
	if failed, ok := errors.AsType[*engine.Error](err); ok {
		content := failure(failed.Name, failed.Message, traceback(failed)...)
		if !request.Silent {
			s.publish(m, "error", object{"ename": failed.Name, "evalue": failed.Message, "traceback": content["traceback"]})
		}
		return content
	}
	expressions := object{}
	for name := range request.UserExpressions {
		expressions[name] = failure("Unsupported", "Gamebook does not evaluate user_expressions")
	}
	return object{"payload": payload, "user_expressions": expressions}
}

// traceback is all that a notebook shows of an error.
func traceback(err *engine.Error) []string {
	return append([]string{"\x1b[31m" + err.Name + "\x1b[0m: " + err.Message}, err.Details...)
}
