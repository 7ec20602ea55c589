package jupyter

import (
	"encoding/json"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// gonbTarget carries the values of gonbui/comms, and is also in gonb.js. Each from a page opens a comm
// of its own, and each to the pages has this as its id, so that neither side has any to restore after a reload.
const gonbTarget = "gamebook.gonb"

func (s *server) sendGonb(m engine.GonbMessage) {
	s.publish(nil, "comm_msg", object{"comm_id": gonbTarget, "data": m})
}

func (s *server) receiveGonb(request *wire.Message, comm string) {
	var content struct{ Data engine.GonbMessage }
	if err := json.Unmarshal(request.Content, &content); err != nil {
		s.log.Warn("message dropped", "type", request.Header.Type, "reason", err)
	} else {
		s.engine.ReceiveGonb(content.Data)
	}
	s.publish(request, "comm_close", object{"comm_id": comm, "data": object{}})
}
