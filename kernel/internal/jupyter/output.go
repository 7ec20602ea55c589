package jupyter

import (
	"encoding/json"
	"html"
	"maps"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// progressPace is the least time between two lines of progress.
const progressPace = 100 * time.Millisecond

// output is the engine.Output of one execute request.
type output struct {
	server  *server
	request *wire.Message
	cellID  string
	deleted []string // cells that the request said are gone
	count   int

	result     any       // its text, or nil
	hasShown   bool      // anything but progress
	progressAt time.Time // zero unless progress is showing

	// These belong to the goroutine that runs cells.
	mark      engine.Mark
	wasMarked bool
}

func (o *output) publish(kind string, content object) {
	o.server.publishTo(o.cellID, o.request, kind, content)
}

func (o *output) Print(isStderr bool, text string) {
	name := "stdout"
	if isStderr {
		name = "stderr"
	}
	o.hasShown = true
	o.publish("stream", object{"name": name, "text": text})
}

func (o *output) Display(d engine.Display) {
	o.hasShown = true
	switch data := dataOf(d); {
	case d.Renew != nil:
		l := newLink(o, d)
		d.Widget = l.widget
		o.showWidget(d, l.receive)
	case d.Widget != "": // Not as a result, since only display_data can be updated.
		o.showWidget(d, nil)
	case d.Result:
		o.result = data["text/plain"]
		o.publish("execute_result", object{"execution_count": o.count, "data": data, "metadata": metadataOf(d)})
	default:
		o.identifiedWith(d.ID, d.Update, data, metadataOf(d))
	}
}

func dataOf(d engine.Display) object {
	data := object{}
	for format, text := range d.Bundle {
		data[format] = text
		if strings.HasSuffix(format, "json") && json.Valid([]byte(text)) {
			data[format] = json.RawMessage(text)
		}
	}
	return data
}

func metadataOf(d engine.Display) object {
	metadata := object{}
	maps.Copy(metadata, d.Metadata)
	return metadata
}

// showWidget takes receive for a widget that is the kernel's own, and nil for one of the host's.
func (o *output) showWidget(d engine.Display, receive func(content []byte)) {
	comm, isMoved := o.server.widgets.displayed(d, o.cellID, receive)
	if comm == "" {
		return
	}
	if isMoved {
		// JupyterLab would keep the old view behind the new, and hide both when the old one closes.
		o.identified(d.ID, true, object{"text/plain": ""})
	}
	data := dataOf(d)
	data[widgetViewMIME] = object{"version_major": 2, "version_minor": 1, "model_id": comm}
	o.identified(d.ID, d.Update, data)
	if isMoved {
		o.server.widgets.cleared(nil)
	}
}

func (o *output) identified(id string, update bool, data object) {
	o.identifiedWith(id, update, data, object{})
}

func (o *output) identifiedWith(id string, update bool, data, metadata object) {
	metadata["gamebook"] = object{"display": id} // which outlasts a reload
	kind := "display_data"
	if update {
		kind = "update_display_data"
	}
	o.publish(kind, object{
		"data": data, "transient": object{"display_id": o.request.Header.ID + "-" + id},
		"metadata": metadata,
	})
}

func quiet(text string) object {
	return object{
		"text/plain": text,
		"text/html": `<div style="white-space: pre-wrap; font-size: 90%; color: var(--jp-content-font-color2, gray)">` +
			html.EscapeString(text) + "</div>",
	}
}

func (o *output) Notice(text string) {
	o.hasShown = true
	o.publish("display_data", object{"data": quiet(text), "metadata": object{}})
}

func (o *output) Progress(text string) {
	switch isShowing := !o.progressAt.IsZero(); {
	case text != "" && time.Since(o.progressAt) >= progressPace:
		o.identified("progress", isShowing, quiet(text))
		o.progressAt = time.Now()
	case text != "" || !isShowing:
	case o.hasShown:
		o.identified("progress", true, object{"text/plain": ""})
	default: // So that it leaves nothing in the saved notebook.
		o.publish("clear_output", object{"wait": false})
		o.progressAt = time.Time{}
	}
}

// silence is the engine.Output of a silent request.
type silence struct{}

func (silence) Print(bool, string)     {}
func (silence) Display(engine.Display) {}
func (silence) Notice(string)          {}
func (silence) Progress(string)        {}
