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

const cellRounds = 11

// A pair is our kernel and gonb.
type pair struct {
	b            *testing.B
	ours, theirs *timedKernel
}

func startPair(b *testing.B) pair { return pair{b, startOurs(b), startGonb(b)} }

// compare has each kernel do the work in turn, with a number that no cache has
// seen. The first round is not counted.
func (p pair) compare(work string, limit float64, ours, theirs func(k *timedKernel, n int) (ms float64)) {
	c := comparison{work: work, peer: "gonb", unit: "ms", limit: limit}
	for range 1 + cellRounds {
		n := 1e8 + rand.IntN(9e8)
		c.ours, c.theirs = append(c.ours, ours(p.ours, n)), append(c.theirs, theirs(p.theirs, n))
	}
	c.ours, c.theirs = c.ours[1:], c.theirs[1:]
	versus(p.b, c)
}

// numbered runs a new cell in which, as in want, # stands for n.
func (k *timedKernel) numbered(n int, code, want string) (ms float64) {
	k.b.Helper()
	code, want = strings.ReplaceAll(code, "#", strconv.Itoa(n)), strings.ReplaceAll(want, "#", strconv.Itoa(n))
	return k.run(code, code, want)
}

func BenchmarkVersusNewCell(b *testing.B) {
	work := func(k *timedKernel, n int) float64 { return k.numbered(n, "%%\nfmt.Println(# + 0)", "#") }
	startPair(b).compare("A new one-line cell", 0.75, work, work)
}

const ballPhysics = `const gravity = 0
type Ball struct{ X, Y, DX, DY, R float64 }
func (b *Ball) Step() {
	b.DY += gravity
	b.X, b.Y = b.X+b.DX, b.Y+b.DY
}
func (b *Ball) Bounce(w, h float64) {
	if b.Y-b.R <= 0 || b.Y+b.R >= h { b.DY = -b.DY }
	if b.X-b.R <= 0 || b.X+b.R >= w { b.DX = -b.DX }
}
// fall is how much faster one step makes a ball.
func fall() int {
	ball := Ball{X: 200, Y: 1e10, R: 8}
	ball.Step()
	ball.Bounce(400, 2e10)
	return int(ball.DY)
}`

const fallingGame = `type Game struct{ fall int }
func (g *Game) Handle(c *actor.Context, msg any) {
	if now := fall(); now != g.fall {
		g.fall = now
		widgets.Show(now)
	}
}
game := actor.Start(&Game{}, widgets.Interval(time.Second/60))`

// BenchmarkVersusRedefinition times ours until a game at 60 ticks a second has
// shown the change. gonb keeps no game running, so its cell takes one step.
func BenchmarkVersusRedefinition(b *testing.B) {
	p := startPair(b)
	p.ours.run("physics", ballPhysics, "")
	p.theirs.run("physics", ballPhysics, "")
	p.ours.run("game", fallingGame, "")
	for _, change := range []struct{ what, code string }{
		{"constant", "const gravity = #"},
		{"method", "func (b *Ball) Step() {\n\tb.DY += #\n\tb.X, b.Y = b.X+b.DX, b.Y+b.DY\n}"},
	} {
		p.compare("A changed "+change.what+", until the game uses it", 0.8,
			func(k *timedKernel, n int) float64 { return k.numbered(n, change.code, "#") },
			func(k *timedKernel, n int) float64 {
				return k.numbered(n, change.code+"\n%%\nfmt.Println(fall())", "#")
			})
	}
}

// BenchmarkVersusDeclarations also times the first use, since we compile
// declarations only when something runs them.
func BenchmarkVersusDeclarations(b *testing.B) {
	declare := func(k *timedKernel, n int) float64 {
		return k.numbered(n, "type Coin# struct{ X, Y float64 }\nfunc (c Coin#) Worth() int { return # + int(math.Hypot(c.X, c.Y)) }", "")
	}
	use := func(k *timedKernel, n int) float64 {
		return declare(k, n) + k.numbered(n, "%%\nfmt.Println(Coin#{}.Worth())", "#")
	}
	p := startPair(b)
	p.compare("A cell of new declarations only", 0.1, declare, declare)
	p.compare("  with the cell that first runs them", 0.75, use, use)
}

