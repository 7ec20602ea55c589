package nbfile

import "strings"

// FindInProse returns the line of the file where most of a code cell of an earlier
// reading now stands as prose, as after a slip in its fence, or 0. Lines that were
// in the prose already do not count.
func (n *Notebook) FindInProse(code *Cell, earlier *Notebook) int {
	was, is := earlier.proseLines(), n.proseLines()
	first, found, all := 0, 0, 0
	for line := range strings.Lines(code.Source) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		all++
		if places := is[line]; len(places) > len(was[line]) {
			found++
			if first == 0 {
				first = places[len(places)-1]
			}
		}
	}
	if 2*found < all {
		return 0
	}
	return first
}

// proseLines tells where in the file each line that is not code stands.
func (n *Notebook) proseLines() map[string][]int {
	places := map[string][]int{}
	for _, c := range n.Cells {
		if c.Kind == Code {
			continue
		}
		at := c.Line
		for line := range strings.Lines(c.Source) {
			line = strings.Trim(line, "> \t\n")
			places[line] = append(places[line], at)
			if n.IsMarkdown {
				at++
			}
		}
	}
	return places
}
