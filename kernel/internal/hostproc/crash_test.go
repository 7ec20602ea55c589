package hostproc

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowReportOfAStackOverflowIsKeptWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var passed []byte
		watch := &crashWatch{pass: func(data []byte) { passed = append(passed, data...) }}
		watch.write([]byte("runtime: goroutine stack exceeds 1000000000-byte limit\nfatal error: stack overflow\n\nruntime stack:\n"))
		time.Sleep(10 * suspicionTime)
		watch.write([]byte("\ngoroutine 7 gp=0xc0 m=0 [running]:\nmain.deep()\n\t/home/me/cell[3]:2 +0x1\n"))
		death := watch.death(nil)
		if death.Cause != "stack overflow" || !slices.Equal(death.Frames, []string{"cell[3]:2"}) || len(passed) > 0 {
			t.Errorf("got %+v, after printing %q", death, passed)
		}
	})
}

func TestWhatOnlyLooksLikeACrashIsPrinted(t *testing.T) {
	for text, wait := range map[string]time.Duration{"panic: not really\n": suspicionTime, "fatal error: quoted\nruntime stack:\n": reportTime} {
		synctest.Test(t, func(t *testing.T) {
			passed := make(chan string, 2)
			watch := &crashWatch{pass: func(data []byte) { passed <- string(data) }}
			start := time.Now()
			watch.write([]byte(text))
			if got := <-passed + <-passed; got != text || time.Since(start) != wait {
				t.Errorf("got %q after %v, want %q after %v", got, time.Since(start), text, wait)
			}
		})
	}
}
