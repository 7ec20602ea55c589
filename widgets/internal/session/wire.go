package session

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// The browser's side of these messages is described in transport.js.

const (
	maxMessageBytes = 1024
	maxFieldBytes   = 64
	maxCoordinate   = 1e9
	maxButton       = 5

	// A tab that holds anything says so every four seconds, but a browser may
	// run a hidden tab's timers only once a minute.
	visibleLease = 15 * time.Second
	hiddenLease  = 150 * time.Second
)

// The first and the last message of a frame's view.
const (
	hello tree.Action = "hello"
	bye   tree.Action = "bye"
)

// fromTab is a message from a view.
type fromTab struct {
	Type    tree.Action `json:"type"`
	To      string      `json:"to"` // a widget within the displayed frame
	Origin  string      `json:"origin"`
	From    string      `json:"from"` // a guest's address, which the server adds
	Hidden  bool        `json:"hidden"`
	Key     string      `json:"key"`
	Code    string      `json:"code"`
	Name    string      `json:"name"`
	Joined  bool        `json:"joined"`
	Value   string      `json:"value"`
	Edit    string      `json:"edit"`
	Pointer int         `json:"pointer"`
	Button  int         `json:"button"`
	Device  string      `json:"device"`
	X       float64     `json:"x"`
	Y       float64     `json:"y"`
	WorldX  float64     `json:"worldX"`
	WorldY  float64     `json:"worldY"`
}

// decode checks a message. Unless origin is empty, it overrules the message's.
func decode(message []byte, origin string) (m fromTab, ok bool) {
	if len(message) > maxMessageBytes || json.Unmarshal(message, &m) != nil {
		return fromTab{}, false
	}
	m.Origin = cmp.Or(origin, m.Origin)
	if m.Origin == "" || max(len(m.Origin), len(m.Key), len(m.Code), len(m.Name), len(m.Edit)) > maxFieldBytes {
		return fromTab{}, false
	}
	switch m.Type {
	case hello, bye, tree.On, tree.Off, tree.Cancel, tree.Blur, tree.Change, tree.Submit:
		return m, true
	case tree.Click:
		return m, !strings.ContainsFunc(m.Name, unicode.IsControl)
	case tree.Down, tree.Up:
		isNotText := func(r rune) bool { return !unicode.IsGraphic(r) }
		return m, m.Key+m.Code != "" && !strings.ContainsFunc(m.Key+m.Code, isNotText)
	case tree.Press, tree.Move, tree.Release:
		isDevice := m.Device == "mouse" || m.Device == "pen" || m.Device == "touch"
		isLabel := !strings.ContainsFunc(m.Name, unicode.IsControl)
		return m, isDevice && isLabel && max(math.Abs(m.X), math.Abs(m.Y), math.Abs(m.WorldX), math.Abs(m.WorldY)) <= maxCoordinate && 0 <= m.Button && m.Button <= maxButton
	case tree.Tilt:
		return m, max(math.Abs(m.X), math.Abs(m.Y)) <= 1
	case tree.Swipe:
		return m, m.X*m.Y == 0 && math.Abs(m.X+m.Y) == 1
	default:
		return fromTab{}, false
	}
}

// letsGo reports whether m can only end what its own tab began.
func (m fromTab) letsGo() bool {
	return m.Type == tree.Off || m.Type == tree.Up || m.Type == tree.Release || m.Type == tree.Cancel
}

func (m fromTab) input() tree.Input {
	in := tree.Input{
		Action: m.Type, Origin: m.Origin, From: m.From, Lease: visibleLease, Key: m.Key, Code: m.Code, Name: m.Name, Joined: m.Joined,
		Value: m.Value, Edit: m.Edit, Pointer: m.Pointer, Button: m.Button, Device: m.Device, X: m.X, Y: m.Y,
		World: scene.Vec{X: m.WorldX, Y: m.WorldY},
	}
	if m.Hidden {
		in.Lease = hiddenLease
	}
	return in
}
