package room

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/court"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// The names of these types and their fields are in testdata/format1.room.
type (
	card  struct{ rank int }
	alarm struct{ word string }
	table struct {
		court court.Court
		cards []*card
		top   *card // one of those
		last  any
		held  int
	}
)

func (g *table) Init(c *actor.Context) { c.Seed(7) }

func (g *table) Handle(c *actor.Context, msg any) {
	g.court.Handle(c, msg)
	switch msg := msg.(type) {
	case alarm:
		g.last = msg
	case widgets.KeyUp:
		g.held--
	case widgets.KeyDown:
		g.held++
		switch msg.Key {
		case "draw":
			g.top = &card{c.Rand().IntN(100)}
			g.cards, g.last = append(g.cards, g.top), *g.top
		case "raise":
			if g.top != nil {
				g.top.rank += 100
			}
		case "alarm":
			c.After(100*time.Millisecond, alarm{"ring"})
		}
	}
}

func (g *table) View() any {
	var ranks []int
	for _, c := range g.cards {
		ranks = append(ranks, c.rank)
	}
	return fmt.Sprintf("cards=%v last=%v held=%d", ranks, g.last, g.held)
}

// notices is a host that keeps what the author is told.
type notices struct {
	bridge.Standalone
	mu   sync.Mutex
	text string
}

func (n *notices) Notice(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text += text + "\n"
}

func (n *notices) expect(t *testing.T, want string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if strings.Count(n.text, want) != 1 {
		t.Errorf("the author was told %q, want %q once", n.text, want)
	}
}

func listen(t *testing.T) *notices {
	n := &notices{}
	t.Cleanup(bridge.Attach(n))
	return n
}

// A disk outlasts the programs of a test. Its hook comes before each write, and may fail it.
type disk struct {
	keep.Memory
	hook func() error
}

func (d *disk) Write(rooms map[keep.Lease][]byte) error {
	if d.hook != nil {
		if err := d.hook(); err != nil {
			return err
		}
	}
	return d.Memory.Write(rooms)
}

func (d *disk) put(key string, data []byte) {
	_, _, _ = d.Take(key, keep.OldOrNew)
	_ = d.Memory.Write(map[keep.Lease][]byte{{Key: key}: data})
}

func (d *disk) get(key string) []byte {
	_, data, _ := d.Take(key, keep.Old)
	return data
}

// A process writes nothing once it is dead.
type process struct {
	*disk
	mu     sync.Mutex
	isDead bool
}

func (p *process) Write(rooms map[keep.Lease][]byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDead {
		return nil
	}
	return p.disk.Write(rooms)
}

// launch runs cells as a built program does. kill gives it no time to save.
func launch(t *testing.T, d *disk, cells func()) (kill func()) {
	t.Helper()
	life, end := context.WithCancel(context.Background())
	p := &process{disk: d}
	kill = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.isDead = true
		end()
	}
	t.Cleanup(kill)
	home, err := NewHome(&keep.Store{Backend: p}, "game", nil)
	if err != nil {
		t.Fatal(err)
	}
	scope.Current().With(func(s *scope.Settings) { s.Room, s.Life = home, life }).Run(cells)
	return kill
}

func playing(state actor.Handler) any {
	keys := widgets.NewKeyboard()
	return widgets.Column(keys, actor.Start(state, keys))
}

type shownHall struct{ tree.Ref }

func launchHall[State any, P interface {
	*State
	actor.Handler
}](t *testing.T, d *disk) (hall shownHall, kill func()) {
	t.Helper()
	kill = launch(t, d, func() {
		hall.Ref = tree.RefTo(NewHall(false, func(string) any { return playing(P(new(State))) }).Frame)
	})
	return hall, kill
}

func press(tab *widgetstest.Tab, widget any, keys ...string) {
	keyboard := widgetstest.Find[*widgets.Keyboard](tab, widget)
	tab.Enable(keyboard)
	for _, key := range keys {
		tab.Press(keyboard, key)
	}
}

func sees(tab *widgetstest.Tab, widget any, want string) {
	tab.Wait(widget, func(v widgetstest.View) bool { return strings.Contains(v.Text, want) })
}

func TestKillsChangeNothingOfAGame(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		d, tab := &disk{}, widgetstest.NewTab(t)
		defer tab.Close()
		var unbroken any
		defer launch(t, &disk{}, func() { unbroken = playing(&table{}) })()
		hall, kill := launchHall[table](t, d)
		defer func() { kill() }()
		code := tab.NewRoom(hall)
		for _, step := range rapid.SliceOf(rapid.SampledFrom([]string{"draw", "raise", "kill"})).Draw(r, "steps") {
			if step == "kill" {
				kill()
				hall, kill = launchHall[table](t, d)
				tab.EnterRoom(hall, code)
			} else {
				press(tab, hall, step)
				press(tab, unbroken, step)
			}
			_, want, _ := strings.Cut(tab.View(unbroken).Text, "cards=")
			if got := tab.View(hall).Text; !strings.HasSuffix(got, want) {
				r.Fatalf("after %s the room shows %q, want %q", step, got, want)
			}
		}
	})
}

// The file was written by the first version, with two cards drawn, a key held and an alarm set. It must never change.
func TestFormat1StillLoads(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1.room")
	if err != nil {
		t.Fatal(err)
	}
	d, tab := &disk{}, widgetstest.NewTab(t)
	d.put("game/1/CFGHJKLM", saved)
	hall, _ := launchHall[table](t, d)
	tab.EnterRoom(hall, "CFGHJKLM")
	sees(tab, hall, "cards=[26 29] last={ring} held=0")
	press(tab, hall, "raise", "draw")
	sees(tab, hall, "cards=[26 129 11]")
}

