// Package actor runs a game as a value that handles one message at a time.
//
//	type Game struct{ y, dy float64 }
//
//	func (g *Game) Handle(c *actor.Context, msg any) {
//		switch msg.(type) {
//		case widgets.KeyDown:
//			g.dy = -3
//		case widgets.Tick:
//			g.dy += 0.2
//			g.y = min(g.y+g.dy, 95)
//		}
//	}
//
//	func (g *Game) View() any {
//		return scene.New(200, 100, scene.Circle{X: 50, Y: g.y, R: 5})
//	}
//
//	keys := widgets.NewKeyboard()
//	game := actor.Start(&Game{}, keys, widgets.Interval(time.Second/60))
//	widgets.Show(keys, game)
//
// Init, Handle, the views and the functions given to [Call] and [Do] all run on the
// actor's goroutine, so the state needs no lock as long as nothing else touches
// it. In a notebook, redefined code takes over between two messages.
//
// A panic in Init, Handle or View is shown once; the state stays as the panic
// left it and the actor goes on. After three in five seconds the actor pauses,
// keeping its messages, until a cell redefines code.
package actor

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/inspect"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A Handler is an actor's state. Handle gets the events of its sources, the
// messages sent to it and those of its timers, in the order of their times. To
// change the state it needs a pointer receiver.
type Handler interface {
	Handle(c *Context, msg any)
}

// An Initializer is a Handler that prepares itself. Init runs once, before the
// first message.
type Initializer interface {
	Init(c *Context)
}

// A Viewer is a Handler with something to show. View is called after Init, a
// message, each [Call] or [Do], each redefinition of code and each turn of a knob.
// Messages that come within a few milliseconds share one call. Its result is drawn
// at once, as by [widgets.Frame.Render], so it may share memory with the state.
type Viewer = widgets.Viewer

// A PrivateViewer is a Handler that shows tabs pictures of their own, such as a
// hand of cards. ViewFor is called whenever View would be, and when a tab comes,
// for each tab that shows the actor. Its result takes the place of View's in that
// tab, as by [widgets.Frame.RenderTo]. Return nil for a tab that is to see View's,
// which is drawn once for all of them.
type PrivateViewer interface {
	ViewFor(origin widgets.Origin) any
}

// These are unexported so that Actor exports no field.
type (
	widget     = tree.Ref
	insideRef  = probe.Ref
	inspectRef = inspect.Ref
)

// An Actor is a running Handler, and displays as its view. Its methods are safe
// for concurrent use. Make one with [Start].
type Actor struct {
	widget
	insideRef
	inspectRef
	service *loop.Loop
	saver   probe.Saver // nil unless a room keeps the state

	// The rest belongs to turns. The host may put a value of another type into
	// handler between two of them, so nothing is remembered about it.
	handler  Handler
	context  Context
	mistakes []string
	shared   []tree.Picture // of View
	tuned    uint64         // the serial of the knobs when that was drawn
}

// Start runs h as an actor that is subscribed to the sources, and returns after
// Init and the first View. The actor runs until it is stopped, or the calling
// cell is run again or deleted; its last picture stays.
//
// Mistakes that compile, such as a View with the wrong result type, get a
// notice. Start panics if h or a source is nil.
func Start(h Handler, sources ...widgets.Source) *Actor {
	if v := reflect.ValueOf(h); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		panic(errors.New("actor: Start needs a Handler such as &Game{}, got nil"))
	}
	// A replay gets the actor that was started when the message was first handled.
	if a, _ := scope.Ask("actor.Start", func() (*Actor, error) { return start(h, sources), nil }, func() (*Actor, error) { return nil, nil }); a != nil {
		return a
	}
	return newStopped()
}

func start(h Handler, sources []widgets.Source) *Actor {
	frame := tree.NewFrame()
	a := &Actor{widget: tree.RefTo(frame), service: loop.New("actor", frame, mailbox.FeedsOf(sources)), handler: h}
	a.insideRef = probe.RefTo(&probe.Actor{Service: a.service, Handler: &a.handler, Context: &a.context})
	a.inspectRef = a.newInspectRef()
	probe.EnvOf(&a.context).World = a.service.Box
	a.context.Seed(rand.Uint64())
	if room, ok := scope.Current().Room.(probe.Room); ok {
		a.saver = room.AdoptActor(probe.Of(a))
	}
	a.service.Start(loop.Behavior{
		Begin:     a.begin,
		Handle:    a.handle,
		Redefined: a.redefined,
		Changed:   a.draw,
		Redraw:    a.redraw,
		Roots:     a.roots,
		End:       func() { a.tell(probe.Observer.Ended) },
	})
	return a
}

