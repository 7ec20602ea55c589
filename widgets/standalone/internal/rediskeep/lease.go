package rediskeep

import (
	"context"
	"crypto/rand"
	"maps"
	"time"
)

const (
	leaseTime = 2 * time.Second
	beatTime  = 250 * time.Millisecond
)

// A holder is a process, for as long as its lease lasts.
type holder struct {
	id  string
	ctx context.Context
	end context.CancelFunc
}

func newHolder(id string) holder {
	ctx, end := context.WithCancel(context.Background())
	return holder{id, ctx, end}
}

// Start keeps a lease until stop is called, which lets other processes take the rooms at once.
// addr is where this one takes relayed guests.
func (c *Client) Start(addr string) (stop func(), err error) {
	c.addr = addr
	if err := c.enlist(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		c.beat(ctx)
	}()
	return func() {
		cancel()
		<-ended
		c.current().end()
		c.redis.Del(context.Background(), c.holderKey(c.current().id)) // It expires otherwise.
		_ = c.redis.Close()                                            // Nothing is waiting to be written.
	}, nil
}

func (c *Client) holderKey(id string) string { return c.prefix + "holder:" + id }

func (c *Client) current() holder {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holder
}

// enlist frees the rooms of the last ID, and takes a new one.
func (c *Client) enlist() error {
	id, both := rand.Text(), c.redis.TxPipeline()
	both.Del(context.Background(), c.holderKey(c.current().id))
	both.Set(context.Background(), c.holderKey(id), c.addr, leaseTime)
	if _, err := both.Exec(context.Background()); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holder = newHolder(id)
	return nil
}

func (c *Client) beat(ctx context.Context) {
	ticker := time.NewTicker(beatTime)
	defer ticker.Stop()
	for renewed := time.Now(); ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if began := time.Now(); c.renew() {
			renewed = began
		} else if time.Since(renewed) > leaseTime {
			c.current().end()
		}
		c.checkWatched()
	}
}

// renew reports whether the process has a lease from now.
func (c *Client) renew() bool {
	me := c.current()
	if me.ctx.Err() == nil {
		lasts, err := c.redis.PExpire(context.Background(), c.holderKey(me.id), leaseTime).Result()
		if err != nil || lasts {
			return lasts
		}
		me.end()
	}
	return c.enlist() == nil
}

// watch returns a context that is done once another process has lost its lease.
func (c *Client) watch(id string) context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, isWatched := c.watched[id]; !isWatched {
		c.watched[id] = newHolder(id)
	}
	return c.watched[id].ctx
}

func (c *Client) checkWatched() {
	c.mu.Lock()
	watched := maps.Clone(c.watched)
	c.mu.Unlock()
	for id, other := range watched {
		count, err := c.redis.Exists(context.Background(), c.holderKey(id)).Result()
		if err != nil {
			return
		}
		if count == 0 {
			c.mu.Lock()
			delete(c.watched, id)
			c.mu.Unlock()
			other.end()
		}
	}
}
