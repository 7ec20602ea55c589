//go:build js

package standalone

import (
	"context"
	"fmt"
	"os"
	"syscall/js"

	"github.com/gamebook/gamebook/internal/tabs"
)

const shareRemark = "A link for friends needs a server: build this game without --web. Another tab of this browser can join it."

// window is how many messages a tab may have that it has not acknowledged.
const window = 16

// serve joins the site to worker.js, whose functions here must not block.
func serve(s *site) {
	if err := os.Setenv("GAMEBOOK_STORE", "/store"); err != nil {
		fail(err)
	}
	if err := s.enterFiles("/files"); err != nil {
		fail(err)
	}
	worker := js.Global().Get("gamebook")
	worker.Set("print", js.FuncOf(func(_ js.Value, args []js.Value) any {
		s.print(args[0].String(), []byte(args[1].String()))
		return nil
	}))
	page := s.books[0].open(tabs.NewPage(s))
	worker.Call("ready", js.FuncOf(func(_ js.Value, args []js.Value) any { return join(page, args[0], args[1].String()) }))
	select {}
}

// A port leads to a tab, as a tabs.Transport.
type port struct {
	js.Value
	ctx    context.Context
	credit chan struct{} // holds a value for each message that is not acknowledged
}

// join returns the functions that take a tab's messages.
func join(page *tabs.Page, to js.Value, secret string) map[string]any {
	ctx, leave := context.WithCancel(context.Background())
	p := &port{to, ctx, make(chan struct{}, window)}
	inputs := make(chan [2]string, 1024)
	go func() {
		tab := page.Join(fmt.Sprintf("%s%.12x", tabs.GuestPrefix, checksum([]byte(secret))), p)
		if tab == nil {
			p.Close("This game has as many tabs as it takes.")
			return
		}
		defer tab.Leave()
		for {
			select {
			case in := <-inputs:
				tab.Input(in[0], []byte(in[1]))
			case <-ctx.Done():
				return
			}
		}
	}()
	callback := func(f func(args []js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any { f(args); return nil })
	}
	return map[string]any{
		"leave": callback(func([]js.Value) { leave() }),
		"input": callback(func(args []js.Value) {
			if len(inputs) < cap(inputs) {
				inputs <- [2]string{args[0].String(), args[1].String()}
			}
		}),
		"acknowledge": callback(func(args []js.Value) {
			for range min(args[0].Int(), len(p.credit)) {
				<-p.credit
			}
		}),
	}
}

func (p *port) Send(m tabs.Message) error {
	select {
	case p.credit <- struct{}{}:
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
	if m.Widgets == nil {
		p.Call("postMessage", string(m.Data))
		return nil
	}
	data := js.Global().Get("Uint8Array").New(len(m.Data))
	js.CopyBytesToJS(data, m.Data)
	p.Call("postMessage", data, []any{data.Get("buffer")})
	return nil
}

func (p *port) Close(reason string) { p.Call("postMessage", map[string]any{"end": reason}) }
