package room

import (
	"fmt"
	"strings"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A hall has three kinds of control, whose views are in rooms.js:
//
//	door      unseen and always there; says On, with the code that the tab remembers, and Off
//	entrance  says Click for a new room, and Submit with a code
//	exit      shows a room's code, and says Cancel

// sign is the state of an entrance or an exit.
type sign struct {
	Code    string   `json:"code,omitempty"`
	Problem string   `json:"problem,omitempty"`
	Retries bool     `json:"retries,omitempty"` // the hall is still trying
	IsSolo  bool     `json:"solo,omitempty"`
	Rooms   []listed `json:"rooms,omitempty"` // for the author
	More    int      `json:"more,omitempty"`
}

type listed struct {
	Code string `json:"code"`
	Tabs int    `json:"tabs"`
}

func (s *sign) Plain() string {
	if s.Code != "" {
		return "[Room " + s.Code + "] [Leave room]"
	}
	var lines []string
	if !s.IsSolo {
		lines = append(lines, "[New room] [Room code] [Enter]")
	}
	if s.Problem != "" {
		lines = append(lines, s.Problem)
	}
	for _, r := range s.Rooms {
		lines = append(lines, fmt.Sprintf("%s: %d here [Watch]", r.Code, r.Tabs))
	}
	return strings.Join(lines, "\n")
}

// control returns a picture of a new control of the hall.
func (h *Hall) control(kind string, state *sign) tree.Picture {
	control := tree.NewControl(kind, h.name, h)
	control.Set(tree.Picture{State: state})
	return tree.Picture{Format: tree.Nested, Widget: control}
}

// notice returns the frame of those who are told of a problem. It needs the lock.
func (h *Hall) notice(problem string) *tree.Widget {
	if h.notices[problem] == nil {
		h.notices[problem] = tree.NewFrame()
		h.notices[problem].Set(h.control("entrance", &sign{Problem: problem, Retries: problem == notNow, IsSolo: h.isSolo}))
	}
	return h.notices[problem]
}

// What a tab is told in place of a room. Causes, which may name files, go to the author alone.
const (
	noSuchRoom     = "There is no room with that code."
	tooManyGuesses = "Too many wrong codes. Try again in a minute."
	tooManyNew     = "Too many new rooms from your address. Try again in a minute."
	tooManyRooms   = "This game has as many rooms as it can take. Try again later."
	brokenRoom     = "This room cannot be opened. The game's author has been told why."
	notNow         = "Waiting for the room…"
)
