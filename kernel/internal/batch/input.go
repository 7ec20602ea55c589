package batch

import (
	"context"
	"fmt"
)

// input returns the engine.Cell's Input for all cells. A read that its cell
// did not wait for goes to the next that asks.
func (r *run) input() func(context.Context, string, bool) (string, error) {
	if r.Stdin == nil {
		return nil
	}
	type chunk struct {
		text string
		err  error
	}
	chunks, isReading := make(chan chunk, 1), false
	return func(ctx context.Context, prompt string, _ bool) (string, error) {
		if fmt.Fprint(r.Stderr, prompt); !isReading {
			isReading = true
			go func() {
				buffer := make([]byte, 1<<16)
				n, err := r.Stdin.Read(buffer)
				chunks <- chunk{string(buffer[:n]), err}
			}()
		}
		select {
		case c := <-chunks:
			isReading = false
			return c.text, c.err
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
