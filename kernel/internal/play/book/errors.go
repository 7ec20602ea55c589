package book

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// A fault is an error, and the cell under which it is shown, if any.
type fault struct {
	*engine.Error
	cell string
	// owner is the cell that started the code which panicked.
	owner string
}

func isCrash(failure *engine.Error) bool { return failure.Name == "Fatal" }

var (
	cellPlace = regexp.MustCompile(`cell\[(\d+)\](?::(\d+))?`)
	folders   = regexp.MustCompile(`(^|[\s("'=])/(?:[^\s/:"']+/)+`)
)

// cellOf returns the cell of the first place in text, or "".
func (v *view) cellOf(text string) string {
	match := cellPlace.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	count, _ := strconv.Atoi(match[1]) // Too many digits give no count.
	if count < 1 || count > len(v.counted) {
		return ""
	}
	return v.counted[count-1]
}

// inFile gives the places in text as the user's editor knows them, since a page
// shows no counts: by the line of a Markdown file, or else by the cell's number.
func (v *view) inFile(text string) string {
	return cellPlace.ReplaceAllStringFunc(text, func(place string) string {
		line, _ := strconv.Atoi(cellPlace.FindStringSubmatch(place)[2]) // It is 0 for a whole cell.
		return v.place(v.cellOf(place), line)
	})
}

func (v *view) place(id string, line int) string {
	i := slices.IndexFunc(v.notebook.Cells, func(c *nbfile.Cell) bool { return c.ID == id })
	switch {
	case i < 0:
		return "a removed cell"
	case v.notebook.IsMarkdown:
		return fmt.Sprintf("%s:%d", filepath.Base(v.notebook.Name), v.notebook.Cells[i].Line+line)
	case line == 0:
		return fmt.Sprint("cell ", i+1)
	}
	return fmt.Sprintf("cell %d:%d", i+1, line)
}

// report is an error as guests read it. They get no folder of this machine.
func (v *view) report(failure *engine.Error) string {
	lines := failure.Lines()
	for i, line := range lines {
		if isCode := strings.HasPrefix(line, "    "); !isCode {
			lines[i] = v.inFile(folders.ReplaceAllString(line, "$1"))
		}
	}
	return strings.Join(lines, "\n")
}

// headline is the first line of a report, with the place if that has none.
func (v *view) headline(f *fault) string {
	text, _, _ := strings.Cut(v.report(f.Error), "\n")
	text = strings.TrimSuffix(text, ".")
	if place := cellPlace.FindString(strings.Join(f.Details, "\n")); place != "" && !cellPlace.MatchString(f.Message) {
		text += " (" + v.inFile(place) + ")"
	}
	return text + "."
}

// describeFileError keeps the file's path from guests.
func describeFileError(err error) string {
	if bad, ok := errors.AsType[*nbfile.Error](err); ok {
		text := (&nbfile.Error{File: filepath.Base(bad.File), Line: bad.Line, Msg: bad.Msg}).Error()
		if strings.HasSuffix(text, "?") {
			return text
		}
		return text + "."
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "The notebook's file is gone."
	}
	return "The notebook's file cannot be read."
}
