//go:build !linux || !cgo

package load

import (
	"errors"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Open fails. It lets the module build where no host can run.
func Open(*protocol.Plugin) (func() cellrt.Plugin, error) {
	return nil, errors.New("plugins need Linux and cgo")
}

// Variables finds none.
func Variables() map[string]any { return nil }
