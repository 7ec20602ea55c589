package jupyter

import (
	"context"
	"encoding/json"
	"io"

	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// endOfInput is what a client sends for Ctrl-D.
const endOfInput = "\x04"

// ask prompts the client that sent request for a line.
func (s *server) ask(ctx context.Context, request *wire.Message, prompt string, isPassword bool) (string, error) {
	select {
	case <-s.answers: // It answers a cell that has ended.
	default:
	}
	if err := s.sockets.Ask(request, "input_request", object{"prompt": prompt, "password": isPassword}); err != nil {
		return "", err
	}
	select {
	case answer := <-s.answers:
		var content struct{ Value string }
		if json.Unmarshal(answer.Content, &content) != nil || content.Value == endOfInput {
			return "", io.EOF
		}
		return content.Value + "\n", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *server) answered(m *wire.Message) {
	select {
	case s.answers <- m:
	default:
	}
}
