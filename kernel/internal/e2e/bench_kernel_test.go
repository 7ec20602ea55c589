package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// processes returns the ids of our kernel and its host.
func (k *timedKernel) processes() (kernel, host int) {
	_, err := fmt.Sscan(k.time("ids", "fmt.Println(os.Getppid(), os.Getpid())", "\n").Shown, &kernel, &host)
	must(k.b, err)
	return kernel, host
}

func residentMiB(b *testing.B, pid int) (mib float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	_, err = fmt.Sscan(rest, &mib)
	must(b, err)
	return mib / 1024
}

// BenchmarkVersusStart counts from when jupyter_client launches the kernel.
func BenchmarkVersusStart(b *testing.B) {
	firstResult := func(k *timedKernel, n int) float64 {
		defer k.stop()
		return k.time("first", fmt.Sprintf("%%%%\nfmt.Println(%d + %d)", os.Getpid(), n), fmt.Sprint(os.Getpid()+n)).MSSinceLaunch
	}
	var ours, theirs []float64
	for n := range 4 {
		ours, theirs = append(ours, firstResult(startOurs(b), n)), append(theirs, firstResult(startGonb(b), n))
	}
	figure(b, "Start to first result, warm", median(ours[1:]), "ms")
	figure(b, "  gonb's", median(theirs[1:]), "ms")
	figure(b, "Start to first result, with Go's cache and ours empty", firstResult(startOurs(b, "GOCACHE="+b.TempDir(), "XDG_CACHE_HOME="+b.TempDir()), 0)/1000, "s")
}

// cpuTime sums what the threads of processes have used.
func cpuTime(b *testing.B, pids ...int) (total time.Duration) {
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		if len(threads) == 0 {
			b.Fatalf("process %d has no statistics", pid)
		}
		for _, thread := range threads {
			var used time.Duration
			text, err := os.ReadFile(thread)
			must(b, err)
			_, err = fmt.Sscan(string(text), &used)
			must(b, err)
			total += used
		}
	}
	return total
}

const pausableGame = `type Game struct{ x float64 }
var clock = widgets.Interval(time.Second / 60)
func (g *Game) Handle(c *actor.Context, msg any) {
	if g.x++; msg == "pause" {
		c.Unsubscribe(clock)
	}
}
func (g *Game) View() any { return scene.New(200, 100, scene.Circle{X: math.Mod(g.x, 200), Y: 50, R: 5}) }
game := actor.Start(&Game{}, clock)
widgets.Show(game)`

// BenchmarkVersusIdle measures the kernel and its host, with no tab open.
func BenchmarkVersusIdle(b *testing.B) {
	k := startOurs(b)
	kernel, host := k.processes()
	for _, state := range []struct{ what, code string }{
		{"an idle notebook", ""},
		{"a game at 60 ticks a second", pausableGame},
		{"that game, paused by a timeline", "tl := timeline.New(game)\ntl.Pause()"},
		{"that game, unsubscribed from its interval", "tl.Resume()\ngame.Send(`pause`)"},
	} {
		k.run(state.what, state.code, "")
		time.Sleep(2 * time.Second) // For the cell's own work to die down.
		before, start := cpuTime(b, kernel, host), time.Now()
		time.Sleep(5 * time.Second)
		figure(b, "CPU of "+state.what, 100*float64(cpuTime(b, kernel, host)-before)/float64(time.Since(start)), "% of a core")
	}
}
