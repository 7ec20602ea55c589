package court_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/court"
)

const grace = 10 * time.Second

var origins = []widgets.Origin{"a", "b", "c", "d", "e"}

// A machine takes random steps on a court in a real actor, and knows by other
// means who should have a place and whether a match should be under way.
type machine struct {
	*testing.T
	random *rand.Rand
	game   *actor.Actor
	steps  []string

	placed map[widgets.Origin]bool
	joined map[widgets.Origin]bool      // by the lobby, for the tabs that are known
	gone   map[widgets.Origin]time.Time // for those within their grace
	// What the players have asked for.
	running, paused bool
	restarted       bool // in the last step
}

func TestStateMachine(t *testing.T) {
	phases := map[[2]court.Phase]bool{}
	for seed := range uint64(150) {
		synctest.Test(t, func(t *testing.T) {
			start := court.New(1 + int(seed%3))
			start.Grace = grace
			m := &machine{
				T: t, random: rand.New(rand.NewPCG(seed, 0)), game: actor.Start(&table{start}), steps: []string{fmt.Sprint("seed ", seed)},
				placed: map[widgets.Origin]bool{}, joined: map[widgets.Origin]bool{}, gone: map[widgets.Origin]time.Time{},
			}
			defer m.game.Stop()
			for range 100 {
				before := m.court()
				was := fmt.Sprintf("%#v", before)
				m.step(before)
				after := m.court()
				m.require(fmt.Sprintf("%#v", before) == was, "a copy changed with the original")
				m.checkChange(before, after)
				m.checkState(after)
				phases[[2]court.Phase{before.Phase(), after.Phase()}] = true
			}
		})
	}
	want := map[[2]court.Phase]bool{}
	for from, next := range map[court.Phase][]court.Phase{
		court.Waiting: {court.Waiting, court.Ready},
		court.Ready:   {court.Waiting, court.Ready, court.Playing},
		court.Playing: {court.Playing, court.Paused, court.Over},
		court.Paused:  {court.Playing, court.Paused, court.Over},
		court.Over:    {court.Waiting, court.Ready, court.Playing, court.Over},
	} {
		for _, to := range next {
			want[[2]court.Phase{from, to}] = true
		}
	}
	if !maps.Equal(phases, want) {
		t.Errorf("the phase changed as in %v, want %v", phases, want)
	}
}

func (m *machine) require(ok bool, format string, args ...any) {
	m.Helper()
	if !ok {
		m.Fatalf("%s\nafter: %s\n%+v", fmt.Sprintf(format, args...), strings.Join(m.steps, "; "), m.court())
	}
}

func (m *machine) court() court.Court {
	c, err := actor.Call(m.game, func(g *table) court.Court { return g.Court })
	if err != nil {
		m.Fatal(err)
	}
	return c
}

func (m *machine) do(f func(*table)) {
	if err := actor.Do(m.game, f); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) step(c court.Court) {
	who := origins[m.random.IntN(len(origins))]
	seated := len(c.SeatsOf(who)) > 0
	_, isAway := m.gone[who]
	_, isKnown := m.joined[who]
	actions := []string{"join", "join", "join", "watch", "drop", "wait", "start", "start", "restart", "pause", "resume", "finish", "bot", "no bots", "second seat"}
	action := actions[m.random.IntN(len(actions))]
	complete := !slices.ContainsFunc(c.Seats(), func(p court.Player) bool { return p.Name == "" || p.Away })
	m.steps = append(m.steps, fmt.Sprint(who, " ", action))
	m.restarted = false
	var did bool
	switch action {
	case "join", "watch":
		m.game.Send(widgets.Presence{Origin: who, Name: string(who), Here: true, Joined: action == "join"})
		m.joined[who], m.placed[who] = action == "join", action == "join"
		delete(m.gone, who)
	case "drop":
		m.game.Send(widgets.Presence{Origin: who})
		if !m.placed[who] {
			delete(m.joined, who)
		} else if !isAway {
			m.gone[who] = time.Now()
		}
	case "wait":
		time.Sleep(time.Duration(m.random.Int64N(int64(grace))))
		for origin, since := range m.gone {
			if time.Since(since) >= grace {
				delete(m.gone, origin)
				delete(m.joined, origin)
				m.placed[origin] = false
			}
		}
	case "start":
		m.do(func(g *table) { did = g.Start(who) })
		m.require(did == (seated && complete && !m.running), "Start gave %v", did)
		m.running = m.running || did
	case "restart":
		m.do(func(g *table) { did = g.Restart(who) })
		m.require(did == (seated && complete && m.running), "Restart gave %v", did)
		m.paused, m.restarted = m.paused && !did, did
	case "pause", "resume":
		pause := action == "pause"
		m.do(func(g *table) { did = pause && g.Pause(who) || !pause && g.Resume(who) })
		m.require(did == (seated && m.running && m.paused != pause), "%s gave %v", action, did)
		m.paused = m.paused != did
	case "finish":
		winner := m.random.IntN(len(c.Seats()))
		m.do(func(g *table) { g.Finish(winner) })
		r := m.court().Result()
		m.require(!m.running || slices.Equal(r.Winners, []int{winner}) && !r.Forfeit && m.court().Phase() == court.Over, "the result is %+v", r)
		m.running, m.paused = false, false
	case "bot":
		m.do(func(g *table) { did = g.AddBot("") })
		m.require(did == slices.Contains(c.Seats(), court.Player{}), "AddBot gave %v", did)
	case "no bots":
		m.do(func(g *table) { g.RemoveBots() })
	case "second seat":
		if isKnown && seated {
			m.do(func(g *table) { g.Join(who, "") })
		}
	}
}

