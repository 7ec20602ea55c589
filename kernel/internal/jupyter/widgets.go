package jupyter

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// Widgets speak the ipywidgets comm protocol as anywidget models, so they need
// no port beyond Jupyter's own.
const (
	widgetViewMIME = "application/vnd.jupyter.widget-view+json"
	widgetTarget   = "jupyter.widget"
	controlTarget  = "jupyter.widget.control"
	commPrefix     = "gamebook-"
	// maxModels bounds what a page load fetches where cells have no ids, and
	// so are never known to be cleared.
	maxModels = 500
)

// widgets keeps a comm open for each widget that some cell displays. It is the engine.Tabs.
type widgets struct {
	server       *server
	notebookPath string
	page         *tabs.Page
	tab          *tabs.Tab // all of the notebook's

	mu     sync.Mutex
	module string
	models []*model          // oldest first
	live   map[string]*model // by widget id
}

type model struct {
	comm, widget, module string
	version, ended       string
	displays             map[place]bool
	receive              func(content []byte) // nil for a widget of the host's
}

// A place is one display of a cell.
type place struct{ cell, display string }

func newWidgets(s *server, notebookPath string) *widgets {
	w := &widgets{server: s, notebookPath: notebookPath, page: tabs.NewPage(nil), live: map[string]*model{}}
	w.tab = w.page.Join(tabs.Notebook, comms{w})
	return w
}

// anywidgetVersion names the anywidget that a front end should use. JupyterLab has one installed, and
// refuses a range without it. Others, such as VS Code, fetch what is named: the one that is tested.
func anywidgetVersion(isInstalled bool) string {
	if isInstalled {
		return "*"
	}
	return "~0.11.*"
}

func anywidgetState(module, version string, fields object) object {
	state := object{
		"_model_name": "AnyModel", "_model_module": "anywidget", "_model_module_version": version,
		"_view_name": "AnyView", "_view_module": "anywidget", "_view_module_version": version,
		"_esm": module,
	}
	maps.Copy(state, fields)
	return state
}

func (m *model) state() object {
	return anywidgetState(m.module, m.version, object{"comm": m.comm, "widget": m.widget, "ended": m.ended})
}

func (w *widgets) send(parent *wire.Message, comm string, data object) {
	w.server.publish(parent, "comm_msg", object{"comm_id": comm, "data": data})
}

func (w *widgets) Begin(module string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.module = module
}

func (w *widgets) Publish(pictures []picture.Picture) { w.page.Publish(pictures) }

func (w *widgets) End(reason string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.live {
		m.ended = reason
		w.send(nil, m.comm, object{"method": "update", "state": object{"ended": reason}, "buffer_paths": []any{}})
	}
	clear(w.live)
	w.showLive()
}

func (w *widgets) showLive() { w.page.SetWidgets(slices.Collect(maps.Keys(w.live))) }

// displayed notes that a cell shows a widget, and returns its comm. That is ""
// for an update to a display that has been cleared. isMoved says that the display showed another.
func (w *widgets) displayed(d engine.Display, cell string, receive func([]byte)) (comm string, isMoved bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := place{cell, d.ID}
	if d.Update {
		i := slices.IndexFunc(w.models, func(m *model) bool { return m.displays[at] })
		if i < 0 {
			return "", false
		}
		isMoved = w.models[i].widget != d.Widget
		delete(w.models[i].displays, at)
	}
	m := w.live[d.Widget]
	if m == nil {
		m = w.open(d.Widget, anywidgetVersion(w.notebookPath != "" && vscodeNotebook(cell) == ""), receive)
	}
	m.displays[at] = true
	return m.comm, isMoved
}

