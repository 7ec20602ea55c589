// Package fakehost stands in for a notebook's host in the tests of widgets.
package fakehost

import (
	"context"
	"fmt"
	"html"
	"maps"
	"slices"
	"sync"

	"github.com/gamebook/gamebook/internal/picture"
)

// Host is a bridge.Host with one cell, which records what it is asked to do.
type Host struct {
	// OnPublish, if set before use, gets what is published.
	OnPublish func([]picture.Picture)

	mu       sync.Mutex
	ctx      context.Context
	cancel   context.CancelFunc
	services sync.WaitGroup
	held     chan struct{} // closed by Yield; nil unless turns are held back
	tracked  map[*tracked]bool
	record   Record
}

// A Record is what a Host has been asked to do.
type Record struct {
	Panics, Notices []string
	Displays        []Display
	Published       []picture.Picture
	Rounds          int // calls of Publish
	Shared          [][]string
	Tracked         int // services that are tracked now
}

// A Display is one output.
type Display struct {
	Bundle  map[string]string
	Result  bool
	Updates int
}

type tracked struct {
	roots     func(move func(any))
	redefined func()
}

// New returns a host whose cell is current.
func New() *Host {
	h := &Host{tracked: map[*tracked]bool{}}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	return h
}

// Record returns a copy of the record.
func (h *Host) Record() Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.record
	r.Displays, r.Tracked = slices.Clone(r.Displays), len(h.tracked)
	return r
}

// Rerun ends the cell's context and gives it a new one.
func (h *Host) Rerun() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cancel()
	h.ctx, h.cancel = context.WithCancel(context.Background())
}

// Close ends the cell's context and waits for its services.
func (h *Host) Close() {
	h.Rerun()
	h.Yield()
	h.services.Wait()
}

// Redefine passes move the roots of each service, and then tells it that code
// has changed. No turn may be running.
func (h *Host) Redefine(move func(pointer any)) {
	h.mu.Lock()
	services := slices.Collect(maps.Keys(h.tracked))
	h.mu.Unlock()
	for _, s := range services {
		s.roots(move)
		s.redefined()
	}
}

// Context returns the cell's context.
func (h *Host) Context() context.Context {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ctx
}

// Go starts a service of the cell.
func (h *Host) Go(_ string, run func(context.Context)) {
	ctx := h.Context()
	h.services.Go(func() { run(ctx) })
}

// Hold keeps turns from starting until the next Yield, as a running cell may.
func (h *Host) Hold() {
	h.locked(func() {
		if h.held == nil {
			h.held = make(chan struct{})
		}
	})
}

// Turn calls f, at once unless turns are held back.
func (h *Host) Turn(_ bool, f func()) {
	h.mu.Lock()
	held := h.held
	h.mu.Unlock()
	if held != nil {
		<-held
	}
	f()
}

// Renew returns the message.
func (*Host) Renew(message any) any { return message }

// Upgrade does nothing.
func (*Host) Upgrade(any) {}

// Yield undoes Hold.
func (h *Host) Yield() {
	h.locked(func() {
		if h.held != nil {
			close(h.held)
			h.held = nil
		}
	})
}

// Track registers a service for Redefine.
func (h *Host) Track(roots func(move func(any)), redefined func()) (untrack func()) {
	t := &tracked{roots, redefined}
	h.locked(func() { h.tracked[t] = true })
	return func() { h.locked(func() { delete(h.tracked, t) }) }
}

// Panicked records "where: value".
func (h *Host) Panicked(where string, value any) {
	h.locked(func() { h.record.Panics = append(h.record.Panics, fmt.Sprintf("%s: %v", where, value)) })
}

// Notice records the text.
func (h *Host) Notice(text string) {
	h.locked(func() { h.record.Notices = append(h.record.Notices, text) })
}

// Display records the bundle and its updates.
func (h *Host) Display(bundle map[string]string, result bool) (update func(map[string]string)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := len(h.record.Displays)
	h.record.Displays = append(h.record.Displays, Display{Bundle: bundle, Result: result})
	return func(bundle map[string]string) {
		h.locked(func() {
			h.record.Displays[i].Bundle = bundle
			h.record.Displays[i].Updates++
		})
	}
}

// Publish records the pictures and passes them to OnPublish.
func (h *Host) Publish(pictures []picture.Picture) {
	h.locked(func() {
		h.record.Published, h.record.Rounds = append(h.record.Published, pictures...), h.record.Rounds+1
	})
	if h.OnPublish != nil {
		h.OnPublish(pictures)
	}
}

// Share records the widgets.
func (h *Host) Share(widgets []string, ended func()) (update func([]string)) {
	record := func(widgets []string) { h.locked(func() { h.record.Shared = append(h.record.Shared, widgets) }) }
	record(widgets)
	context.AfterFunc(h.Context(), ended)
	return record
}

// Markdown makes the source one paragraph.
func (h *Host) Markdown(source string) string { return "<p>" + html.EscapeString(source) + "</p>" }

// HasTabs reports true.
func (h *Host) HasTabs() bool { return true }

func (h *Host) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}
