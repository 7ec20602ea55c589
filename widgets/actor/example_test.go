package actor_test

import (
	"fmt"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
)

type Score struct{ points int }

func (s *Score) Handle(_ *actor.Context, msg any) {
	if n, ok := msg.(int); ok {
		s.points += n
	}
}

func (s *Score) View() any { return fmt.Sprint("Score: ", s.points) }

func Example() {
	score := actor.Start(&Score{})
	defer score.Stop()
	score.Send(2)
	score.Send(3)
	fmt.Println(actor.Call(score, func(s *Score) int { return s.points }))
	widgets.Show(score)
	// Output:
	// 5 <nil>
	// Score: 5
}

type Countdown struct{ done chan struct{} }

func (*Countdown) Init(c *actor.Context) { c.After(0, 3) }

func (d *Countdown) Handle(c *actor.Context, msg any) {
	if n := msg.(int); n > 0 {
		fmt.Println(n)
		c.After(time.Millisecond, n-1)
		return
	}
	c.Stop()
	close(d.done)
}

func ExampleContext_After() {
	done := make(chan struct{})
	actor.Start(&Countdown{done})
	<-done
	// Output:
	// 3
	// 2
	// 1
}
