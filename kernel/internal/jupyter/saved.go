package jupyter

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

//go:embed still.js
var stillModule string

// maxNotebookBytes is the largest saved notebook that is read for its pictures.
const maxNotebookBytes = 64 << 20

// savedStates makes a still model of each widget that an earlier kernel left in
// the saved notebook. JupyterLab would otherwise show "model not found" and not
// the still form beside it. Without a readable notebook there are none.
func savedStates(path string) map[string]object {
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
	for _, cell := range notebook.Cells {
		for _, output := range cell.Outputs {
			var view struct {
				Comm string `json:"model_id"`
			}
			if json.Unmarshal(output.Data[widgetViewMIME], &view) == nil && strings.HasPrefix(view.Comm, commPrefix) {
				states[view.Comm] = anywidgetState(stillModule, object{"image": imageURL(output.Data), "text": multiline(output.Data["text/plain"])})
			}
		}
	}
	return states
}

func imageURL(data map[string]json.RawMessage) string {
	if svg := multiline(data["image/svg+xml"]); svg != "" {
		return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(svg))
	}
	if png := multiline(data["image/png"]); png != "" {
		return "data:image/png;base64," + png
	}
	return ""
}

// multiline reads text that a notebook stores as a string or as lines.
func multiline(value json.RawMessage) string {
	lines := []string{""}
	if json.Unmarshal(value, &lines[0]) != nil && json.Unmarshal(value, &lines) != nil {
		return ""
	}
	return strings.Join(lines, "")
}
