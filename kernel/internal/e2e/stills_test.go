package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

const (
	widgetViewMIME   = "application/vnd.jupyter.widget-view+json"
	maxNotebookBytes = 200 << 10
)

// checkStills compares what a bundled notebook has saved with a run of it.
//
// A game's still differs from run to run, by its dice and its clock. So it is named
// after the code that made it, and is out of date when that or its form has changed.
func checkStills(t *testing.T, path string, ran notebookFile) {
	t.Helper()
	notebook, err := nbfile.Read(path)
	must(t, err)
	kept := readNotebook(t, path)
	code := sha256.New()
	var outdated []string
	for i, cell := range notebook.Cells {
		if cell.Kind != nbfile.Code {
			continue
		}
		fmt.Fprintf(code, "%q", cell.Source)
		stills := ran.stills(i)
		var outputs []nbfile.Output
		for n, still := range stills {
			if still[widgetViewMIME] != "" {
				still[widgetViewMIME] = fmt.Sprintf(`{"model_id":"gamebook-saved-%.6x-%d","version_major":2,"version_minor":1}`, code.Sum(nil), n)
			}
			outputs = append(outputs, nbfile.Display{Bundle: still})
		}
		cell.SetOutputs(0, outputs) // With no count, since the reader has not run it.
		if kept.Cells[i].Count != 0 || !slices.EqualFunc(kept.stills(i), stills, isSameStill) {
			outdated = append(outdated, cell.ID)
		}
	}
	switch {
	case len(notebook.Encode()) > maxNotebookBytes:
		t.Errorf("with its stills, %s is past %d KiB", path, maxNotebookBytes>>10)
	case outdated == nil:
	case *updatePictures:
		must(t, os.WriteFile(path, notebook.Encode(), 0o600))
	default:
		t.Errorf("%s has old stills in the cells %q. Run: go test ./kernel/internal/e2e -run BundledNotebooks -update-pictures", path, outdated)
	}
}

// stills returns a cell's pictures and values. Printed text and notices have timings and links.
func (n notebookFile) stills(cell int) (stills []map[string]string) {
	for _, output := range n.Cells[cell].Outputs {
		isValue := output.Kind == "execute_result" || n.Cells[cell].Count == 0 // as checkStills saves them
		if !isValue && len(output.Data) < 2 {
			continue
		}
		bundle := map[string]string{}
		for format, value := range output.Data {
			bundle[format] = textOf(value)
		}
		stills = append(stills, bundle)
	}
	return stills
}

// textOf returns text that is saved as a string or as lines, and other JSON without its spaces.
func textOf(value json.RawMessage) string {
	lines := []string{""}
	if json.Unmarshal(value, &lines[0]) == nil || json.Unmarshal(value, &lines) == nil {
		return strings.Join(lines, "")
	}
	return strings.Join(strings.Fields(string(value)), "")
}

// moving matches what a running game changes: the content of its pictures, and numbers.
var moving = regexp.MustCompile(`(?s)base64,[^"]*|viewBox=.*|-?[\d.]+`)

func isSameStill(kept, ran map[string]string) bool {
	isLive := ran[widgetViewMIME] != ""
	for format, text := range ran {
		switch {
		case kept[format] == text:
		case !isLive || format == widgetViewMIME:
			return false
		case format != "image/png" && moving.ReplaceAllString(kept[format], "") != moving.ReplaceAllString(text, ""):
			return false
		}
	}
	return len(kept) == len(ran)
}
