package jupyter

import (
	"html"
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
	count   int

	result     any       // its text, or nil
	hasShown   bool      // anything but progress
	progressAt time.Time // zero unless progress is showing
}

func (o *output) Print(isStderr bool, text string) {
	name := "stdout"
	if isStderr {
		name = "stderr"
	}
	o.hasShown = true
	o.server.publish(o.request, "stream", object{"name": name, "text": text})
}

func (o *output) Display(d engine.Display) {
	data := object{}
	for format, text := range d.Bundle {
		data[format] = text
	}
	if d.Widget != "" {
		comm := o.server.widgets.displayed(d.Widget, o.cellID, d.Update)
		if comm == "" {
			return
		}
		data[widgetViewMIME] = object{"version_major": 2, "version_minor": 1, "model_id": comm}
	}
	o.hasShown = true
	switch {
	case d.Result && d.Widget == "": // Only display_data can be updated, and a widget's still form is.
		o.result = data["text/plain"]
		o.server.publish(o.request, "execute_result", object{"execution_count": o.count, "data": data, "metadata": object{}})
	default:
		o.identified(d.ID, d.Update, data)
	}
}

func (o *output) identified(id string, update bool, data object) {
	kind := "display_data"
	if update {
		kind = "update_display_data"
	}
	o.server.publish(o.request, kind, object{"data": data, "metadata": object{}, "transient": object{"display_id": o.request.Header.ID + "-" + id}})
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
	o.server.publish(o.request, "display_data", object{"data": quiet(text), "metadata": object{}})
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
		o.server.publish(o.request, "clear_output", object{"wait": false})
		o.progressAt = time.Time{}
	}
}

// silence is the engine.Output of a silent request.
type silence struct{}

func (silence) Print(bool, string)     {}
func (silence) Display(engine.Display) {}
func (silence) Notice(string)          {}
func (silence) Progress(string)        {}
