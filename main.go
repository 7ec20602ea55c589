// Gamebook is a Jupyter kernel for Go in which a game is built cell by cell, changed while it
// runs, and played by several people at once. Run `gamebook help` for its commands.
package main

import (
	"embed"
	"os"

	"github.com/gamebook/gamebook/kernel"
)

// files are what cells import and the bundled notebooks, so that the program needs no checkout.
//
//go:embed LICENSE go.mod go.sum internal scene widgets kernel/internal/host notebooks
var files embed.FS

func main() {
	os.Exit(kernel.Main(os.Args[1:], files))
}
