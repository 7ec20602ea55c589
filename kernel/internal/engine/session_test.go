package engine

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
)

// recording is an Output that keeps what is printed.
type recording struct {
	mu               sync.Mutex
	printed, notices strings.Builder
	prints           int
	displays         []Display
	progress         []string
}

func (r *recording) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *recording) Print(_ bool, text string) {
	r.locked(func() { r.printed.WriteString(text); r.prints++ })
}
func (r *recording) Notice(text string)   { r.locked(func() { r.notices.WriteString(text + "\n") }) }
func (r *recording) Display(d Display)    { r.locked(func() { r.displays = append(r.displays, d) }) }
func (r *recording) Progress(text string) { r.locked(func() { r.progress = append(r.progress, text) }) }

func (r *recording) text() (text string) {
	r.locked(func() { text = r.printed.String() })
	return text
}

// A session numbers the cells of one engine.
type session struct {
	*Engine
	t     testing.TB
	count int
}

func newSession(t testing.TB, options Options) *session {
	return &session{Engine: start(t, options), t: t}
}

func (s *session) try(ctx context.Context, id, code string) (*recording, error) {
	s.count++
	out := &recording{}
	return out, s.Execute(ctx, Cell{Code: code, ID: id, Count: s.count}, out)
}

// must returns what a cell that has to succeed prints.
func (s *session) must(id, code string) string {
	s.t.Helper()
	out, err := s.try(s.t.Context(), id, code)
	if err != nil {
		s.t.Fatalf("%s\n%s", code, report(err))
	}
	return out.text()
}

func report(err error) string {
	failure, _ := errors.AsType[*Error](err)
	return strings.Join(failure.Lines(), "\n")
}
