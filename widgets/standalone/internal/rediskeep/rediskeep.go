// Package rediskeep keeps the rooms, the link and the stored values of several processes in Redis or Valkey.
//
// Each key begins with "gamebook:GAME:".
//
//	link          the link's identity, as JSON
//	holder:ID     where a process takes relayed guests; it expires unless that renews it
//	room:KEY      a hash of "data" and "holder", the ID under which the room was taken
//	rooms         a sorted set of each KEY, by when it was last taken
//	value:NAME    what package store would have in a file
//	lock:NAME     who is writing that
//
// A process has one lease for all its rooms, so keeping them costs nothing for each. Once it
// has lost that, or cannot tell whether a write has landed, it goes on under another ID.
package rediskeep

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// callTime bounds each call.
const callTime = time.Second

// A Client is a keep.Backend once it has been started, and a disk.Shared. It is safe for concurrent use.
type Client struct {
	redis  *redis.Client
	prefix string
	// LocalIP is this machine's address on the network that the server is on.
	LocalIP string
	locks   sync.Map // the token of each lock that is held, by name

	mu      sync.Mutex
	addr    string
	holder  holder
	watched map[string]holder // other processes, to which guests are relayed
}

// Connect fails unless the server answers.
func Connect(url, game string) (*Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil { // Its text may repeat a password.
		return nil, errors.New("--redis needs a URL such as redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS")
	}
	logging.Disable() // Each failure is reported by whoever meets it.
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = callTime, callTime, callTime
	options.MaxRetries, options.DialerRetries = -1, 1
	c := &Client{redis: redis.NewClient(options), prefix: "gamebook:" + game + ":", LocalIP: "127.0.0.1", watched: map[string]holder{}}
	if err := c.redis.Ping(context.Background()).Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use Redis at %s: %w", options.Addr, err), c.redis.Close())
	}
	if options.Network != "unix" {
		conn, err := net.DialTimeout("tcp", options.Addr, callTime)
		if err != nil {
			return nil, errors.Join(err, c.redis.Close())
		}
		c.LocalIP = conn.LocalAddr().(*net.TCPAddr).IP.String()
		_ = conn.Close() // Nothing was written.
	}
	return c, nil
}

// Link returns the link's identity, which is the proposed one if no process has been before.
func (c *Client) Link(proposed []byte) ([]byte, error) {
	if err := c.redis.SetNX(context.Background(), c.prefix+"link", proposed, 0).Err(); err != nil {
		return nil, err
	}
	return c.redis.Get(context.Background(), c.prefix+"link").Bytes()
}

// Doubts lists the server's settings under which it may lose what it has acknowledged. It has none if it does not tell.
func (c *Client) Doubts() (doubts []string) {
	for _, wanted := range [][2]string{{"appendonly", "yes"}, {"appendfsync", "always"}, {"maxmemory-policy", "noeviction"}} {
		if value := c.redis.ConfigGet(context.Background(), wanted[0]).Val()[wanted[0]]; value != "" && value != wanted[1] {
			doubts = append(doubts, fmt.Sprintf("%s %s, not %s", wanted[0], value, wanted[1]))
		}
	}
	return doubts
}
