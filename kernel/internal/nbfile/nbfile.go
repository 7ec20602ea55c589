// Package nbfile reads notebooks from Jupyter and Markdown files, and saves
// them as Jupyter files.
package nbfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits past which a file is refused.
const (
	MaxBytes         = 256 << 20
	MaxMarkdownBytes = 4 << 20
	MaxCells         = 10_000
)

// Kind is what a cell holds.
type Kind string

// The kinds of cell. One that a later format adds counts as Raw.
const (
	Code     Kind = "code"
	Markdown Kind = "markdown"
	Raw      Kind = "raw"
)

// fields are the members of a JSON object, each as the file spells it.
type fields = map[string]json.RawMessage

// Notebook is the content of a file.
type Notebook struct {
	// Name is the file's, as the user gave it.
	Name  string
	Cells []*Cell

	// IsMarkdown says that a code cell's text is in the lines of the file that follow its Line.
	IsMarkdown bool

	fields fields
	minor  int // of the format, 4.minor
}

// Cell is one cell of a notebook. Changes to ID, Kind and Source are not saved.
type Cell struct {
	// ID is never empty, and no other cell has it. Where the file gives none it
	// is made from the cell's text; see Notebook.KeepIDs.
	ID   string
	Kind Kind
	// Source has no byte order mark, and its lines end in \n alone.
	Source string
	// Line is where the cell starts in the file, or where its options end.
	Line int
	// Tags are those of the cell's metadata or options, and the words after a fence's language.
	Tags []string

	fields  fields
	idIsOwn bool   // it came from the file
	fileID  string // what Place shows of such an id, which KeepIDs may replace
	result  *result
}

// Runs reports whether c is code, not blank, and not tagged to be skipped.
func (c *Cell) Runs() bool {
	return c.Kind == Code && strings.TrimSpace(c.Source) != "" && !c.IsSkipped()
}

// IsSkipped reports whether c is tagged not to be run.
func (c *Cell) IsSkipped() bool { return slices.Contains(c.Tags, "skip-execution") }

// MayFail reports whether c is tagged as showing an error on purpose.
func (c *Cell) MayFail() bool { return slices.Contains(c.Tags, "raises-exception") }

// IsGame reports whether c runs, and is tagged as showing the notebook's game.
func (c *Cell) IsGame() bool { return c.Runs() && slices.Contains(c.Tags, "game") }

// Runnable returns the cells that run, in order.
func (n *Notebook) Runnable() []*Cell {
	return slices.DeleteFunc(slices.Clone(n.Cells), func(c *Cell) bool { return !c.Runs() })
}

// Place tells the user where a cell is, as in "pong.ipynb:41, id serve".
func (n *Notebook) Place(c *Cell) string {
	if c.idIsOwn {
		return fmt.Sprintf("%s:%d, id %s", n.Name, c.Line, c.fileID)
	}
	return fmt.Sprintf("%s:%d", n.Name, c.Line)
}

// Error is why a file is no Go notebook.
type Error struct {
	File string
	// Line is 0 if the fault is the whole file's.
	Line int
	Msg  string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Msg
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Msg)
}

func (n *Notebook) errorf(line int, format string, args ...any) error {
	return &Error{n.Name, line, fmt.Sprintf(format, args...)}
}

// Read reads the notebook at path.
func Read(path string) (*Notebook, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// ReadFile returns what Parse needs of the file at path.
func ReadFile(path string) ([]byte, error) {
	data, err := readAtMost(path, MaxBytes+1)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	return data, err
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return data, err
}

// Parse reads the content of a file. The ending of name tells the format, or
// failing that, the content does. Its error is an *Error.
func Parse(name string, data []byte) (*Notebook, error) {
	n := &Notebook{Name: name}
	if len(data) > MaxBytes {
		return nil, n.errorf(0, "the file is larger than %d MiB, which is the limit", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, n.errorf(0, "the file is not text: %v", err)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if err := n.checkText(text); err != nil {
		return nil, err
	}
	ending := strings.ToLower(filepath.Ext(name))
	if ending == ".ipynb" || ending != ".md" && ending != ".markdown" && bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		err = n.readJupyter(text)
	} else {
		n.IsMarkdown = true
		err = n.readMarkdown(text)
	}
	if err != nil {
		return nil, err
	}
	n.assignIDs()
	return n, nil
}

func (n *Notebook) checkText(text []byte) error {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return n.errorf(0, "the file is empty")
	case bytes.HasPrefix(text, []byte("version https://git-lfs.github.com/")):
		return n.errorf(0, "this is a Git LFS pointer, not the notebook: run git lfs pull")
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return n.errorf(number, "this line is not UTF-8 text: save the file as UTF-8")
		}
	}
	return nil
}

func (n *Notebook) add(c *Cell) error {
	if len(n.Cells) == MaxCells {
		return n.errorf(c.Line, "the notebook has more than %d cells, which is the limit", MaxCells)
	}
	n.Cells = append(n.Cells, c)
	return nil
}

// A lineCounter turns offsets, which must not decrease, into line numbers.
type lineCounter struct {
	text          []byte
	offset, ended int
}

func (l *lineCounter) at(offset int) int {
	l.ended += bytes.Count(l.text[l.offset:offset], []byte("\n"))
	l.offset = offset
	return l.ended + 1
}

func lineAt(text []byte, offset int) int { return (&lineCounter{text: text}).at(offset) }
