package room

import (
	"maps"
	"time"
)

// An allowance lets each address do something so many times at once, and as many again each minute.
type allowance struct {
	count  int
	paidAt map[string]time.Time // when all that an address has used has grown back
	swept  time.Time
}

func (a *allowance) price() time.Duration { return time.Minute / time.Duration(a.count) }

// has reports whether the address has any left.
func (a *allowance) has(address string) bool {
	return time.Until(a.paidAt[address]) <= time.Minute-a.price()
}

// charge counts one. What an address has overdrawn, by asking for many at once, it waits for later.
func (a *allowance) charge(address string) {
	now := time.Now()
	if a.paidAt == nil {
		a.paidAt = map[string]time.Time{}
	}
	if now.Sub(a.swept) > time.Minute {
		a.swept = now
		maps.DeleteFunc(a.paidAt, func(_ string, at time.Time) bool { return at.Before(now) })
	}
	a.paidAt[address] = now.Add(max(0, a.paidAt[address].Sub(now)) + a.price())
}
