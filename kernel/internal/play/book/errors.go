package book

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// changedNothing reports whether all that the cell had started is still running.
func changedNothing(failure *engine.Error) bool { return failure.Name == "CompileError" }

var cellPlace = regexp.MustCompile(`cell\[(\d+)\]:(\d+)`)

// inFile gives an error's places as the user's editor knows them, since a page
// shows no counts: by the line of a Markdown file, or else by the cell's number.
func (b *book) inFile(failure *engine.Error) *engine.Error {
	if failure == nil {
		return nil
	}
	name := filepath.Base(b.notebook.Name)
	isMarkdown := strings.EqualFold(filepath.Ext(name), ".md") || strings.EqualFold(filepath.Ext(name), ".markdown")
	rename := func(place string) string {
		match := cellPlace.FindStringSubmatch(place)
		count, _ := strconv.Atoi(match[1]) // They are digits.
		line, _ := strconv.Atoi(match[2])
		for i, c := range b.notebook.Cells {
			switch {
			case count < 1 || count > len(b.runs) || c.ID != b.runs[count-1]:
			case isMarkdown:
				return fmt.Sprintf("%s:%d", name, c.Line+line)
			default:
				return fmt.Sprintf("cell %d:%d", i+1, line)
			}
		}
		return place
	}
	renamed := &engine.Error{Name: failure.Name, Message: cellPlace.ReplaceAllStringFunc(failure.Message, rename)}
	for _, detail := range failure.Details {
		renamed.Details = append(renamed.Details, cellPlace.ReplaceAllStringFunc(detail, rename))
	}
	return renamed
}

func (b *book) summarize(failure *engine.Error) string {
	text, _, _ := strings.Cut(failure.Error(), "\n")
	if b.watching && changedNothing(failure) {
		text = strings.TrimSuffix(text, ".") + ". The last good code is still running."
	}
	return text
}
