package jupyter

import (
	"context"
	"unicode/utf8"
)

// byteOffset converts a cursor of the protocol, which counts code points.
func byteOffset(code string, cursor int) int {
	for offset := range code {
		cursor--
		if cursor < 0 {
			return offset
		}
	}
	return len(code)
}

func (s *server) complete(ctx context.Context, code string, cursor int) object {
	found := s.engine.Complete(ctx, code, byteOffset(code, cursor))
	start, end := utf8.RuneCountInString(code[:found.Start]), utf8.RuneCountInString(code[:found.End])
	matches, details := []string{}, []object{}
	for _, m := range found.Matches {
		matches = append(matches, m.Text)
		details = append(details, object{"text": m.Text, "type": m.Kind, "signature": m.Signature, "start": start, "end": end})
	}
	return object{"matches": matches, "cursor_start": start, "cursor_end": end, "metadata": object{"_jupyter_types_experimental": details}}
}

func (s *server) inspect(ctx context.Context, code string, cursor int) object {
	data := object{}
	help := s.engine.Inspect(ctx, code, byteOffset(code, cursor))
	if help != nil {
		// Plain text alone: a doc comment is not Markdown, and its layout matters.
		if data["text/plain"] = help.Declaration; help.Doc != "" {
			data["text/plain"] = help.Declaration + "\n\n" + help.Doc
		}
	}
	return object{"found": help != nil, "data": data, "metadata": object{}}
}
