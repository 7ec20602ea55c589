package engine

import (
	"context"
	"sync"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// inputs asks the user for the running cell's standard input, one question at a time.
type inputs struct {
	mu        sync.Mutex
	questions chan question // nil unless the cell can ask
	asked     int
}

type question struct {
	prompt     string
	isPassword bool
}

// maxQuestions may wait for their turn.
const maxQuestions = 64

// open serves one cell, until done is called.
func (in *inputs) open(ctx context.Context, host *hostproc.Process, ask func(context.Context, string, bool) (string, error)) (done func()) {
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
			if text, err := ask(ctx, q.prompt, q.isPassword); ctx.Err() == nil {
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
