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

// take reports whether the address had any left.
func (a *allowance) take(address string) bool {
	now := time.Now()
	if a.paidAt == nil {
		a.paidAt = map[string]time.Time{}
	}
	if now.Sub(a.swept) > time.Minute {
		a.swept = now
		maps.DeleteFunc(a.paidAt, func(_ string, at time.Time) bool { return at.Before(now) })
	}
	debt := max(0, a.paidAt[address].Sub(now)) + a.price()
	if debt > time.Minute {
		return false
	}
	a.paidAt[address] = now.Add(debt)
	return true
}

// giveBack undoes take.
func (a *allowance) giveBack(address string) {
	if at, ok := a.paidAt[address]; ok {
		a.paidAt[address] = at.Add(-a.price())
	}
}
