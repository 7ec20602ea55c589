package engine

import (
	"context"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// inputs asks the user for the running cell's standard input, one question at a time.
type inputs struct {
	mu        sync.Mutex
	questions chan question // nil unless the cell can ask
	asked     int
	// unread is what came with a line that a shell command took, as from a pipe. One reader has it at a time.
	unread string
}

type question struct {
	prompt     string
	isPassword bool
}

// An asker is a Cell's Input.
type asker = func(ctx context.Context, prompt string, isPassword bool) (string, error)

// maxQuestions may wait for their turn.
const maxQuestions = 64

// open serves one cell, until done is called.
func (in *inputs) open(ctx context.Context, host *hostproc.Process, ask asker) (done func()) {
	if ask == nil {
		return func() {}
	}
	questions := make(chan question, maxQuestions)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.questions, in.asked = questions, 0
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	asking.Go(func() {
		for q := range questions {
			if ctx.Err() != nil {
				continue
			}
			if text, err := in.read(ctx, ask, q); ctx.Err() == nil {
				host.Send(&protocol.Request{Stdin: &protocol.Stdin{Text: text, End: err != nil}})
			}
		}
	})
	return func() {
		cancel()
		in.mu.Lock()
		in.questions = nil
		in.mu.Unlock()
		close(questions)
		asking.Wait()
	}
}

// ask queues a question. A read that waits names the answer that it needs, from
// 1, and gets no question of its own if that has been asked for.
func (in *inputs) ask(q question, answer int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if answer == 0 || answer > in.asked {
		select {
		case in.questions <- q:
			in.asked++
		default:
		}
	}
}

func (in *inputs) read(ctx context.Context, ask asker, q question) (string, error) {
	if text := in.unread; text != "" {
		in.unread = ""
		return text, nil
	}
	return ask(ctx, q.prompt, q.isPassword)
}

// readLine leaves all after the first line for the next reader.
func (in *inputs) readLine(ctx context.Context, ask asker, q question) (string, error) {
	text, err := in.read(ctx, ask, q)
	if end := strings.IndexByte(text, '\n') + 1; end > 0 {
		text, in.unread = text[:end], text[end:]
	}
	return text, err
}
