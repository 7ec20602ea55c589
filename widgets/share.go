package widgets

import (
	"errors"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Share displays a link and its QR code below the calling cell. The link opens a
// page with these values and nothing else, shown as by [Show]. Widgets there are
// the same as in the notebook, so guests play in the same game. They can use the
// controls that they see, and cannot run code.
//
// A cell that is run again keeps its link and its guests. The link ends when the
// cell is deleted or no longer shares, or its New link button is pressed. It works
// only on this machine unless the environment variable GAMEBOOK_SHARE_ADDR names
// another address to listen on, such as 0.0.0.0:8900. Behind a proxy,
// GAMEBOOK_SHARE_URL gives the link's start.
//
// Where no tab can come, Share gives a notice instead. It panics if there are no
// values.
func Share(values ...any) {
	if len(values) == 0 {
		panic(errors.New("widgets: Share needs something to show, as in Share(keys, game)"))
	}
	shared := make([]tree.Picture, len(values))
	for i, v := range values {
		shared[i] = tree.Capture(v)
	}
	tree.Share(shared)
}
