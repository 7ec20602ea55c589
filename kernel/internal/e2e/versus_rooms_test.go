package e2e

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// roomPong is the game of testdata/colyseus/server.js. It also counts its ticks, and those that are a tick late or missed.
const roomPong = `var ticks, lateTicks atomic.Int64

type Pong struct {
	court        court.Court
	x, y, dx, dy float64
	paddles      [2]float64
	ways         [2]float64
	scores       [2]int
	due          int64
}

func (g *Pong) Handle(c *actor.Context, msg any) {
	g.court.Handle(c, msg)
	switch msg := msg.(type) {
	case widgets.KeyDown:
		for _, seat := range g.court.SeatsOf(msg.Origin) {
			g.ways[seat] = 4
			if msg.Key == "ArrowUp" {
				g.ways[seat] = -4
			}
		}
	case widgets.KeyUp:
		for _, seat := range g.court.SeatsOf(msg.Origin) {
			g.ways[seat] = 0
		}
	case widgets.Tick:
		g.count(int64(msg.Every))
		g.step()
	}
}

func (g *Pong) count(every int64) {
	now := time.Now().UnixNano()
	g.due = min(now, cmp.Or(g.due, now)+every)
	behind := (now - g.due) / every
	missed := max(0, behind-2)
	g.due += missed * every
	ticks.Add(1 + missed)
	lateTicks.Add(min(behind, 1) + missed)
}

func (g *Pong) step() {
	for i := range g.paddles {
		g.paddles[i] = max(0, min(160, g.paddles[i]+g.ways[i]))
	}
	g.x, g.y = g.x+g.dx, g.y+g.dy
	if g.y < 8 || g.y > 192 {
		g.dy = -g.dy
	}
	if g.x < 8 || g.x > 392 {
		side := int(g.x / 300)
		g.dx = -g.dx
		if math.Abs(g.y-g.paddles[side]-20) > 28 {
			g.scores[1-side]++
			g.x = 200
		}
	}
}

func (g *Pong) View() any {
	return scene.New(400, 200, scene.Circle{X: g.x, Y: g.y, R: 8},
		scene.Rect{Y: g.paddles[0], W: 2, H: 40}, scene.Rect{X: 398, Y: g.paddles[1], W: 2, H: 40},
		scene.Text{X: 200, Y: 20, Text: strconv.Itoa(g.scores[0]) + " : " + strconv.Itoa(g.scores[1])})
}`

const roomPongHall = `reports := make(chan os.Signal, 1)
signal.Notify(reports, syscall.SIGUSR1)
go func() {
	for range reports {
		fmt.Fprintln(os.Stderr, "ticks", ticks.Load(), lateTicks.Load())
	}
}()
rooms.New(func(rooms.Room) any {
	keys := widgets.NewKeyboard()
	game := &Pong{x: 200, y: 100, dx: 3, dy: 2, paddles: [2]float64{80, 80}}
	return widgets.Column(keys, actor.Start(game, keys, widgets.Interval(time.Second/60)))
})`

const (
	busyRooms = 100
	// Node compiles its hot code and sizes its heap in the first seconds.
	warmTime, measuredTime = 5 * time.Second, 10 * time.Second
)

// A load is what a server took for each room.
type load struct{ cpu, kiB, pictures float64 }

// measureLoad takes the server's memory before its rooms, and a count of the pictures that its guests have got.
func measureLoad(b *testing.B, pid int, idleMiB float64, pictures func() (int64, time.Time)) load {
	first, from := pictures()
	cpu, began := cpuTime(b, pid), time.Now()
	time.Sleep(measuredTime)
	cpu, took := cpuTime(b, pid)-cpu, time.Since(began)
	last, to := pictures()
	return load{
		cpu: cpu.Seconds() / took.Seconds() * 1000 / busyRooms, kiB: (residentMiB(b, pid) - idleMiB) * 1024 / busyRooms,
		pictures: float64(last-first) / to.Sub(from).Seconds() / (2 * busyRooms),
	}
}

func (c copyOfGame) ticks(b *testing.B) (all, late float64) {
	before := len(c.Output())
	must(b, c.process.Signal(syscall.SIGUSR1))
	c.Await("a count of ticks", func() bool { return strings.HasSuffix(c.Output()[before:], "\n") })
	_, err := fmt.Sscanf(c.Output()[before:], "ticks %g %g", &all, &late)
	must(b, err)
	return all, late
}