func newStopped() *Actor {
	stopped := loop.New("actor", nil, nil)
	stopped.Box.Close()
	a := &Actor{widget: tree.RefTo(tree.NewFrame()), insideRef: probe.RefTo(&probe.Actor{Service: stopped}), service: stopped}
	a.inspectRef = a.newInspectRef()
	return a
}

// Send queues msg for Handle and returns. A stopped actor ignores it.
//
// With 65,536 messages waiting, Send waits for room. If none comes in a second,
// messages are dropped, with a notice, until the actor catches up.
func (a *Actor) Send(msg any) { a.service.Send(msg) }

// Stop ends the actor and drops the messages that it has not begun to handle.
// It waits up to a second for the one in hand, unless the actor itself is the
// caller. Stopping again does nothing.
func (a *Actor) Stop() { a.service.Stop() }

func (a *Actor) begin() {
	if a.saver != nil {
		// The function that opens a room may be older than the state's type.
		bridge.Current().Upgrade(&a.handler)
	}
	a.reportMistakes()
	if h, ok := a.handler.(Initializer); ok {
		a.service.Guard("Init", func() { h.Init(&a.context) })
	}
	a.save(probe.Saver.Begun)
}

// save passes news to the room, if there is one.
func (a *Actor) save(news func(probe.Saver)) {
	if a.saver != nil {
		news(a.saver)
	}
}

// tell passes news to the timeline, if there is one.
func (a *Actor) tell(news func(probe.Observer)) {
	if observer := probe.Of(a).Observer; observer != nil {
		news(observer)
	}
}

func (a *Actor) handle(item *mailbox.Item) {
	a.save(probe.Saver.Changing)
	a.tell(func(o probe.Observer) { o.Handling(item) })
	if item.Kind == mailbox.Input {
		probe.Of(a).Standing.Add(item.Value)
	}
	a.service.Guard("Handle", func() { a.handler.Handle(&a.context, item.Value) })
	a.tell(probe.Observer.Handled)
}

func (a *Actor) redefined() {
	a.reportMistakes()
	a.tell(probe.Observer.Redefined)
}

func (a *Actor) roots(move func(any)) {
	move(&a.handler)
	a.tell(func(o probe.Observer) { o.Roots(move) })
}

func (a *Actor) redraw() {
	whole := a.tuned != knobs.Serial()
	a.tell(func(o probe.Observer) { whole = o.Refresh() || whole })
	if whole {
		a.draw()
	} else {
		a.drawPrivate()
	}
}

// draw keeps the last good picture for all if View panics.
func (a *Actor) draw() {
	a.save(probe.Saver.Changed)
	a.tuned = knobs.Serial()
	if h, ok := a.handler.(Viewer); ok {
		a.service.Guard("View", func() {
			var shared []tree.Picture
			if view := h.View(); view != nil {
				shared = append(shared, tree.Capture(view))
			}
			a.shared = shared
		})
	} else {
		a.shared = nil
	}
	inspect.Of(a).Drawn()
	a.drawPrivate()
}

// drawPrivate shows the picture for all to the tabs that a panic leaves without
// their own.
func (a *Actor) drawPrivate() {
	frame := tree.Of(a)
	var own map[string]tree.Picture
	if h, ok := a.handler.(PrivateViewer); ok {
		own = map[string]tree.Picture{}
		a.service.Guard("ViewFor", func() {
			for _, origin := range frame.Audience() {
				if view := h.ViewFor(widgets.Origin(origin)); view != nil {
					own[origin] = tree.Capture(view)
				}
			}
		})
	}
	shared := a.shared
	a.tell(func(o probe.Observer) { shared, own = o.Overlay(shared, own) })
	tree.Publish(func() { frame.Replace(shared, own) })
}

// reportMistakes gives a notice for each mistake that is new.
func (a *Actor) reportMistakes() {
	found := mistakesOf(reflect.TypeOf(a.handler))
	for _, mistake := range found {
		if !slices.Contains(a.mistakes, mistake) {
			a.service.Notice(mistake)
		}
	}
	a.mistakes = found
}
