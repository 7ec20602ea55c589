package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/replay"
)

const (
	lockPatience = 10 * time.Second
	lockRetry    = time.Millisecond
)

// A claim is a goroutine's hold on a file, or its wait for one.
type claim struct {
	file      file
	goroutine string
}

var claims sync.Map

// locked runs work while no other goroutine or process does so for f.
func (f file) locked(work func() error) error {
	mine := claim{f, replay.Goroutine()}
	if _, nested := claims.LoadOrStore(mine, true); nested {
		return errors.New("the function given to Update cannot write the same name; change its argument")
	}
	defer claims.Delete(mine)
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	ctx := bridge.Current().Context()
	for start := time.Now(); time.Since(start) < lockPatience; {
		lock, err := tryLock(f.hidden(".lock"))
		if err != nil {
			return err
		}
		if lock != nil {
			defer unlock(lock)
			return work()
		}
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return fmt.Errorf("another Update has held %s for %v", f.path(), lockPatience)
}
