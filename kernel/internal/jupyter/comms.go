package jupyter

import (
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/tabs"
)

// Jupyter acknowledges nothing, and its server drops messages beyond 1,000 a
// second. So sending rests for the longer of these.
const (
	restPerMessage = 4 * time.Millisecond
	restPerByte    = time.Second / (8 << 20)
)

// comms is the tabs.Transport to a notebook's own tabs. The browser's side is anywidget.js.
type comms struct{ *widgets }

// Send puts the news of all widgets on the comm of the oldest, which is the
// likeliest to have been loaded by every tab.
func (c comms) Send(message tabs.Message) error {
	c.mu.Lock()
	if i := slices.IndexFunc(c.models, func(m *model) bool { return m.ended == "" && slices.Contains(message.Widgets, m.widget) }); i >= 0 {
		content := object{"comm_id": c.models[i].comm, "data": object{"method": "custom"}}
		c.server.check("comm_msg", c.server.sockets.Publish(nil, "comm_msg", nil, content, message.Data))
	}
	c.mu.Unlock()
	time.Sleep(max(restPerMessage, time.Duration(len(message.Data))*restPerByte))
	return nil
}

// Close is never called, as the notebook's page lasts as long as the kernel.
func (comms) Close(string) {}
