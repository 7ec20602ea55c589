package inspect

import (
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"weak"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	// restTime keeps the numbers of a running game readable, and cheap.
	restTime = 100 * time.Millisecond
	// maxWaiting bounds the clicks and edits that wait for a busy actor.
	maxWaiting = 64
)

// An Inspector is the control. Which rows are open is the same in all tabs.
type Inspector struct {
	Widget  *tree.Widget
	subject *Subject
	waiting atomic.Int32

	// These belong to the actor's turns.
	open    map[string]bool // by id
	shown   *state
	shownAt time.Time
	isDue   bool // a turn will come for what has changed since
	problem string
}

// state is read by inspector.js.
type state struct {
	Rows    []row  `json:"rows"`
	Problem string `json:"problem"`
}

func (s *state) Plain() string {
	var lines []string
	for _, r := range s.Rows {
		lines = append(lines, strings.Repeat("  ", r.Depth)+r.Name+": "+r.Text)
	}
	return strings.Join(lines, "\n")
}

// New returns an inspector that is empty until attach is called in a turn of the actor.
func New(s *Subject) (i *Inspector, attach func()) {
	i = &Inspector{subject: s, open: map[string]bool{}, shown: &state{}}
	i.Widget = tree.NewControl("inspector", "", i)
	i.Widget.Set(tree.Picture{State: i.shown})
	return i, func() {
		s.inspectors = append(s.inspectors, weak.Make(i))
		i.show()
	}
}

// follow shows the state now, or soon.
func (i *Inspector) follow() {
	if rest := restTime - time.Since(i.shownAt); rest <= 0 || tree.HasFakeTabs() {
		i.show()
	} else if !i.isDue {
		i.isDue = true
		time.AfterFunc(rest, func() {
			i.subject.Box.Post(mailbox.NewTask(func() { i.shownAt = time.Time{} }))
		})
	}
}

func (i *Inspector) show() {
	i.shownAt, i.isDue = time.Now(), false
	w := walker{open: i.open}
	w.root(reflect.ValueOf(i.subject.State()))
	if next := (&state{w.rows, i.problem}); next.Problem != i.shown.Problem || !slices.Equal(next.Rows, i.shown.Rows) {
		i.shown = next
		i.Widget.Set(tree.Picture{State: next})
	}
}

// Subscribers lets a test wait for the actor.
func (i *Inspector) Subscribers() []*mailbox.Mailbox { return []*mailbox.Mailbox{i.subject.Box} }

// Receive takes a click on a row, or a new text for its number.
func (i *Inspector) Receive(in tree.Input) {
	if in.Action != tree.Click && in.Action != tree.Change || i.waiting.Load() >= maxWaiting {
		return
	}
	i.waiting.Add(1)
	i.subject.Box.Post(mailbox.NewTask(func() {
		i.waiting.Add(-1)
		i.problem, i.shownAt = "", time.Time{} // The actor draws after a task.
		if in.Action == tree.Change {
			i.edit(in.Name, in.Value)
		} else if slices.ContainsFunc(i.shown.Rows, func(r row) bool { return r.ID == in.Name && r.Folds }) {
			i.open[in.Name] = !i.open[in.Name]
		}
	}))
}

func (i *Inspector) edit(id, text string) {
	w := walker{open: i.open, editID: id, editText: text}
	w.root(reflect.ValueOf(i.subject.State()))
	if i.problem = w.problem; w.edited {
		i.subject.Edited()
	}
}
