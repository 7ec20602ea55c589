package jupyter

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gamebook/gamebook/internal/markdown"
)

//go:embed still.js
var stillSource string

// patchFile is the one module that still.js imports.
const patchFile = "widgets/internal/browser/patch.js"

// stillModule returns still.js with its import filled in, since anywidget takes one file.
func stillModule(files fs.FS) string {
	patch, _ := fs.ReadFile(files, patchFile) // Without the files no cell runs either.
	return strings.Replace(stillSource, `import { patchChildren } from "../../../`+patchFile+`";`, string(patch), 1)
}

// maxNotebookBytes is the largest saved notebook that is read for its pictures.
const maxNotebookBytes = 64 << 20

// savedStates makes a still model of each widget that an earlier kernel left in
// the saved notebook. JupyterLab would otherwise show "model not found" and not
// the still form beside it. Without a readable notebook there are none.
func savedStates(files fs.FS, path string) map[string]object {
	states := map[string]object{}
	if !filepath.IsAbs(path) { // It is then relative to the server's root, and the kernel runs beside it.
		path = filepath.Base(path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxNotebookBytes {
		return states
	}
	var notebook struct {
		Cells []struct {
			Outputs []struct{ Data map[string]json.RawMessage }
		}
	}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &notebook) != nil {
		return states
	}
	module := stillModule(files)
	for _, cell := range notebook.Cells {
		for _, output := range cell.Outputs {
			var view struct {
				Comm string `json:"model_id"`
			}
			if json.Unmarshal(output.Data[widgetViewMIME], &view) == nil && strings.HasPrefix(view.Comm, commPrefix) {
				states[view.Comm] = anywidgetState(module, anywidgetVersion(true), object{"html": markupOf(output.Data)})
			}
		}
	}
	return states
}

// markupOf returns the richest form of an output as HTML, which is not yet safe to show.
func markupOf(data map[string]json.RawMessage) string {
	form := func(mime string) string { return multiline(data[mime]) }
	switch {
	case form("text/html") != "":
		return form("text/html")
	case form("image/svg+xml") != "":
		return `<img alt="Scene" src="data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString([]byte(form("image/svg+xml"))) + `">`
	case form("image/png") != "":
		return `<img alt="Image" src="data:image/png;base64,` + html.EscapeString(form("image/png")) + `">`
	case form("text/markdown") != "":
		return markdown.ToHTML(form("text/markdown"))
	default:
		return `<pre style="margin:0;white-space:pre-wrap">` + html.EscapeString(form("text/plain")) + "</pre>"
	}
}

// multiline reads text that a notebook stores as a string or as lines.
func multiline(value json.RawMessage) string {
	lines := []string{""}
	if json.Unmarshal(value, &lines[0]) != nil && json.Unmarshal(value, &lines) != nil {
		return ""
	}
	return strings.Join(lines, "")
}
