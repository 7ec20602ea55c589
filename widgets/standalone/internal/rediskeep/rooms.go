package rediskeep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/gamebook/gamebook/widgets/internal/room/keep"
)

var takeScript = redis.NewScript(`
local room, all = KEYS[1], KEYS[2]
local holders, me, mode, now, unused, limit, lasts = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7]
if redis.call('EXISTS', holders .. me) == 0 then return {'lapsed'} end
local holder, data = unpack(redis.call('HMGET', room, 'holder', 'data'))
if holder and mode == 'new' then return {'exists'} end
if not holder and mode == 'old' then return {'none'} end
if not holder then
	redis.call('ZREMRANGEBYSCORE', all, '-inf', now - unused)
	if redis.call('ZCARD', all) >= tonumber(limit) then return {'full'} end
elseif holder ~= me then
	local addr = redis.call('GET', holders .. holder)
	if addr then return {'elsewhere', holder, addr} end
end
redis.call('HSET', room, 'holder', me)
redis.call('ZADD', all, now, room)
if lasts ~= '0' then redis.call('EXPIRE', room, lasts) end
return {'taken', data or ''}`)

// writeScript writes all or nothing.
var writeScript = redis.NewScript(`
local holders, me = ARGV[1], ARGV[2]
if redis.call('EXISTS', holders .. me) == 0 then return 0 end
for _, room in ipairs(KEYS) do
	if redis.call('HGET', room, 'holder') ~= me then return 0 end
end
for i, room in ipairs(KEYS) do
	local data, lasts = ARGV[2*i+1], ARGV[2*i+2]
	redis.call('HSET', room, 'data', data)
	if lasts ~= '0' then redis.call('EXPIRE', room, lasts) end
end
return 1`)

var releaseScript = redis.NewScript(`
if redis.call('HGET', KEYS[1], 'holder') == ARGV[1] then redis.call('HSET', KEYS[1], 'holder', '-') end
return 1`)

var (
	modes    = map[keep.Mode]string{keep.Old: "old", keep.New: "new", keep.OldOrNew: "any"}
	refusals = map[string]error{"lapsed": keep.ErrNotNow, "exists": keep.ErrExists, "none": keep.ErrNoRoom, "full": keep.ErrFull}

	errLapsed = errors.New("this process has lost its lease, and the rooms go on from their last save")
)

func (c *Client) roomKey(key string) string { return c.prefix + "room:" + key }

// secondsKept is zero for ever.
func secondsKept(key string) int {
	if !keep.Expires(key) {
		return 0
	}
	return int(keep.Unused.Seconds())
}

// Take gets a room unless the lease of its holder lasts.
func (c *Client) Take(key string, mode keep.Mode) (keep.Lease, []byte, error) {
	me := c.current()
	if me.ctx.Err() != nil {
		return keep.Lease{}, nil, keep.ErrNotNow
	}
	answer, err := takeScript.Run(context.Background(), c.redis, []string{c.roomKey(key), c.prefix + "rooms"},
		c.holderKey(""), me.id, modes[mode], time.Now().Unix(), int(keep.Unused.Seconds()), keep.MaxRooms, secondsKept(key)).StringSlice()
	switch {
	case err != nil:
		return keep.Lease{}, nil, fmt.Errorf("%w: %w", keep.ErrNotNow, err)
	case answer[0] == "taken":
		return keep.Lease{Key: key, Holder: me.id, Context: me.ctx}, []byte(answer[1]), nil
	case answer[0] == "elsewhere":
		return keep.Lease{}, nil, &keep.Elsewhere{Addr: answer[2], Context: c.watch(answer[1])}
	default:
		return keep.Lease{}, nil, refusals[answer[0]]
	}
}

// Write is one call. Any failure ends the lease, so that no player is shown what may not have been saved.
func (c *Client) Write(rooms map[keep.Lease][]byte) error {
	me := c.current()
	keys, arguments := []string{}, []any{c.holderKey(""), me.id}
	for lease, data := range rooms {
		if lease.Holder == me.id { // Any other has ended.
			keys, arguments = append(keys, c.roomKey(lease.Key)), append(arguments, data, secondsKept(lease.Key))
		}
	}
	if len(keys) == 0 || me.ctx.Err() != nil {
		return errLapsed
	}
	isWritten, err := writeScript.Run(context.Background(), c.redis, keys, arguments...).Bool()
	if err == nil && !isWritten {
		err = errLapsed
	}
	if err != nil {
		me.end()
	}
	return err
}

// Release leaves the room with this process if it fails, to which guests are then relayed.
func (c *Client) Release(lease keep.Lease) {
	releaseScript.Run(context.Background(), c.redis, []string{c.roomKey(lease.Key)}, lease.Holder)
}
