package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

var faultSeed = flag.Uint64("fault-seed", 1, "picks the order of faults among several copies of a game")

// logRules are those of a game that lists its moves, and names the process that runs it.
const logRules = `type Log struct{ moves []string }

func (g *Log) Handle(_ *actor.Context, msg any) {
	if key, ok := msg.(widgets.KeyDown); ok {
		g.moves = append(g.moves, key.Key)
	}
}

func (g *Log) View() any { return fmt.Sprintf("pid=%d moves=%s;", os.Getpid(), strings.Join(append(g.moves, ""), ",")) }

func open(rooms.Room) any {
	keys := widgets.NewKeyboard()
	return widgets.Column(keys, actor.Start(&Log{}, keys))
}`

// logStart counts the program's starts, and has a hall only if told so, so that one build serves for both.
const logStart = `var page any
if os.Getenv("WITH_HALL") != "" {
	page = rooms.New(open)
} else {
	page = open(rooms.Room{})
}
store.Update("starts", func(n *int) { *n++; fmt.Fprintf(os.Stderr, "start %d.\n", *n) })
page`

var logPattern = regexp.MustCompile(`pid=(\d+) moves=([^;]*);`)

func startValkey(t testing.TB, addr, dir string) *labtest.Launcher {
	t.Helper()
	host, port, _ := net.SplitHostPort(addr)
	server := labtest.Start(t, exec.Command("valkey-server", "--bind", host, "--port", port, "--dir", dir, "--appendonly", "yes", "--appendfsync", "always", "--save", ""))
	server.Await("Valkey", func() bool { return strings.Contains(server.Output(), "Ready to accept") })
	return server
}

// A history is the longest list of moves that any guest has seen. Each list that is seen must fit it.
type history struct {
	t     *testing.T
	mu    sync.Mutex
	moves string
	pid   int // that showed those
}

func (h *history) see(text string) {
	match := logPattern.FindStringSubmatch(text)
	if match == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch moves := match[2]; {
	case strings.HasPrefix(h.moves, moves): // A guest may be behind.
	case strings.HasPrefix(moves, h.moves):
		h.moves = moves
		h.pid, _ = strconv.Atoi(match[1])
	default:
		h.t.Errorf("a move was lost, or two holders have both counted: %s showed …%s after …%s", match[1], moves[max(0, len(moves)-80):], h.moves[max(0, len(h.moves)-80):])
	}
}

func (h *history) now() (moves string, pid int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.moves, h.pid
}

func TestSeveralCopiesKeepARoomThroughFaults(t *testing.T) {
	slow(t)
	program := buildCells(t, "log", logRules, logStart)
	for name, hall := range map[string]string{"in a hall": "WITH_HALL=yes", "with no hall": "WITH_HALL="} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			playThroughFaults(t, program, hall)
		})
	}
}

func playThroughFaults(t *testing.T, program, hall string) {
	addr, dir := freeAddr(t), t.TempDir()
	valkey := startValkey(t, addr, dir)
	starts := 0
	start := func(at string) copyOfGame {
		c := startBuilt(t, "env", hall, program, "--redis", "redis://"+addr, "--addr", at)
		starts++
		c.awaitOutput(fmt.Sprintf("start %d.", starts))
		return c
	}
	var copies []copyOfGame
	var guests []*roomGuest
	seen, code := &history{t: t}, ""
	for i := range 3 {
		copies = append(copies, start("127.0.0.1:0"))
		guests = append(guests, startGuest(t, always(copies[i].link), strconv.Itoa(i), code, seen.see))
		if i == 0 && hall == "WITH_HALL=yes" {
			code = guests[0].newRoom()
		}
		guests[i].await("moves=")
	}

	// Moves go on through every fault. Each has its own name, which tells whose it is and after which fault.
	var mu sync.Mutex
	var moving sync.WaitGroup
	round := 0
	t.Cleanup(moving.Wait)
	moving.Go(func() {
		for n := 0; t.Context().Err() == nil; n++ {
			mu.Lock()
			name := fmt.Sprintf("r%dg%dn%d", round, n%3, n)
			mu.Unlock()
			guests[n%3].press(name)
			time.Sleep(15 * time.Millisecond)
		}
	})
	// playsOn waits for a move that is made from now on, by each of these guests.
	playsOn := func(who ...int) {
		mu.Lock()
		round++
		mu.Unlock()
		for _, i := range who {
			guests[i].await(fmt.Sprintf("r%dg%d", round, i))
		}
	}
	recovers := func(fault string, who ...int) {
		began := time.Now()
		playsOn(who...)
		t.Logf("%s: the room played again after %v", fault, time.Since(began).Round(time.Millisecond))
		if took := time.Since(began); took > 5*time.Second {
			t.Errorf("%s: the room played again only after %v", fault, took)
		}
	}
	holder := func() (index int, others []int) {
		_, pid := seen.now()
		index = slices.IndexFunc(copies, func(c copyOfGame) bool { return c.process.Pid == pid })
		return index, []int{(index + 1) % 3, (index + 2) % 3}
	}
	random := rand.New(rand.NewPCG(*faultSeed, uint64(len(hall))))
	faults := []func(){
		func() {
			i, others := holder()
			copies[i].Signal(os.Kill)
			recovers("the holder is killed", others...)
			copies[i] = start(copies[i].URL().Host)
		},
		func() {
			i, others := holder()
			must(t, copies[i].process.Signal(syscall.SIGSTOP))
			defer func() { must(t, copies[i].process.Signal(syscall.SIGCONT)) }()
			recovers("the holder is stopped past its lease", others...)
		},
		func() {
			valkey.Signal(os.Kill)
			valkey = startValkey(t, addr, dir)
			recovers("Valkey is killed and restarted", 0, 1, 2)
		},
		func() {
			guests[random.IntN(3)].cut()
			recovers("a guest's connection is cut", 0, 1, 2)
		},
	}
	for _, i := range random.Perm(len(faults)) {
		playsOn(0, 1, 2)
		faults[i]()
	}
	playsOn(0, 1, 2)
	moves, _ := seen.now()
	for _, g := range guests {
		g.await("moves=" + moves)
	}
}