// fillRooms has two players in each room press keys as those of players.js do, until stop.
func fillRooms(b *testing.B, link string) (pictures func() (int64, time.Time), stop func()) {
	var guests []*roomGuest
	var playing sync.WaitGroup
	var isOver atomic.Bool
	for i, code := 0, ""; i < 2*busyRooms; i++ {
		g := startGuest(b, always(link), strconv.Itoa(i), code, nil)
		code = ""
		if i%2 == 0 {
			code = g.newRoom()
		}
		g.await("<circle")
		g.isCounting.Store(true)
		guests = append(guests, g)
		playing.Go(func() {
			for n := 0; !isOver.Load(); n++ {
				g.send("keyboard", fmt.Sprintf(`"type":%q,"key":%q`, []string{"down", "up"}[n%2], []string{"ArrowUp", "ArrowDown"}[n/2%2]))
				time.Sleep(250 * time.Millisecond)
			}
		})
	}
	return func() (int64, time.Time) { return countPictures(guests), time.Now() }, func() {
		isOver.Store(true)
		playing.Wait()
		for _, g := range guests {
			g.stop()
		}
	}
}

func countPictures(guests []*roomGuest) (n int64) {
	for _, g := range guests {
		n += g.messages.Load()
	}
	return n
}

func loadOfOurs(b *testing.B, program string, args ...string) (l load, onTime float64) {
	game := startBuilt(b, program, args...)
	idle := residentMiB(b, game.process.Pid)
	pictures, stop := fillRooms(b, game.link)
	defer game.Signal(os.Interrupt)
	defer stop()
	time.Sleep(warmTime)
	all, late := game.ticks(b)
	l = measureLoad(b, game.process.Pid, idle, pictures)
	allAfter, lateAfter := game.ticks(b)
	return l, 100 - 100*(lateAfter-late)/(allAfter-all)
}

func loadOfColyseus(b *testing.B, dir string) load {
	_, port, _ := net.SplitHostPort(freeAddr(b))
	node := func(ready string, args ...string) (*labtest.Launcher, int) {
		cmd := exec.Command("node", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "NODE_ENV=production")
		l := labtest.Start(b, cmd)
		l.Await(ready, func() bool { return strings.Contains(l.Output(), ready) })
		return l, cmd.Process.Pid
	}
	server, pid := node("listening", "server.js", port)
	defer server.Signal(os.Kill)
	idle := residentMiB(b, pid)
	players, _ := node("pictures", "players.js", port, strconv.Itoa(busyRooms))
	defer players.Signal(os.Kill)
	time.Sleep(warmTime)
	return measureLoad(b, pid, idle, func() (count int64, _ time.Time) {
		lines := regexp.MustCompile(`pictures \d+ at \d+\n`).FindAllString(players.Output(), -1)
		var at int64
		_, err := fmt.Sscanf(lines[len(lines)-1], "pictures %d at %d", &count, &at)
		must(b, err)
		return count, time.UnixMilli(at)
	})
}

func BenchmarkVersusRooms(b *testing.B) {
	program, dir := buildCells(b, "pong", roomPong, roomPongHall), b.TempDir()
	must(b, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "colyseus"))))
	run(b, dir, nil, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel", "error")
	cpu := comparison{work: "Processor time for a room of Pong, saved", peer: "Colyseus", unit: "ms/s", limit: 0.5}
	memory := comparison{work: "Memory for that room", peer: "Colyseus", unit: "KiB", limit: 0.5}
	pace := comparison{work: "Pictures for each of its players", peer: "Colyseus", unit: "/s", least: 0.95}
	var onTime, bare []float64
	for range 3 {
		bare = append(bare, bareTime(b, 2*busyRooms, 1).Seconds()*1000/busyRooms)
		ours, share := loadOfOurs(b, program, "--data", b.TempDir())
		theirs := loadOfColyseus(b, dir)
		cpu.ours, cpu.theirs = append(cpu.ours, ours.cpu), append(cpu.theirs, theirs.cpu)
		memory.ours, memory.theirs = append(memory.ours, ours.kiB), append(memory.theirs, theirs.kiB)
		pace.ours, pace.theirs = append(pace.ours, ours.pictures), append(pace.theirs, theirs.pictures)
		onTime = append(onTime, share)
	}
	versus(b, cpu)
	versus(b, memory)
	versus(b, pace)
	figure(b, "Processor time of only writing a room's bytes to its players", median(bare), "ms/s")
	figure(b, "Ticks of 100 rooms within one tick of their time", median(onTime), "%")
}

