package nbfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

// latestMinor is the newest format that is known here, and the first with ids.
const latestMinor = 5

// Output is a Stream, a Display or a Failure.
type Output interface {
	saved(count int) map[string]any
}

// Stream is printed text.
type Stream struct {
	IsStderr bool
	Text     string
}

// Display is a value or picture.
type Display struct {
	// Bundle maps MIME types to text, which is base64 for binary formats.
	Bundle map[string]string
	// Metadata may be nil.
	Metadata map[string]any
	// Result marks the value of a last expression.
	Result bool
}

// Failure is the error that ended a cell.
type Failure struct {
	Name, Message string
	Traceback     []string
}

func (s Stream) saved(int) map[string]any {
	name := "stdout"
	if s.IsStderr {
		name = "stderr"
	}
	return map[string]any{"output_type": "stream", "name": name, "text": splitLines(s.Text)}
}

func (d Display) saved(count int) map[string]any {
	data := map[string]any{}
	for format, text := range d.Bundle {
		switch {
		case strings.HasSuffix(format, "json") && json.Valid([]byte(text)):
			data[format] = json.RawMessage(text)
		case strings.HasPrefix(format, "text/") || format == "image/svg+xml":
			data[format] = splitLines(text)
		default:
			data[format] = text
		}
	}
	output := map[string]any{"output_type": "display_data", "data": data, "metadata": fields{}}
	if len(d.Metadata) > 0 {
		output["metadata"] = d.Metadata
	}
	if d.Result {
		output["output_type"], output["execution_count"] = "execute_result", count
	}
	return output
}

func (f Failure) saved(int) map[string]any {
	return map[string]any{"output_type": "error", "ename": f.Name, "evalue": f.Message, "traceback": append([]string{}, f.Traceback...)}
}

type result struct {
	count   int
	outputs []Output
}

// SetOutputs replaces what a code cell shows. A count of 0 says that it has not run.
func (c *Cell) SetOutputs(count int, outputs []Output) { c.result = &result{count, outputs} }

// Encode returns the notebook as a Jupyter file, laid out as Jupyter does it.
// It keeps its version of the format, unless it has ids that the version forbids.
func (n *Notebook) Encode() []byte {
	minor := n.minor
	if slices.ContainsFunc(n.Cells, func(c *Cell) bool { return c.fields["id"] != nil }) {
		minor = max(minor, latestMinor)
	}
	cells := make([]fields, len(n.Cells))
	for i, c := range n.Cells {
		cells[i] = c.saved(minor >= latestMinor)
	}
	all := withMetadata(n.fields)
	all["cells"], all["nbformat"], all["nbformat_minor"] = encode(cells), encode(4), encode(minor)
	var out bytes.Buffer
	if err := json.Indent(&out, encode(all), "", " "); err != nil {
		panic(err) // encode writes JSON.
	}
	return append(out.Bytes(), '\n')
}

func (c *Cell) saved(withID bool) fields {
	saved := withMetadata(c.fields)
	if withID {
		saved["id"] = encode(c.ID)
	}
	if c.Kind != Code {
		// Tools that change a cell's kind leave these behind, and the format forbids them.
		for key, nothing := range map[string]string{"outputs": "[]", "execution_count": "null"} {
			if string(saved[key]) == nothing {
				delete(saved, key)
			}
		}
		return saved
	}
	if c.result != nil || saved["execution_count"] == nil {
		saved["execution_count"] = encode(nil)
	}
	if isAbsent(saved["outputs"]) {
		saved["outputs"] = []byte("[]")
	}
	if c.result != nil {
		outputs := make([]map[string]any, len(c.result.outputs))
		for i, output := range c.result.outputs {
			outputs[i] = output.saved(c.result.count)
		}
		saved["outputs"] = encode(outputs)
		if c.result.count > 0 {
			saved["execution_count"] = encode(c.result.count)
		}
	}
	return saved
}

func withMetadata(object fields) fields {
	object = maps.Clone(object)
	if isAbsent(object["metadata"]) {
		object["metadata"] = []byte("{}")
	}
	return object
}

func splitLines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }

func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // The values are strings, numbers and checked JSON.
	}
	return bytes.TrimSpace(out.Bytes())
}

// Save writes the notebook to path as a Jupyter file, whole or not at all. A
// file that is there keeps its permissions, and a link stays a link.
func (n *Notebook) Save(path string) error {
	target, mode, err := destination(path)
	if err == nil {
		err = atomicfile.Write(target, n.Encode(), mode)
	}
	return saveError(path, err)
}

// CheckSave finds most reasons for which Save would fail, before work is spent.
func CheckSave(path string) error {
	target, _, err := destination(path)
	if err != nil {
		return saveError(path, err)
	}
	probe, err := os.CreateTemp(filepath.Dir(target), ".partial-")
	if err != nil {
		return saveError(path, err)
	}
	return saveError(path, errors.Join(probe.Close(), os.Remove(probe.Name())))
}

func destination(path string) (target string, mode fs.FileMode, err error) {
	if !strings.EqualFold(filepath.Ext(path), ".ipynb") {
		return "", 0, errors.New("a notebook with outputs is a Jupyter file, so the name must end in .ipynb")
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return path, 0o644, nil
	case err != nil:
		return "", 0, err
	case !info.Mode().IsRegular():
		return "", 0, errors.New("it is not a plain file")
	case info.Mode()&0o200 == 0:
		return "", 0, errors.New("it is read-only")
	default:
		target, err = filepath.EvalSymlinks(path)
		return target, info.Mode().Perm(), err
	}
}

func saveError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // Its path is that of a temporary file.
	}
	return fmt.Errorf("cannot save %s: %w", path, err)
}
