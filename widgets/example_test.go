package widgets_test

import (
	"fmt"
	"time"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
)

// Outside a notebook, Show prints text.
func ExampleShow() {
	widgets.Show("plain text", []int{1, 2}, time.Second, scene.New(400, 200), widgets.NewKeyboard())
	// Output:
	// plain text
	// []int{1, 2}
	// 1s
	// [scene 400×200]
	// [keyboard]
}

func ExampleFrame() {
	frame := widgets.NewFrame()
	frame.Render("replaced")
	frame.Render(widgets.Markdown("**Scores**"))
	frame.Append(map[string]int{"left": 3, "right": 1})
	widgets.Show(frame)
	// Output:
	// **Scores**
	// map[string]int{"left": 3, "right": 1}
}

func ExampleStream() {
	for e := range widgets.Stream(widgets.Interval(time.Millisecond)) {
		tick := e.(widgets.Tick)
		if tick.N == 2 {
			break
		}
		fmt.Println(tick.N, tick.Every)
	}
	// Output:
	// 0 1ms
	// 1 1ms
}

func ExampleListen() {
	first := make(chan widgets.Tick)
	stop := widgets.Listen(func(e widgets.Event) {
		if tick := e.(widgets.Tick); tick.N == 0 {
			first <- tick
		}
	}, widgets.Interval(time.Millisecond))
	defer stop()
	widgets.Show(<-first)
	// Output: widgets.Tick{N: 0, Every: 1ms}
}
