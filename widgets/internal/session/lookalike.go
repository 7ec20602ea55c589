package session

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Look-alikes follow style.js. A viewer may drop styles and inputs, as GitHub does,
// so they are made of elements that look much like controls without any.
const (
	boxStyle = "display:inline-block;margin:3px;padding:6px 16px;border:1px solid #8886;border-radius:6px;" +
		"background:#8881;box-shadow:none;color:inherit;font:inherit;"
	fieldStyle = "display:inline-block;margin:3px;line-height:32px;"
	fadedStyle = "opacity:0.5;"

	sliderWidth, timeSliderWidth = 180, 360
)

// controlState is what controls.js reads of a state.
type controlState struct {
	Label, Value, Text, Code string
	Min, Max                 string
	Disabled                 bool
}

// lookAlike draws a control as HTML that does nothing. state may be nil.
func lookAlike(control *tree.Widget, state tree.State) string {
	var s controlState
	_ = json.Unmarshal([]byte(stateJSON(state)), &s) // What it lacks stays empty.
	faded := ""
	if s.Disabled {
		faded = fadedStyle
	}
	label := html.EscapeString(s.Label)
	field := func(content string) string { return `<span style="` + fieldStyle + faded + `">` + content + "</span>" }
	switch kind, _, _ := strings.Cut(control.ID(), "-"); kind {
	case "button":
		return box(s.Label, "font-weight:600;"+faded)
	case "custom":
		return box(s.Label, fadedStyle)
	case "keyboard":
		return box("Keyboard", "font-weight:600")
	case "speaker":
		return box("Mute", "")
	case "gamepad":
		return field("Gamepad")
	case "inspector":
		return `<pre style="margin:0">` + html.EscapeString(state.Plain()) + "</pre>"
	case "lobby":
		return "<span>" + box("Your name", "width:9em;"+fadedStyle) + " " + box("Join", "font-weight:600") + "</span>"
	case "entrance":
		return "<span>" + box("New room", "font-weight:600") + " " + box("Room code", "width:7em;"+fadedStyle) + " " + box("Enter", "font-weight:600") + "</span>"
	case "checkbox":
		return field(map[string]string{"true": "☑ ", "false": "☐ "}[s.Value] + label)
	case "select":
		return "<span>" + field(label) + " " + box(s.Value+" ▾", faded) + "</span>"
	case "text":
		return "<span>" + field(label) + " " + box(cmp.Or(s.Value, strings.Repeat("\u00a0", 12)), "min-width:11em;"+faded) + "</span>"
	case "slider":
		return field(label + " " + sliderImage(s) + " " + html.EscapeString(cmp.Or(s.Text, s.Code, s.Value)))
	default:
		return ""
	}
}

func box(text, style string) string {
	return `<kbd style="` + boxStyle + style + `">` + html.EscapeString(text) + "</kbd>"
}

func sliderImage(s controlState) string {
	number := func(text string) float64 {
		n, _ := strconv.ParseFloat(text, 64) // A slider's state has only numbers.
		return n
	}
	width := sliderWidth
	if s.Text != "" {
		width = timeSliderWidth
	}
	share := (number(s.Value) - number(s.Min)) / (number(s.Max) - number(s.Min))
	x := 8 + float64(width-16)*max(0, min(share, 1)) // A knob's variable may be past its bounds.
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d 16">`+
		`<rect y="5" width="%[1]d" height="6" rx="3" fill="#8886"/><circle cx="%.0f" cy="8" r="8" fill="#1976d2"/></svg>`, width, x)
	return fmt.Sprintf(`<img alt="Slider" width="%d" style="margin:0;max-width:100%%;vertical-align:middle" src="%s">`, width, svgURL(svg))
}
