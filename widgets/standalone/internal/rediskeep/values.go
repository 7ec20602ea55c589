package rediskeep

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// lockTime is how long a process that has died keeps others from a value.
	lockTime  = 5 * time.Second
	lockRetry = 5 * time.Millisecond
)

var (
	unlockScript = redis.NewScript(`if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end return 1`)
	setScript    = redis.NewScript(`if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end redis.call('SET', KEYS[2], ARGV[2]) return 1`)

	// Games show the errors of package store, so these name no address.
	errOutOfReach = errors.New("the database is out of reach")
	errLockLost   = errors.New("the change took so long that another process may have written meanwhile")
)

// ReadValue fails with fs.ErrNotExist for an unused name.
func (c *Client) ReadValue(name string) ([]byte, error) {
	data, err := c.redis.Get(context.Background(), c.prefix+"value:"+name).Bytes()
	switch {
	case errors.Is(err, redis.Nil):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, errOutOfReach
	}
	return data, nil
}

// LockValue waits until ctx is done, but always tries once.
func (c *Client) LockValue(ctx context.Context, name string) (unlock func(), err error) {
	key, token := c.prefix+"lock:"+name, rand.Text()
	for {
		isTaken, err := c.redis.SetNX(context.Background(), key, token, lockTime).Result()
		if err != nil {
			return nil, errOutOfReach
		}
		// One that has expired may still be in use here.
		if isTaken {
			if _, isInUse := c.locks.LoadOrStore(name, token); !isInUse {
				break
			}
			unlockScript.Run(context.Background(), c.redis, []string{key}, token)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lockRetry):
		}
	}
	return func() {
		c.locks.Delete(name)
		unlockScript.Run(context.Background(), c.redis, []string{key}, token) // It expires otherwise.
	}, nil
}

// WriteValue needs the lock.
func (c *Client) WriteValue(name string, data []byte) error {
	token, _ := c.locks.Load(name)
	isWritten, err := setScript.Run(context.Background(), c.redis, []string{c.prefix + "lock:" + name, c.prefix + "value:" + name}, token, data).Bool()
	switch {
	case err != nil:
		return errOutOfReach
	case !isWritten:
		return errLockLost
	}
	return nil
}

// RenameValue needs the lock.
func (c *Client) RenameValue(name, to string) error {
	if c.redis.Rename(context.Background(), c.prefix+"value:"+name, c.prefix+"value:"+to).Err() != nil {
		return errOutOfReach
	}
	return nil
}
