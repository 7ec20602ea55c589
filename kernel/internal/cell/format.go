package cell

import (
	"fmt"
	"go/format"
	"slices"
	"strings"
)

// Format returns a cell that parses as gofmt would write it, without the
// magics that have the name drop.
func Format(text, drop string) (string, error) {
	text = Normalize(text)
	s := scan("", text)
	// While gofmt works, a comment stands for each magic.
	var restore []string
	for i, span := range slices.Backward(s.magicSpans) {
		comment := fmt.Sprintf("//gamebook:magic%d;", i)
		if s.magics[i].HasCode {
			comment = "/*" + comment[2:] + "*/"
		}
		if s.magics[i].Name == drop {
			text = text[:span[0]] + strings.TrimPrefix(text[span[1]:], "\n")
		} else {
			restore = append(restore, comment, text[span[0]:span[1]])
			text = text[:span[0]] + comment + text[span[1]:]
		}
	}
	l := split("", text)
	slices.SortFunc(l.pieces, func(a, b piece) int { return a.start.Offset - b.start.Offset })

	// gofmt takes declarations or statements, but not a mixture.
	var out strings.Builder
	start := 0
	for i, p := range l.pieces {
		end := len(text)
		if i+1 < len(l.pieces) {
			if (l.pieces[i+1].kind >= statement) == (p.kind >= statement) {
				continue
			}
			end = l.pieces[i+1].start.Offset
			if rest, _, _ := strings.Cut(text[end:], "\n"); strings.HasPrefix(strings.TrimSpace(rest), "//") {
				end += len(rest)
			}
		}
		run := text[start:end]
		code := strings.TrimLeft(run, " \t\n")
		formatted, err := format.Source([]byte(code))
		if err != nil {
			return "", err
		}
		if start > 0 {
			out.WriteString(strings.Repeat("\n", min(max(strings.Count(run[:len(run)-len(code)], "\n"), 1), 2)))
		}
		out.WriteString(strings.TrimSpace(string(formatted)))
		start = end
	}
	if len(l.pieces) == 0 {
		out.WriteString(strings.TrimSpace(text))
	}
	text = strings.NewReplacer(restore...).Replace(out.String())
	if l.silenced {
		text = silence(text)
	}
	return text, nil
}

// silence puts back the semicolon after the last statement, which gofmt drops.
func silence(text string) string {
	for _, p := range slices.Backward(split("", text).pieces) {
		if end := p.start.Offset + len(p.text); p.kind == statement {
			return text[:end] + ";" + text[end:]
		}
	}
	return text
}
