package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/disk"
)

const (
	lockPatience = 10 * time.Second
	lockRetry    = time.Millisecond
)

// claims is the role of a goroutine that holds files.
type claims []file

var workerLocks sync.Map // by file

// locked runs work while no other goroutine or process does so for f. A replay only reads, and needs no lock.
func (f file) locked(work func() error) error {
	mine := scope.Role[claims]()
	if slices.Contains(mine, f) {
		return errors.New("the function given to Update cannot write the same name; change its argument")
	}
	defer scope.Assume(append(slices.Clip(mine), f))()
	if runtime.GOOS == "js" { // A worker has its files to itself.
		lock, _ := workerLocks.LoadOrStore(f, &sync.Mutex{})
		lock.(*sync.Mutex).Lock()
		defer lock.(*sync.Mutex).Unlock()
		return work()
	}
	if disk.Shared != nil && !scope.Current().IsReplay() {
		ctx, cancel := f.patience(bridge.Current().Context())
		defer cancel()
		unlock, err := disk.Shared.LockValue(ctx, f.name)
		if err != nil {
			return err
		}
		defer unlock()
		return work()
	}
	lock := flock.New(f.hidden(".lock"))
	defer func() { _ = lock.Close() }() // Nothing was written.
	var err error
	scope.Effect(func() { err = f.take(lock) })
	if err != nil {
		return err
	}
	return work()
}

func (f file) patience(parent context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(parent, lockPatience, fmt.Errorf("another Update has held %s for %v", f.path(), lockPatience))
}

func (f file) take(lock *flock.Flock) error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := f.patience(context.Background())
	defer cancel()
	// A cell that must stop still gets a lock that is free.
	if isTaken, err := lock.TryLock(); isTaken || err != nil {
		return err
	}
	caller := bridge.Current().Context()
	defer context.AfterFunc(caller, cancel)()
	_, err := lock.TryLockContext(ctx, lockRetry)
	if err != nil {
		return cmp.Or(context.Cause(caller), context.Cause(ctx), err)
	}
	return nil
}
