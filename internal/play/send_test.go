package play

import (
	"fmt"
	"strings"
	"testing"
)

// The sizes cross each at which a frame's header changes, or the library takes over.
func TestMessagesOfAnySizeArriveWhole(t *testing.T) {
	f := newFixture(t, "")
	guest := f.join("guest")
	for _, around := range []int{126, maxEagerBytes, 1 << 16} {
		for size := around - 40; size <= around; size++ {
			text := fmt.Sprint(size%2, strings.Repeat(string(rune('a'+size%26)), size))
			f.publish("game", text, nil)
			guest.readUntil(text)
		}
	}
}
