package e2e

import (
	"crypto/rand"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

func TestTwoTabsPlayThroughJupyterHub(t *testing.T) {
	slow(t)
	home, public, password := t.TempDir(), freeAddr(t), rand.Text()
	notebook := writeTug(t, home)
	cache, err := os.UserCacheDir()
	must(t, err)
	cmd := exec.Command("jupyterhub", "--config", absolute(t, "testdata/jupyterhub_config.py"))
	cmd.Dir = t.TempDir()
	cmd.Env = append(goEnvironment(t), install(t, gamebook(t))...)
	cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME="+cache,
		"TEST_PUBLIC="+public, "TEST_HUB="+freeAddr(t), "TEST_PROXY="+freeAddr(t), "TEST_HOME="+home, "TEST_PASSWORD="+password)
	run(t, "", cmd.Env, "go", "telemetry", "off") // It would write to home while that is removed.
	hub := &lab{Launcher: labtest.Start(t, cmd), t: t, browser: startBrowser(t)}
	base := "http://" + public + "/class/"
	hub.Await("the hub", func() bool {
		response, err := http.Get(base + "hub/login")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})

	login := visit(t, hub.browser, base+"hub/login?next=/class/hub/home", false)
	login.MustElement("#username_input").MustInput("ada")
	login.MustElement("#password_input").MustInput(password).MustType(input.Enter)
	login.MustElement("#start")
	login.MustNavigate(base + "hub/spawn?next=/class/user/ada/api")
	login.awaitText(`"version"`) // Her server answers.
	login.MustClose()

	link := base + "user/ada/lab/tree/tug.ipynb"
	left := hub.open(link, notebook)
	left.menu("Run", "Run All Cells")
	left.awaitCount("share", 4)
	left.click("play", ".gamebook-lobby button")
	left.awaitOutput("play", "secret of seat 0")
	right := hub.open(link, notebook)
	right.click("play", ".gamebook-lobby button")
	right.awaitOutput("play", "secret of seat 1")
	right.Keyboard.MustType(input.Space, input.ArrowRight, input.ArrowRight)
	left.awaitKnot(220)
	left.Keyboard.MustType(input.ArrowLeft)
	right.awaitKnot(210)
	if at := right.MustInfo().URL; !strings.HasPrefix(at, base+"user/ada/") {
		t.Errorf("the game was played at %s", at)
	}
	right.screenshot("hub")
	for name, size := range memoryOf(cmd.Process.Pid) {
		t.Logf("%s holds %.0f MiB", name, size)
	}
}
