package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// watchingTabs notes the longest time between two pictures.
type watchingTabs struct {
	openTabs
	mu      sync.Mutex
	last    time.Time
	longest time.Duration
}

func (w *watchingTabs) Publish([]picture.Picture) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.last.IsZero() {
		w.longest = max(w.longest, time.Since(w.last))
	}
	w.last = time.Now()
}

// kilobytes reads a figure of a process's memory.
func kilobytes(b *testing.B, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(b, err)
	kB, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	check(b, err)
	return kB
}

// diskKilobytes counts a kernel's files, and the deleted ones that its host has mapped.
func diskKilobytes(b *testing.B, s *session) float64 {
	var size int64
	count := func(path string) {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	check(b, filepath.WalkDir(s.workspace.Dir, func(path string, _ fs.DirEntry, err error) error { count(path); return err }))
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", s.host.Load().PID()))
	check(b, err)
	for line := range strings.Lines(string(maps)) {
		var from, to int64
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil && strings.HasSuffix(line, ".so (deleted)\n") {
			size += to - from
		}
	}
	return float64(size) / 1024
}

// BenchmarkSoak runs mixed cells, and interrupts every tenth, while the
// tutorial's rally plays. Run it with -benchtime 1000x.
func BenchmarkSoak(b *testing.B) {
	tabs := &watchingTabs{}
	s := newSession(b, Options{Tabs: tabs})
	tutorial, err := nbfile.Read("../../../notebooks/pong.ipynb")
	check(b, err)
	s.must("", "const tick = 33 * time.Millisecond")
	for _, c := range tutorial.Runnable() {
		if !strings.Contains(c.Source, "widgets.Show(") {
			s.must(c.ID, strings.Replace(c.Source, "actor.Start(", "rally := actor.Start(", 1)+"\n")
		}
	}
	s.must("", "widgets.Show(rally)\nfunc points() int { n, _ := actor.Call(rally, func(r *Rally) int { return r.Game.Score[0] + r.Game.Score[1] }); return n }")
	host := s.host.Load().PID()
	hostBefore, kernelBefore, diskBefore := kilobytes(b, host, "RssAnon"), kilobytes(b, os.Getpid(), "RssAnon"), diskKilobytes(b, s)
	n, slowest, points := 0, time.Duration(0), 0
	for ; b.Loop(); n++ {
		switch n % 10 {
		case 0:
			s.must("tune", fmt.Sprintf("const speed = 1 + %d.0/1000", n))
		case 1:
			s.must("", fmt.Sprintf("func f%d(x int) int { return x + %[1]d }", n))
		case 2:
			s.want(fmt.Sprintf("v%d := f%d(1)\nfmt.Print(v%[1]d)", n, n-1), fmt.Sprint(n))
		case 3:
			s.must("", fmt.Sprintf("type Ball struct{ X, Y, DX, DY, R float64; extra [%d]int }", n%7+n/10))
		case 4:
			_, err := s.try(b.Context(), "", fmt.Sprintf("panic(%d)", n))
			wantError(b, err, "panic")
		case 5:
			_, err := s.try(b.Context(), "", "x := undefined")
			wantError(b, err, compileError)
		case 6:
			s.must("listener", "count := 0\nwidgets.Listen(func(widgets.Event) { count++ }, widgets.Interval(tick))")
		case 7:
			s.must("", fmt.Sprintf("%%test\nfunc TestSum(t *testing.T) { if f%d(0) != %[1]d { t.Fail() } }", n-6))
		case 8:
			now, err := strconv.Atoi(s.must("", "fmt.Print(points())"))
			if check(b, err); now < points {
				b.Fatalf("the score fell from %d to %d", points, now)
			}
			points = now
		default:
			var readyAt time.Time
			wait := []string{"for {}", "select {}", "time.Sleep(time.Hour)", "for range widgets.Stream(widgets.Interval(tick)) {}"}[n/10%4]
			s.interruptWhen("fmt.Println()\n"+wait, func(out *recording) bool { readyAt = time.Now(); return out.printed.Len() > 0 })
			slowest = max(slowest, time.Since(readyAt))
		}
	}
	tabs.Publish(nil)
	if s.host.Load().PID() != host || points == 0 {
		b.Errorf("the game has %d points, and the host went from %d to %d", points, host, s.host.Load().PID())
	}
	b.ReportMetric(float64(tabs.longest.Milliseconds()), "longest-frame-ms")
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-interrupt-ms")
	b.ReportMetric((kilobytes(b, host, "RssAnon")-hostBefore)/float64(n), "host-kB/cell")
	b.ReportMetric((kilobytes(b, os.Getpid(), "RssAnon")-kernelBefore)/float64(n), "kernel-kB/cell")
	b.ReportMetric((diskKilobytes(b, s)-diskBefore)/float64(n), "disk-kB/cell")
}