func (w *widgets) open(widget, version string, receive func([]byte)) *model {
	m := &model{comm: commPrefix + rand.Text(), widget: widget, module: w.module, version: version, displays: map[place]bool{}, receive: receive}
	w.models, w.live[widget] = append(w.models, m), m
	w.showLive()
	if len(w.models) > maxModels {
		w.close(w.models[0])
	}
	w.server.check("comm_open", w.server.sockets.Publish(nil, "comm_open", object{"version": "2.1.0"}, object{
		"comm_id": m.comm, "target_name": widgetTarget, "data": object{"state": m.state(), "buffer_paths": []any{}},
	}))
	return m
}

// cleared closes the widgets that no other cells than these show.
func (w *widgets) cleared(cells []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range slices.Clone(w.models) {
		maps.DeleteFunc(m.displays, func(at place, _ bool) bool { return at.cell != "" && slices.Contains(cells, at.cell) })
		if len(m.displays) == 0 {
			w.close(m)
		}
	}
}

func (w *widgets) close(m *model) {
	w.models = slices.DeleteFunc(w.models, func(other *model) bool { return other == m })
	if w.live[m.widget] == m {
		delete(w.live, m.widget)
		w.showLive()
	}
	w.server.publish(nil, "comm_close", object{"comm_id": m.comm, "data": object{}})
}

// list answers a comm_info_request.
func (w *widgets) list(target string) object {
	comms := object{}
	if target == "" || target == widgetTarget {
		for comm := range w.states() {
			comms[comm] = object{"target_name": widgetTarget}
		}
	}
	return comms
}

// states returns every model that a page may ask for, by comm.
func (w *widgets) states() map[string]object {
	states := savedStates(w.server.files, w.notebookPath)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.models {
		states[m.comm] = m.state()
	}
	return states
}

// handle takes a comm message from a tab.
func (w *widgets) handle(message *wire.Message) {
	var content struct {
		Comm   string `json:"comm_id"`
		Target string `json:"target_name"`
		Data   struct {
			Method  string          `json:"method"`
			Content json.RawMessage `json:"content"`
			After   *int64          `json:"after"`
		} `json:"data"`
	}
	if err := json.Unmarshal(message.Content, &content); err != nil {
		w.server.log.Warn("message dropped", "type", message.Header.Type, "reason", err)
		return
	}
	switch comm := content.Comm; {
	case message.Header.Type == "comm_open" && content.Target == backlogTarget:
		w.server.answerBacklog(message, comm, content.Data.After)
	case message.Header.Type == "comm_open" && content.Target == gonbTarget:
		w.server.receiveGonb(message, comm)
	case message.Header.Type == "comm_open" && content.Target != controlTarget:
		w.server.publish(message, "comm_close", object{"comm_id": comm, "data": object{}})
	case message.Header.Type != "comm_msg":
	case content.Data.Method == "custom":
		if m := w.heardFrom(comm, content.Data.Content); m != nil && m.receive != nil {
			m.receive(content.Data.Content)
		} else if m != nil {
			w.server.engine.Receive(m.widget, content.Data.Content)
		}
	case content.Data.Method == "request_state" && strings.HasPrefix(comm, commPrefix):
		if state := w.states()[comm]; state != nil {
			w.send(message, comm, object{"method": "update", "state": state, "buffer_paths": []any{}})
		}
	case content.Data.Method == "request_states":
		states := object{}
		for id, state := range w.states() {
			states[id] = object{"model_name": "AnyModel", "model_module": "anywidget", "model_module_version": state["_model_module_version"], "state": state}
		}
		w.send(message, comm, object{"method": "update_states", "states": states, "buffer_paths": []any{}})
	}
}

// heardFrom returns the live model of a comm, or nil. A view says hello when it
// has nothing to apply a difference to.
func (w *widgets) heardFrom(comm string, content []byte) *model {
	var said struct{ Type string }
	isHello := json.Unmarshal(content, &said) == nil && said.Type == "hello"
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.live {
		if m.comm == comm {
			if isHello {
				w.tab.Resend(m.widget)
			}
			return m
		}
	}
	return nil
}