func (m *machine) checkChange(before, after court.Court) {
	var left, stayed []int
	for i, p := range before.Seats() {
		now := after.Seats()[i]
		if p.Origin != "" && m.placed[p.Origin] {
			m.require(now.Origin == p.Origin, "%s lost seat %d without leaving", p.Origin, i)
		}
		if now.Origin != p.Origin || now.Bot != p.Bot {
			left = append(left, i)
		} else {
			stayed = append(stayed, i)
		}
	}
	if m.restarted {
		m.require(after.Result().Players == nil, "a restart left a result")
		m.require(!slices.ContainsFunc(after.Seats(), func(p court.Player) bool { return p.Bot }) ||
			!slices.ContainsFunc(after.Line(), func(p court.Player) bool { return !p.Away }), "a bot kept its seat from a person")
	} else if m.running && len(left) > 0 {
		m.running, m.paused = false, false
		r := after.Result()
		m.require(r.Forfeit && len(r.Winners) < len(r.Players), "leaving gave %+v", r)
		for _, seat := range stayed {
			m.require(slices.Contains(r.Winners, seat), "seat %d stayed and has not won", seat)
			if origin := after.Seats()[seat].Origin; origin != "" && after.Phase() == court.Over {
				m.require(strings.HasPrefix(after.Message(origin), "You won"), "%s is told %q", origin, after.Message(origin))
			}
		}
	}
	// The line keeps its order, and nobody is seated past one who is here.
	var waiting []widgets.Origin
	passed := false
	for _, p := range before.Line() {
		stays := slices.ContainsFunc(after.Line(), func(q court.Player) bool { return q.Origin == p.Origin })
		m.require(!passed || len(after.SeatsOf(p.Origin)) == 0, "%s jumped the line", p.Origin)
		if stays {
			m.require(after.Line()[len(waiting)].Origin == p.Origin, "the line changed its order")
			passed = passed || !after.Line()[len(waiting)].Away
			waiting = append(waiting, p.Origin)
		}
	}
}

func (m *machine) checkState(c court.Court) {
	for _, origin := range origins {
		is := func(p court.Player) bool { return p.Origin == origin }
		_, isKnown := m.joined[origin]
		inLine := len(slices.DeleteFunc(c.Line(), func(p court.Player) bool { return !is(p) }))
		places := min(1, len(c.SeatsOf(origin))) + inLine
		m.require(places <= 1 && (places == 1) == m.placed[origin], "%s has %d places", origin, places)
		m.require(slices.ContainsFunc(c.Spectators(), is) == (isKnown && !m.placed[origin]), "%s is wrongly a spectator, or not", origin)
		m.require(c.Message(origin) != "", "%s is told nothing", origin)
	}
	for _, p := range slices.Concat(c.Seats(), c.Line()) {
		m.require(p.Away == slices.Contains(slices.Collect(maps.Keys(m.gone)), p.Origin), "%+v is wrongly away, or not", p)
	}
	has := func(players []court.Player, f func(court.Player) bool) bool { return slices.ContainsFunc(players, f) }
	open, away := slices.Contains(c.Seats(), court.Player{}), has(c.Seats(), func(p court.Player) bool { return p.Away })
	if has(c.Line(), func(p court.Player) bool { return !p.Away }) {
		m.require(!open && (m.running || !has(c.Seats(), func(p court.Player) bool { return p.Bot })), "somebody waits for a seat that is free")
	}
	phase := c.Phase()
	m.require((phase == court.Playing) == (m.running && !m.paused && !away), "the phase is %v", phase)
	m.require((phase == court.Paused) == (m.running && (m.paused || away)), "the phase is %v", phase)
	m.require(phase != court.Ready || !open && !away, "ready without all players")
	m.require(phase != court.Waiting || open || away, "waiting for nobody")
	m.require(phase != court.Over || c.Result().Players != nil, "over without a result")
}
