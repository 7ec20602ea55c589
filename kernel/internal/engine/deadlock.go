package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

const maxWaitsShown = 5

// blocked tells of a cell whose goroutines all wait, unless the clock or a library can end one of those waits.
func (e *Engine) blocked(cell string, b *protocol.Blocked) {
	if slices.ContainsFunc(b.Places, func(place string) bool { _, isOpen := e.openWaits.Load(place); return isOpen }) || e.gonb.Load().isListening() {
		return
	}
	text := fmt.Sprintf("This cell waits at %s, and nothing is left that could wake it: a deadlock.", b.Places[0])
	if b.HasServices {
		text = fmt.Sprintf("This cell waits at %s. Unless an actor or a listener of another cell wakes it, that is a deadlock.", b.Places[0])
	}
	if others := b.Places[1:]; len(others) > 0 {
		text += " Other goroutines wait at " + strings.Join(others[:min(len(others), maxWaitsShown)], ", ") + "."
	}
	if e.console.isFirst("deadlock") {
		e.console.noticeTo(cell, text+" Interrupt the kernel to end it.")
	}
}
