package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// startProxy runs Caddy as the compose file in the docs sets it up, but on loopback.
func startProxy(t *testing.T, addr, one, two string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(moduleRoot, "docs", "rooms", "compose.yaml"))
	must(t, err)
	var compose struct {
		Configs map[string]struct{ Content string }
	}
	must(t, yaml.Unmarshal(text, &compose))
	here := strings.NewReplacer("one:8900", one, "two:8900", two, ":8900", "http://"+addr)
	dir := t.TempDir()
	config := "{\nadmin off\ndefault_bind 127.0.0.1\n}\n" + here.Replace(compose.Configs["caddyfile"].Content)
	must(t, os.WriteFile(filepath.Join(dir, "Caddyfile"), []byte(config), 0o600))
	cmd := exec.Command("caddy", "run")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_DATA_HOME="+dir, "XDG_CONFIG_HOME="+dir)
	proxy := labtest.Start(t, cmd)
	proxy.Await("Caddy", func() bool { return strings.Contains(proxy.Output(), "serving initial configuration") })
}

// The first to come makes the room, so that tab's own copy is the holder.
func TestAPageBehindAProxyLeavesACopyThatStandsStill(t *testing.T) {
	slow(t)
	program, valkey, front := buildCells(t, "log", logRules, logStart), freeAddr(t), freeAddr(t)
	startValkey(t, valkey, t.TempDir())
	addrs := []string{freeAddr(t), freeAddr(t)}
	var copies []copyOfGame
	for _, addr := range addrs {
		copies = append(copies, startBuilt(t, "env", "WITH_HALL=yes", "GAMEBOOK_SHARE_URL=http://"+front+"/", program, "--redis", "redis://"+valkey, "--addr", addr))
	}
	startProxy(t, front, addrs[0], addrs[1])

	ann := visit(t, startBrowser(t), copies[0].link, false)
	ann.makeRoom()
	ann.MustElement(".gamebook-keyboard > [aria-pressed]").MustClick()
	shown := func() (pid int, moves string) {
		if match := logPattern.FindStringSubmatch(ann.MustEval(`() => document.body.innerText`).Str()); match != nil {
			pid, _ = strconv.Atoi(match[1])
			moves = match[2]
		}
		return pid, moves
	}
	// A key is lost while the page has no connection, as it would be for a person.
	playsOn := func(from string) (pid int, moves string) {
		labtest.Await(t, "a move after "+from, func() bool {
			ann.pressIn()
			pid, moves = shown()
			return len(moves) > len(from) && strings.HasPrefix(moves, from)
		})
		return pid, moves
	}
	// Without the long wait after which any page gives up, only its look for another copy can help.
	ann.MustEval(`() => { const wait = setTimeout; window.setTimeout = (f, ms) => ms > 10_000 ? 0 : wait(f, ms) }`)
	pid, moves := playsOn("")
	holder := slices.IndexFunc(copies, func(c copyOfGame) bool { return c.process.Pid == pid })
	must(t, copies[holder].process.Signal(syscall.SIGSTOP))
	defer func() { must(t, copies[holder].process.Signal(syscall.SIGCONT)) }()
	began := time.Now()
	ann.awaitText(fmt.Sprintf("pid=%d moves=%s", copies[1-holder].process.Pid, moves))
	_, moves = shown()
	playsOn(moves)
	t.Logf("the room played again after %v", time.Since(began).Round(time.Millisecond))
}
