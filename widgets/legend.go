package widgets

import (
	"strings"
	"unicode"
)

const (
	legendTop, legendLine = 9.0, 8.0
	legendDot             = 6.0 // the room for a line's colour
	// legendValue is the room for the longest value, so that nothing moves as values come.
	legendValue = 5.5 * chartFont
)

// A legendEntry is the place of a line's name above a chart.
type legendEntry struct {
	name string
	x, y float64
}

// layOutLegend fills as many lines as the names need, and cuts one that is longer than a line.
func layOutLegend(names []string) (entries []legendEntry) {
	x, y := plotLeft, legendTop
	for _, name := range names {
		name = shorten(name, chartWidth-plotLeft-legendDot-legendValue)
		width := legendDot + textWidth(name) + legendValue
		if x+width > chartWidth && len(entries) > 0 {
			x, y = plotLeft, y+legendLine
		}
		entries = append(entries, legendEntry{name, x, y})
		x += width
	}
	return entries
}

func shorten(text string, room float64) string {
	if textWidth(text) <= room {
		return text
	}
	room -= textWidth("…")
	for i, r := range text {
		room -= textWidth(string(r))
		if room < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// textWidth errs on the wide side, since the font is the browser's choice.
func textWidth(text string) float64 {
	ems := 0.0
	for _, r := range text {
		switch {
		case r > unicode.MaxLatin1:
			ems += 1.25
		case strings.ContainsRune("mwMW@%Ææ", r):
			ems++
		case strings.ContainsRune(" fijlrt.,:;'!()", r):
			ems += 0.42
		case unicode.IsLower(r) || unicode.IsDigit(r):
			ems += 0.64
		default:
			ems += 0.84
		}
	}
	return ems * chartFont
}
