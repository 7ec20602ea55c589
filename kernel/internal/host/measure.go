package host

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

const (
	// A round of Repeat has as many loops as take roundTime. Slow code gets fewer rounds.
	roundTime  = 100 * time.Millisecond
	maxRounds  = 7
	repeatTime = 3 * time.Second
)

func (r cellRuntime) Time() (report func()) {
	start := time.Now()
	return func() { r.Notice("Took " + spellTime(time.Since(start).Seconds()) + ".") }
}

func (r cellRuntime) Repeat(f func()) {
	round := func(loops int) time.Duration {
		start := time.Now()
		for range loops {
			cellrt.Poll()
			f()
		}
		return time.Since(start)
	}
	loops, began := 1, time.Now()
	took := round(loops)
	for took < roundTime {
		loops = int(float64(loops) * min(100, max(2, 1.2*float64(roundTime)/float64(took+1))))
		took = round(loops)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var rounds, sum, squares float64
	for rounds == 0 || rounds < maxRounds && time.Since(began) < repeatTime {
		each := round(loops).Seconds() / float64(loops)
		rounds, sum, squares = rounds+1, sum+each, squares+each*each
	}
	runtime.ReadMemStats(&after)
	mean, calls := sum/rounds, uint64(rounds)*uint64(loops)
	r.Notice(fmt.Sprintf("%s ± %s per loop, %d B in %d allocations (%v × %d loops).", spellTime(mean), spellTime(math.Sqrt(max(0, squares/rounds-mean*mean))),
		(after.TotalAlloc-before.TotalAlloc)/calls, (after.Mallocs-before.Mallocs)/calls, rounds, loops))
}

// spellTime has three digits. It takes seconds, since a loop can be shorter than a Duration.
func spellTime(seconds float64) string {
	if seconds >= 100 {
		return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
	}
	units := []string{"s", "ms", "µs", "ns"}
	for ; seconds < 0.9995 && len(units) > 1; units = units[1:] {
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g %s", seconds, units[0])
}

// startProfile begins the cell's profile, if it has one. finish waits out its length.
func (e *execution) startProfile() (finish func()) {
	if e.Profile == nil {
		return func() {}
	}
	file, err := os.Create(e.Profile.Path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		_, _ = file.Close(), os.Remove(e.Profile.Path) // So that the kernel shows no older profile.
		e.host.Notice("There is no profile: " + err.Error())
		return func() {}
	}
	return func() {
		wait := e.Profile.After
		if wait == 0 && !e.hasWork() {
			wait = e.Profile.IfIdle
		}
		select {
		case <-time.After(wait):
		case <-e.cut:
		}
		pprof.StopCPUProfile()
		if err := file.Close(); err != nil {
			e.host.Notice(err.Error())
		}
	}
}
