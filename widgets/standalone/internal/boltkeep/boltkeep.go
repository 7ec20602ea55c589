// Package boltkeep keeps the rooms of one process in a bbolt file.
//
// The bucket "rooms" has, under each key, the time of writing as 8 big-endian bytes of Unix seconds, and then the room.
package boltkeep

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"github.com/gamebook/gamebook/widgets/internal/room/keep"
)

const (
	timeBytes = 8
	sweepTime = time.Hour
)

var bucket = []byte("rooms")

// A File is a keep.Backend.
type File struct {
	db    *bbolt.DB
	count atomic.Int64

	mu    sync.Mutex
	swept time.Time
}

// Open makes the file if there is none. One that is damaged is left as it is.
func Open(path string) (*File, error) {
	f := &File{}
	err := guard(func() (err error) {
		f.db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second})
		return err
	})
	if err == nil {
		err = f.sweep()
	}
	if err != nil {
		return nil, fmt.Errorf("the saved rooms in %s cannot be read: %w. Put a backup in its place, or move it away to start afresh", path, err)
	}
	return f, nil
}

// guard turns what bbolt does on meeting a damaged page into an error.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the file is damaged (%v)", value)
		}
	}()
	return f()
}

// sweep reads every key, unless it has just done so, and drops the rooms that are unused.
func (f *File) sweep() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.swept) < sweepTime {
		return nil
	}
	f.swept = time.Now()
	var unused [][]byte
	err := f.view(func(rooms *bbolt.Bucket) error {
		f.count.Store(0)
		return rooms.ForEach(func(key, value []byte) error {
			f.count.Add(1)
			if written := time.Unix(int64(binary.BigEndian.Uint64(value)), 0); time.Since(written) > keep.Unused && keep.Expires(string(key)) {
				unused = append(unused, bytes.Clone(key))
			}
			return nil
		})
	})
	if err != nil || unused == nil {
		return err
	}
	_ = f.update(func(rooms *bbolt.Bucket) (added int, err error) { // On a full disk they stay a while longer.
		for _, key := range unused {
			if err := rooms.Delete(key); err != nil {
				return 0, err
			}
		}
		return -len(unused), nil
	})
	return nil
}

// view does not call read for a file that has no rooms yet.
func (f *File) view(read func(*bbolt.Bucket) error) error {
	return guard(func() error {
		return f.db.View(func(tx *bbolt.Tx) error {
			if rooms := tx.Bucket(bucket); rooms != nil {
				return read(rooms)
			}
			return nil
		})
	})
}

func (f *File) update(change func(*bbolt.Bucket) (added int, err error)) error {
	added := 0
	err := guard(func() error {
		return f.db.Update(func(tx *bbolt.Tx) error {
			rooms, err := tx.CreateBucketIfNotExists(bucket)
			if err == nil {
				added, err = change(rooms)
			}
			return err
		})
	})
	if err == nil {
		f.count.Add(int64(added))
	}
	return err
}

// Take gives a lease that never ends.
func (f *File) Take(key string, mode keep.Mode) (lease keep.Lease, data []byte, err error) {
	if err := f.sweep(); err != nil {
		return lease, nil, err
	}
	err = f.view(func(rooms *bbolt.Bucket) error {
		if value := rooms.Get([]byte(key)); value != nil {
			data = bytes.Clone(value[timeBytes:])
		}
		return nil
	})
	if err == nil {
		err = mode.Check(data != nil, int(f.count.Load()))
	}
	return keep.Lease{Key: key, Context: context.Background()}, data, err
}

// Write is one transaction.
func (f *File) Write(changed map[keep.Lease][]byte) error {
	now := uint64(time.Now().Unix())
	return f.update(func(rooms *bbolt.Bucket) (added int, err error) {
		for lease, data := range changed {
			key := []byte(lease.Key)
			if rooms.Get(key) == nil {
				added++
			}
			if err := rooms.Put(key, append(binary.BigEndian.AppendUint64(nil, now), data...)); err != nil {
				return 0, err
			}
		}
		return added, nil
	})
}

// Release does nothing, as no other process has the file.
func (*File) Release(keep.Lease) {}

// Close ends the use of the file.
func (f *File) Close() error { return f.db.Close() }