// BenchmarkVersusSameCell times the second run of a cell.
func BenchmarkVersusSameCell(b *testing.B) {
	work := func(k *timedKernel, n int) float64 {
		const code = "var start = #\nfunc half(n int) int { return n / 2 }\n%%\nfmt.Println(half(2 * start))"
		k.numbered(n, code, "#")
		return k.numbered(n, code, "#")
	}
	startPair(b).compare("The same cell again", 0.2, work, work)
}

// BenchmarkVersusVariables shows a variable that has not been shown before.
func BenchmarkVersusVariables(b *testing.B) {
	after := func(code, want string) func(*timedKernel, int) float64 {
		return func(k *timedKernel, n int) float64 {
			k.numbered(n, "var v# = #", "")
			return k.numbered(n, code, want)
		}
	}
	p := startPair(b)
	p.compare("Showing a variable", 0.05, after("v#", "#"), after("%%\nfmt.Println(v#)", "#"))
	p.compare("Assigning a constant to a variable", 0.05, func(k *timedKernel, n int) float64 {
		defer k.numbered(n, "v# + 0", "-#") // It must have taken effect.
		return after("v# = -#", "")(k, n)
	}, after("%%\nv# = -#", ""))
}

// BenchmarkVersusTutorial times Run All from when the kernel is ready. Two cells
// play animations of some seconds, which the compared runs hurry.
func BenchmarkVersusTutorial(b *testing.B) {
	notebook := readNotebook(b, tutorial)
	runAll := func(edit *strings.Replacer) (ms float64) {
		k := startOurs(b)
		defer k.stop()
		k.run("ready", "", "")
		for _, id := range notebook.codeCells() {
			ms += k.run(id, edit.Replace(notebook.source(id)), "")
		}
		return ms
	}
	twice := func(edit *strings.Replacer) (first, second float64) {
		must(b, os.RemoveAll(filepath.Join(benchCache(), "gamebook", "built")))
		return runAll(edit), runAll(edit)
	}
	c := comparison{work: "Run All of the tutorial, second time", peer: "our first time", unit: "ms", limit: 0.3}
	hurry := strings.NewReplacer("Stream(widgets.Interval(100 * time.Millisecond))", "Stream(widgets.Interval(time.Millisecond))",
		"Stream(widgets.Interval(tick))", "Stream(widgets.Interval(time.Millisecond))")
	for range 11 {
		first, second := twice(hurry)
		c.ours, c.theirs = append(c.ours, second), append(c.theirs, first)
	}
	versus(b, c)
	first, second := twice(strings.NewReplacer())
	figure(b, "Run All with its animations at their own pace, first time", first, "ms")
	figure(b, "  second time", second, "ms")
}

const vectorMethods = `type Vec struct{ X, Y float64 }
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }
func (v Vec) Scale(k float64) Vec { return Vec{v.X * k, v.Y * k} }
type Particle struct{ At, Speed Vec }
const dt, pull = 0.01, 9.8
func (p *Particle) Step() {
	p.Speed = p.Speed.Add(Vec{0, pull}.Scale(dt))
	p.At = p.At.Add(p.Speed.Scale(dt))
}
`

const vectorLoop = `func main() {
	particles, start := make([]Particle, 1000), time.Now()
	for range 100_000 {
		for i := range particles {
			particles[i].Step()
		}
	}
	fmt.Println(time.Since(start).Seconds()*10, int(particles[999].At.Y))
}
`

// BenchmarkVersusVectorLoop has the same code time itself, in a later cell than
// its methods and under go run.
func BenchmarkVersusVectorLoop(b *testing.B) {
	dir, k := b.TempDir(), startOurs(b)
	must(b, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\nimport (\"fmt\"; \"time\")\n"+vectorMethods+vectorLoop), 0o600))
	k.run("methods", vectorMethods+"new(Particle).Step()", "")
	c := comparison{work: "A loop of small vector methods, per particle", peer: "go run", unit: "ns", limit: 1.25}
	for range 41 { // Either side varies by a third from run to run.
		var ns [2]float64
		var heights [2]int
		for i, printed := range []string{k.time("loop", vectorLoop, "\n").Shown, run(b, dir, nil, "go", "run", "main.go")} {
			_, err := fmt.Sscan(printed, &ns[i], &heights[i])
			must(b, err)
		}
		if heights[0] != heights[1] {
			b.Fatalf("the particles fell by %d", heights)
		}
		c.ours, c.theirs = append(c.ours, ns[0]), append(c.theirs, ns[1])
	}
	versus(b, c)
}
