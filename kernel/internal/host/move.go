package host

import (
	"flag"
	"log"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/load"
	"github.com/gamebook/gamebook/kernel/internal/host/migrate"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// settleTime is the most that goroutines get to reach a check, where they hold still.
const settleTime = 50 * time.Millisecond

// move makes a change of types during a pause, in which the turns of stuck are still under way.
func (h *Host) move(change *migrate.Change, run *protocol.Run, stuck []*task.Task) (closures []protocol.Lingering, err error) {
	now := migrate.Circumstances{SetAside: run.SetAside, Affected: run.Affected, OldCodeRuns: len(stuck) > 0}
	for _, l := range h.lingering() {
		_, isAffected := run.Affected[l.File]
		now.OldCodeRuns = now.OldCodeRuns || l.Kind == protocol.Goroutine && isAffected
	}
	services := h.allTracked()
	for _, t := range services {
		now.Holders = append(now.Holders, migrate.Holder{Name: h.executionOf(t.owner).File, Roots: t.roots, IsBusy: slices.Contains(stuck, t.owner)})
	}
	ofServices := slices.Clone(now.Holders)
	now.Holders = append(now.Holders, libraryRoots()...)

	freeze := h.freeze()
	defer freeze.thaw()
	unconcerned := sync.OnceValue(func() (owners []*task.Task) {
		var concerned []*task.Task
		for i, t := range services {
			owners = append(owners, t.owner)
			if ofServices[i].IsBusy || change.Concerns(ofServices[i], run.Affected) {
				concerned = append(concerned, t.owner)
			}
		}
		return slices.DeleteFunc(owners, func(owner *task.Task) bool { return !h.isService(owner) || slices.Contains(concerned, owner) })
	})
	now.Aside = func(work func()) {
		freeze.exempt.Store(new(unconcerned()))
		h.gate.Admit(unconcerned(), work)
	}
	report, err := change.Move(now)
	if err != nil {
		return nil, err
	}
	h.lastMove.Store(run)
	for i, t := range services {
		t.isBehind.Store(ofServices[i].IsBusy)
		if ofServices[i].IsBusy {
			h.someBehind.Store(true)
		}
	}
	for _, notice := range report.Notices {
		h.Notice(notice)
	}
	for _, file := range report.ClosureFiles {
		closures = append(closures, protocol.Lingering{File: file, Kind: protocol.Closure})
	}
	for _, maker := range report.LibraryClosures {
		closures = append(closures, protocol.Lingering{File: maker, Kind: protocol.LibraryClosure})
	}
	return closures, nil
}

// catchUp moves the values of a service whose last message outlasted a change of types.
func (h *Host) catchUp(owner *task.Task) {
	if !h.someBehind.Load() {
		return
	}
	isBehind := func(t *tracked) bool { return t.isBehind.Load() }
	for wait := retryTime; slices.ContainsFunc(h.allTracked(), func(t *tracked) bool { return t.owner == owner && isBehind(t) }); wait += retryTime {
		h.gate.Pause(false, func(stuck []*task.Task) {
			_, _ = h.move(h.values.CatchUp(), h.lastMove.Load(), stuck) // It stays behind then, and tries again.
			h.someBehind.Store(slices.ContainsFunc(h.allTracked(), isBehind))
		})
		if owner.Context.Err() != nil {
			return
		}
		time.Sleep(wait)
	}
}

// libraryRoots are the variables of standard packages to which programs hand their values.
func libraryRoots() (holders []migrate.Holder) {
	roots := map[string]any{"the flags": flag.CommandLine, "the standard logger": log.Default()}
	for name, root := range load.Variables() {
		roots[name] = root
	}
	for name, root := range roots {
		holders = append(holders, migrate.Holder{Name: name, IsLibrary: true, Roots: func(move func(any)) { move(&root) }})
	}
	return holders
}

// A freeze holds the goroutines that the gate does not at their next check, so
// that none changes a map while it is being read.
type freeze struct {
	host   *Host
	thawed chan struct{}
	exempt atomic.Pointer[[]*task.Task]
}

func (h *Host) freeze() *freeze {
	f := &freeze{host: h, thawed: make(chan struct{})}
	f.exempt.Store(new([]*task.Task))
	h.frozen.Store(f)
	cellrt.Attend(1)
	counts := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	for start := time.Now(); time.Since(start) < settleTime; time.Sleep(100 * time.Microsecond) {
		metrics.Read(counts)
		if counts[0].Value.Uint64()+counts[1].Value.Uint64() <= 1 {
			break
		}
	}
	return f
}

// hold returns once a goroutine of t may go on. f may be nil.
func (f *freeze) hold(t *task.Task) {
	if f != nil && !slices.Contains(*f.exempt.Load(), t) && !scope.InBubble() {
		<-f.thawed
	}
}

func (f *freeze) thaw() {
	cellrt.Attend(-1)
	f.host.frozen.Store(nil)
	close(f.thawed)
}
