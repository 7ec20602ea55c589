//go:build !linux || !cgo

package load

import (
	"errors"
	"plugin"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Open fails. It lets the module build where no host can run.
func Open(*protocol.Plugin) (*plugin.Plugin, error) {
	return nil, errors.New("plugins need Linux and cgo")
}

// Variables finds none.
func Variables() map[string]any { return nil }
