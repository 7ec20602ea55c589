package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// BenchmarkVersusLongNotebook gives kernels cells in turn, after different numbers of
// others. Each declares a type, a method and a variable, and runs them.
func BenchmarkVersusLongNotebook(b *testing.B) {
	next := func(k *timedKernel) float64 {
		return k.numbered(1e8+rand.IntN(9e8), "type T# struct{ n int }\nfunc (t T#) Next() int { return t.n + # }\nv# := T#{}\nfmt.Println(v#.Next())", "#")
	}
	var kernels []*timedKernel
	lengths := []int{10, 500, 5000}
	for _, length := range lengths {
		kernels = append(kernels, startOurs(b))
		for range length - 9 {
			next(kernels[len(kernels)-1])
		}
	}
	times := make([][]float64, len(kernels))
	for range 19 {
		for i, k := range kernels {
			times[i] = append(times[i], next(k))
		}
	}
	versus(b, comparison{work: "The 500th cell of a notebook", peer: "our 10th", unit: "ms", limit: 1.5, ours: times[1], theirs: times[0]})
	versus(b, comparison{work: "The 5,000th cell", peer: "our 500th", unit: "ms", limit: 1.3, ours: times[2], theirs: times[1]})
	for i, k := range kernels {
		kernel, host := k.processes()
		figure(b, fmt.Sprintf("Memory of the kernel after %d cells", lengths[i]+10), residentMiB(b, kernel), "MiB")
		figure(b, "  of its host", residentMiB(b, host), "MiB")
	}
}

func BenchmarkVersusLongCell(b *testing.B) {
	k := startOurs(b)
	k.run("", "fmt.Println(1)", "1")
	for _, kind := range []struct{ name, line string }{
		{"variables", "x# := # + 1\n"},
		{"functions and calls", "func f#() int { return # }; _ = f#()\n"},
		{"types, methods and values", "type T# struct{ n int }; func (T#) M() int { return # }; var v# = T#{}.M()\n"},
	} {
		run := func(lines int) float64 {
			var code strings.Builder
			for first, i := 1e8+rand.IntN(9e8), 0; i < lines; i++ {
				code.WriteString(strings.ReplaceAll(kind.line, "#", strconv.Itoa(first+i)))
			}
			return k.run("", code.String(), "")
		}
		c := comparison{work: "A cell of 2,000 lines: " + kind.name, peer: "our 200", unit: "ms", limit: 12}
		for range 3 {
			c.ours, c.theirs = append(c.ours, run(2000)), append(c.theirs, run(200))
		}
		versus(b, c)
	}
}

const gameBesideAList = `type Clock struct{ last time.Time; longest time.Duration }
func (k *Clock) Handle(*actor.Context, any) {
	if !k.last.IsZero() { k.longest = max(k.longest, time.Since(k.last)) }
	k.last = time.Now()
}
type Node struct{ next *Node; n int }
var head *Node
for i := range 200_000 { head = &Node{next: head, n: i} }
game := actor.Start(&Clock{}, widgets.Interval(time.Second/60))`

// BenchmarkVersusMove finds the longest wait of a game while values that are not its own move.
func BenchmarkVersusMove(b *testing.B) {
	k := startOurs(b)
	k.run("game", gameBesideAList, "")
	c := comparison{work: "A game's longest gap while 200,000 other values move", peer: "100 ms", unit: "ms", limit: 1}
	var took []float64
	for round := range 5 {
		k.run("", "actor.Do(game, func(k *Clock) { *k = Clock{} })", "")
		took = append(took, k.run("", fmt.Sprintf("type Node struct{ pad [%d]int; next *Node; n int }", round+1), ""))
		file := filepath.Join(b.TempDir(), "gap")
		k.run("", fmt.Sprintf("actor.Do(game, func(k *Clock) { os.WriteFile(%q, fmt.Append(nil, k.longest.Seconds()*1000), 0o600) })", file), "")
		text, err := os.ReadFile(file)
		must(b, err)
		gap, err := strconv.ParseFloat(string(text), 64)
		must(b, err)
		c.ours, c.theirs = append(c.ours, gap), append(c.theirs, 100)
	}
	versus(b, c)
	figure(b, "The cell that moves them", median(took), "ms")
}
