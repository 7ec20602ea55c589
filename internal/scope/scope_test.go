package scope

import (
	"context"
	"runtime"
	"runtime/pprof"
	"testing"
)

func inChild[T any](f func() T) T {
	result := make(chan T)
	go func() { result <- f() }()
	return <-result
}

func TestAScopeIsPassedOnAndARoleIsNot(t *testing.T) {
	owner := func() any { return Current().Owner }
	Current().With(func(s *Settings) { s.Owner = "cell" }).Run(func() {
		leave := Assume("reader")
		Relabel(pprof.WithLabels(context.Background(), pprof.Labels("a", "b")))
		runtime.GC()
		if inChild(owner) != "cell" || Role[string]() != "reader" || inChild(Role[string]) != "" {
			t.Errorf("the child has the owner %v and the role %q", inChild(owner), inChild(Role[string]))
		}
		leave()
		if Role[string]() != "" {
			t.Error("the role has stayed")
		}
	})
	if owner() != nil {
		t.Error("Run has not gone back")
	}
}

func TestAReplayHasNoEffectAndGetsTheOldAnswers(t *testing.T) {
	var kept []Answer
	effects := 0
	play := func(now int) int {
		Effect(func() { effects++ })
		n, _ := Ask("n", func() (int, error) { return now, nil }, func() (int, error) { return -1, nil })
		return n
	}
	defer Assume(Recorder(func(a Answer) { kept = append(kept, a) }))()
	got := []int{play(1)}
	Replay(func(string) (Answer, bool) { return kept[0], true }, func() { got = append(got, inChild(func() int { return play(2) })) })
	Replay(nil, func() { got = append(got, play(3)) })
	if got[0] != 1 || got[1] != 1 || got[2] != -1 || effects != 1 || len(kept) != 1 {
		t.Errorf("got %v, with %d effects and the answers %v", got, effects, kept)
	}
}

func TestScopesThatNobodyIsInAreForgotten(t *testing.T) {
	for range 1000 {
		Quietly(func() {})
	}
	for count := 1000; count > 100 && t.Context().Err() == nil; {
		runtime.GC()
		count = 0
		for range byLabels.Range {
			count++
		}
	}
}
