package jupyter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/wire"
)

const (
	maxQueued = 10_000
	// stragglerTime lets the rest of a Run All arrive, to be aborted with those
	// that are queued. A syntax error is found sooner than they can be sent.
	stragglerTime = 50 * time.Millisecond

	newKernelHint = "No cell has run in this kernel yet. If this one needs earlier cells, run those first, or run all."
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
	out := s.beginCell(m, request)
	content := s.runCell(ctx, out, request)
	content["execution_count"] = s.count

	aborted := 0
	if content["status"] == "error" && request.StopOnError && !request.Silent {
		time.Sleep(stragglerTime)
		aborted = len(s.queue)
	}
	if len(s.queue) == aborted && !request.Silent { // Not during Run All, which mends what it makes stale.
		s.markStale(out)
	}
	s.setRunning(nil, nil)
	s.reply(m, content)
	out.publish("status", object{"execution_state": "idle"})
	for range aborted {
		s.refuse(<-s.queue, object{"status": "aborted"})
	}
}

// beginCell puts a new run in place of the cell's last.
func (s *server) beginCell(m *wire.Message, request executeRequest) *output {
	if !request.Silent && request.StoreHistory {
		s.count++
	}
	var place struct {
		ID      string   `json:"cellId"`
		Deleted []string `json:"deletedCells"`
	}
	_ = json.Unmarshal(m.Metadata, &place) // Metadata is each client's own, and may have other shapes.
	place.Deleted = append(place.Deleted, s.deletions.before(place.ID, request.Code)...)
	out := &output{server: s, request: m, cellID: place.ID, deleted: place.Deleted, count: s.count}
	if !request.Silent {
		out.publish("execute_input", object{"code": request.Code, "execution_count": s.count})
	}
	gone := append(place.Deleted, place.ID)
	s.widgets.cleared(gone)
	for _, id := range gone {
		delete(s.outputs, id)
	}
	if place.ID != "" && !request.Silent {
		s.outputs[place.ID] = out
	}
	return out
}

func (s *server) runCell(ctx context.Context, out *output, request executeRequest) (reply object) {
	var sink engine.Output = out
	if request.Silent {
		sink = silence{}
	}
	payload := []object{}
	c := engine.Cell{Code: request.Code, ID: out.cellID, Count: s.count, Deleted: out.deleted, Rewrite: func(code string) {
		payload = []object{{"source": "set_next_input", "text": code, "replace": true}}
	}}
	if request.AllowStdin {
		c.Input = func(ctx context.Context, prompt string, isPassword bool) (string, error) {
			return s.ask(ctx, out.request, prompt, isPassword)
		}
	}
	err := s.engine.Execute(ctx, c, sink)
	if request.StoreHistory && !request.Silent {
		s.history.add(historyEntry{s.count, request.Code, out.result})
	}
	if failed, ok := errors.AsType[*engine.Error](err); ok {
		if !s.hasRun && out.cellID != "" && strings.Contains(failed.Message, "undefined: ") {
			failed.Details = append(failed.Details, newKernelHint)
		}
		content := failure(failed.Name, failed.Message, traceback(failed)...)
		if !request.Silent {
			out.publish("error", object{"ename": failed.Name, "evalue": failed.Message, "traceback": content["traceback"]})
		}
		return content
	}
	s.hasRun = true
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