func TestARoomThatCannotBeRestoredIsKept(t *testing.T) {
	good, err := os.ReadFile("testdata/format1.room")
	if err != nil {
		t.Fatal(err)
	}
	changed := func(old, text string) []byte {
		lines, _, _ := split(good)
		return join([][]byte{bytes.Replace(lines[0], []byte(old), []byte(text), 1)}, "")
	}
	for cause, saved := range map[string][]byte{
		"what was saved is damaged":    good[:len(good)-9],
		"it has format 2":              bytes.Replace(good, []byte("room 1"), []byte("room 2"), 1),
		"the field room.table.held":    changed(`"held":1`, `"held":"one"`),
		"the field timers[0].message ": changed(`"@type":"alarm"`, `"@type":"gong"`),
	} {
		t.Run(cause, func(t *testing.T) {
			d, tab, told := &disk{}, widgetstest.NewTab(t), listen(t)
			d.put("game/1/CFGHJKLM", saved)
			hall, _ := launchHall[table](t, d)
			tab.EnterRoom(hall, "CFGHJKLM")
			sees(tab, hall, brokenRoom)
			told.expect(t, "Room CFGHJKLM cannot be restored, as "+cause)
			tab.NewRoom(hall)
			sees(tab, hall, "cards=[]")

			d.put("game", saved)
			var game any
			launch(t, d, func() { game = playing(&table{}) })
			press(tab, game, "draw")
			told.expect(t, "The saved game cannot be restored, as "+cause)
			aside := told.text[strings.Index(told.text, "game/unrestored-"):][:len("game/unrestored-")+8]
			if !bytes.Equal(d.get("game/1/CFGHJKLM"), saved) || !bytes.Equal(d.get(aside), saved) {
				t.Error("what was saved has not been kept")
			}
		})
	}
}

type wired struct {
	table
	line chan int
}

func (w *wired) Init(*actor.Context) { w.line = make(chan int) }

func TestAStateThatCannotBeSavedIsNamedAtTheStart(t *testing.T) {
	tab, told := widgetstest.NewTab(t), listen(t)
	hall, _ := launchHall[wired](t, &disk{})
	tab.NewRoom(hall)
	told.expect(t, "This game is not saved, as the field room.wired.line")
	tab.LeaveRoom(hall)
	tab.NewRoom(hall)
	press(tab, hall, "alarm")
	sees(tab, hall, "last={ring}")
	told.expect(t, "This game is not saved")
}

func TestAFullDiskLosesNothingThatWasSaved(t *testing.T) {
	d, tab, told := &disk{}, widgetstest.NewTab(t), listen(t)
	var isFull atomic.Bool
	d.hook = func() error {
		if isFull.Load() {
			return errors.New("no space left on device")
		}
		return nil
	}
	hall, kill := launchHall[table](t, d)
	code := tab.NewRoom(hall)
	press(tab, hall, "draw")
	before := tab.View(hall).Text
	isFull.Store(true)
	press(tab, hall, "raise", "raise")
	sees(tab, hall, "cards=[2")
	told.expect(t, "Rooms cannot be saved: no space left on device")
	kill()
	hall, _ = launchHall[table](t, d)
	tab.EnterRoom(hall, code)
	sees(tab, hall, before)
}

type sticky struct{ table }

var unstick chan struct{}

func (s *sticky) Handle(c *actor.Context, msg any) {
	if key, ok := msg.(widgets.KeyDown); ok && key.Key == "stick" {
		<-unstick
	}
	s.table.Handle(c, msg)
}

func TestAMoveInHandIsWithheldAndStopsOnlyItsRoom(t *testing.T) {
	unstick = make(chan struct{})
	hall, _ := launchHall[sticky](t, &disk{})
	ann, bo := widgetstest.NewTab(t), widgetstest.NewTab(t)
	ann.NewRoom(hall)
	stuck, opened := tree.Of(widgetstest.Find[*widgets.Keyboard](ann, hall)), make(chan struct{})
	stuck.Input(tree.Input{Action: tree.Down, Origin: string(ann.Origin()), Key: "stick"})
	for !stuck.Withholds(func() { close(opened) }) {
		runtime.Gosched()
	}
	bo.NewRoom(hall)
	press(bo, hall, "alarm")
	sees(bo, hall, "last={ring}")
	close(unstick)
	<-opened
}

func TestNewRoomsAreLimitedByAddress(t *testing.T) {
	var hall *Hall
	launch(t, &disk{}, func() { hall = NewHall(true, func(string) any { return "inside" }) })
	view := func(n int, address string) string {
		origin := fmt.Sprint(tree.GuestOrigin, n)
		hall.Receive(tree.Input{Action: tree.On, Origin: origin, From: address})
		<-hall.Settled()
		return hall.Frame.Plain(hall.Frame.PicturesFor(origin))
	}
	var views []string
	for n := range newPerMinute + 1 {
		views = append(views, strings.TrimSpace(view(n, "192.0.2.1")))
	}
	views = append(slices.Compact(views), strings.TrimSpace(view(100, "192.0.2.2")))
	if want := []string{"inside", tooManyNew, "inside"}; !slices.Equal(views, want) {
		t.Errorf("got %q, want %q", views, want)
	}
}