func BenchmarkVersusRoomsInRedis(b *testing.B) {
	program, addr := buildCells(b, "pong", roomPong, roomPongHall), freeAddr(b)
	startValkey(b, addr, b.TempDir())
	game := startBuilt(b, program, "--redis", "redis://"+addr)
	pictures, stop := fillRooms(b, game.link)
	defer stop()
	host, port, _ := net.SplitHostPort(addr)
	info := func(name string) (value float64) {
		_, rest, _ := strings.Cut(run(b, "", nil, "valkey-cli", "-h", host, "-p", port, "info", "everything"), "\n"+name)
		_, err := fmt.Sscanf(rest, "%g", &value)
		must(b, err)
		return value
	}
	time.Sleep(warmTime)
	names := []string{"cmdstat_evalsha:calls=", "total_commands_processed:", "total_net_input_bytes:"}
	var before []float64
	for _, name := range names {
		before = append(before, info(name))
	}
	began := time.Now()
	figure(b, "Processor time for a room, saved in Valkey", measureLoad(b, game.process.Pid, 0, pictures).cpu, "ms/s")
	for i, what := range []string{"Calls of Valkey for a room", "Commands within those", "Bytes to Valkey for a room"} {
		figure(b, what, (info(names[i])-before[i])/time.Since(began).Seconds()/busyRooms, "/s")
	}
}

func BenchmarkVersusRoomsAsleep(b *testing.B) {
	const rooms, eachGuest = 10_000, 25
	data := b.TempDir()
	game := startBuilt(b, buildCells(b, "pong", roomPong, roomPongHall), "--data", data)
	first := ""
	for i := range rooms / eachGuest {
		g := startGuest(b, always(game.link), strconv.Itoa(i), "", nil)
		for range eachGuest {
			first = cmp.Or(first, g.newRoom())
			g.send("exit", `"type":"cancel"`)
		}
		g.stop()
	}
	time.Sleep(35 * time.Second) // The last have left memory by then.
	cpu := cpuTime(b, game.process.Pid)
	time.Sleep(measuredTime)
	figure(b, "Processor time for 10,000 sleeping rooms", (cpuTime(b, game.process.Pid)-cpu).Seconds()*1000/measuredTime.Seconds(), "ms/s")
	figure(b, "Memory of their process", residentMiB(b, game.process.Pid), "MiB")
	file, err := os.Stat(filepath.Join(data, "rooms.db"))
	must(b, err)
	figure(b, "Their file", float64(file.Size())/(1<<20), "MiB")
	startGuest(b, always(game.link), "back", first, nil).await("<circle")
}

func BenchmarkVersusRoomsWatched(b *testing.B) {
	const spectators = 2000
	game := startBuilt(b, buildCells(b, "pong", roomPong, roomPongHall), "--data", b.TempDir())
	code := startGuest(b, always(game.link), "player", "", nil).newRoom()
	var guests []*roomGuest
	for i := range spectators {
		guests = append(guests, startGuest(b, always(game.link), strconv.Itoa(i), code, nil))
		if i%50 == 0 {
			guests[i].await("<circle")
		}
	}
	for _, g := range guests {
		g.await("<circle")
		g.isCounting.Store(true)
	}
	time.Sleep(warmTime)
	all, late := game.ticks(b)
	pictures, bytes, began := countPictures(guests), guests[0].bytes.Load(), time.Now()
	time.Sleep(measuredTime)
	allAfter, lateAfter := game.ticks(b)
	figure(b, "Ticks of a room with 2,000 spectators within one tick of their time", 100-100*(lateAfter-late)/(allAfter-all), "%")
	figure(b, "Pictures for each spectator", float64(countPictures(guests)-pictures)/time.Since(began).Seconds()/spectators, "/s")
	figure(b, "Bytes for one of them", float64(guests[0].bytes.Load()-bytes)/time.Since(began).Seconds(), "/s")
}
