package nbfile

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// plainWord is what the format allows as an id.
var plainWord = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (n *Notebook) assignIDs() {
	taken := map[string]bool{}
	for _, c := range n.Cells {
		c.idIsOwn = plainWord.MatchString(c.ID) && !taken[c.ID]
		if c.idIsOwn {
			c.fileID, taken[c.ID] = c.ID, true
		}
	}
	inventIDs(n.withoutOwnID(), taken)
}

func (n *Notebook) withoutOwnID() []*Cell {
	return slices.DeleteFunc(slices.Clone(n.Cells), func(c *Cell) bool { return c.idIsOwn })
}

// HasIDs reports whether the file gives each cell an id.
func (n *Notebook) HasIDs() bool { return len(n.withoutOwnID()) == 0 }

func inventIDs(cells []*Cell, taken map[string]bool) {
	repeats := map[string]int{}
	for _, c := range cells {
		base := fmt.Sprintf("%.4x", sha256.Sum256([]byte(c.content())))
		for c.ID = base; taken[c.ID]; c.ID = fmt.Sprint(base, "-", repeats[base]) {
			repeats[base]++
		}
		taken[c.ID] = true
	}
}

func (c *Cell) content() string { return string(c.Kind) + "\n" + c.Source }

// KeepIDs gives the cells the ids that they had in an earlier reading of the file.
// A cell is the same if the file gives it the same id. Failing that, it keeps its
// id when it is moved, cut and pasted, or edited between the same neighbours. A new
// cell gets an id that earlier does not have.
func (n *Notebook) KeepIDs(earlier *Notebook) {
	m := matching{was: map[*Cell]*Cell{}, kept: map[*Cell]bool{}}
	taken, byFileID := map[string]bool{}, map[string]*Cell{}
	for _, old := range earlier.Cells {
		taken[old.ID], byFileID[old.fileID] = true, old
	}
	for _, c := range n.Cells {
		if old := byFileID[c.fileID]; c.idIsOwn && old != nil {
			m.pair(old, c)
		}
	}
	isPaired := func(c *Cell) bool { return m.kept[c] || m.was[c] != nil }
	m.unchanged(slices.DeleteFunc(slices.Clone(earlier.Cells), isPaired), slices.DeleteFunc(slices.Clone(n.Cells), isPaired))
	for _, kind := range []Kind{Code, Markdown, Raw} {
		other := func(c *Cell) bool { return c.Kind != kind || c.idIsOwn && !isPaired(c) }
		m.edited(slices.DeleteFunc(slices.Clone(earlier.Cells), other), slices.DeleteFunc(slices.Clone(n.Cells), other))
	}
	for c, was := range m.was {
		c.ID = was.ID
	}
	inventIDs(slices.DeleteFunc(slices.Clone(n.Cells), isPaired), taken)
}

// A matching pairs the cells of two readings.
type matching struct {
	was  map[*Cell]*Cell // from the new cell to the old
	kept map[*Cell]bool  // old cells that are paired
}

func (m matching) pair(old, c *Cell) { m.was[c], m.kept[old] = old, true }

func (m matching) unchanged(before, now []*Cell) {
	// The ends come first, so that of two equal cells the one that was edited is left over.
	for len(before) > 0 && len(now) > 0 && before[0].content() == now[0].content() {
		m.pair(before[0], now[0])
		before, now = before[1:], now[1:]
	}
	for i, j := len(before)-1, len(now)-1; i >= 0 && j >= 0 && before[i].content() == now[j].content(); i, j = i-1, j-1 {
		m.pair(before[i], now[j])
		before, now = before[:i], now[:j]
	}
	byContent := map[string][]*Cell{}
	for _, old := range before {
		byContent[old.content()] = append(byContent[old.content()], old)
	}
	for _, c := range now {
		if same := byContent[c.content()]; len(same) > 0 {
			m.pair(same[0], c)
			byContent[c.content()] = same[1:]
		}
	}
}

// edited pairs the leftover cells that follow the same unchanged one.
func (m matching) edited(before, now []*Cell) {
	gone, come := map[*Cell][]*Cell{}, map[*Cell][]*Cell{}
	var anchor *Cell
	for _, old := range before {
		if m.kept[old] {
			anchor = old
		} else {
			gone[anchor] = append(gone[anchor], old)
		}
	}
	anchor = nil
	for _, c := range now {
		if m.was[c] != nil {
			anchor = m.was[c]
		} else {
			come[anchor] = append(come[anchor], c)
		}
	}
	for anchor, cells := range come {
		m.align(gone[anchor], cells)
	}
}

// maxCompared bounds the work of align. Past it, cells are paired by position.
const maxCompared = 400

// align pairs the two cells that are most alike, and then those on either side of them.
func (m matching) align(before, now []*Cell) {
	for len(before) > 0 && len(now) > 0 {
		bestOld, bestNew, best := 0, 0, 0.0
		if len(before)*len(now) <= maxCompared {
			for i, old := range before {
				for j, c := range now {
					if score := likeness(old.Source, c.Source); score > best {
						bestOld, bestNew, best = i, j, score
					}
				}
			}
		}
		m.pair(before[bestOld], now[bestNew])
		m.align(before[:bestOld], now[:bestNew])
		before, now = before[bestOld+1:], now[bestNew+1:]
	}
}

// likeness is the share of their words that two texts have in common.
func likeness(a, b string) float64 {
	wordsA, wordsB, unused, shared := strings.Fields(a), strings.Fields(b), map[string]int{}, 0
	for _, word := range wordsA {
		unused[word]++
	}
	for _, word := range wordsB {
		if unused[word]--; unused[word] >= 0 {
			shared++
		}
	}
	return float64(shared) / float64(max(len(wordsA), len(wordsB), 1))
}
