package lab

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestACountIsPrintedSeldom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var printed []string
		c := &counter{print: func(line string) { printed = append(printed, line) }}
		for second := range 175 {
			if second == 40 {
				c.stop()
			}
			c.report(fmt.Sprint(second))
			time.Sleep(time.Second)
		}
		if want := []string{"0", "15", "30"}; !slices.Equal(printed, want) {
			t.Errorf("it printed %q, want %q", printed, want)
		}
	})
}
