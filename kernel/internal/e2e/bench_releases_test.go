package e2e

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// startBuiltBy starts a kernel that a release of Go has built.
func startBuiltBy(b *testing.B, release string) *timedKernel {
	b.Helper()
	program := filepath.Join(b.TempDir(), "gamebook")
	run(b, moduleRoot, []string{"GOTOOLCHAIN=" + release}, "go", "build", "-o", program, ".")
	goCache := strings.TrimSpace(run(b, moduleRoot, nil, "go", "env", "GOCACHE"))
	k := startTimed(b, "gamebook", slices.Concat(install(b, program), []string{"GOCACHE=" + goCache, "XDG_CACHE_HOME=" + benchCache()}))
	k.run("version", "fmt.Println(runtime.Version())", release)
	return k
}

func BenchmarkVersusOlderGo(b *testing.B) {
	const newer, older = "go1.27.3", "go1.26.8"
	ours, theirs := startBuiltBy(b, newer), startBuiltBy(b, older)
	c := comparison{work: "A new one-line cell on " + newer, peer: "ours on " + older, unit: "ms", limit: 1.2}
	for range 101 { // The two are close, and a round is short.
		const code = "fmt.Println(# + 0)"
		n := 1e8 + rand.IntN(9e8)
		c.ours, c.theirs = append(c.ours, ours.numbered(n, code, "#")), append(c.theirs, theirs.numbered(n, code, "#"))
	}
	versus(b, c)
}
