package markup

import "github.com/gamebook/gamebook/kernel/internal/nbfile"

// Preview returns a PNG for a pasted link, or nil if the game has no saved still.
func Preview(nb *nbfile.Notebook) []byte {
	for _, c := range nb.Cells {
		for _, bundle := range c.SavedDisplays() {
			if c.IsGame() && bundle["image/png"] != "" {
				return decodeImage(bundle["image/png"])
			}
		}
	}
	return nil
}
