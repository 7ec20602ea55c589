package e2e

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// build runs `gamebook build`, and returns the path of what it made.
func build(t testing.TB, args ...string) string {
	t.Helper()
	slow(t)
	output := filepath.Join(t.TempDir(), "game")
	run(t, "", nil, append([]string{gamebook(t), "build", "-o", output}, args...)...)
	return output
}

// expectRefusal runs the command, which must fail and say each of wanted.
func expectRefusal(t testing.TB, args []string, wanted ...string) {
	t.Helper()
	printed, err := exec.Command(gamebook(t), args...).CombinedOutput()
	for _, want := range wanted {
		if err == nil || !strings.Contains(string(printed), want) {
			t.Errorf("%v ended with %v, and did not say %q:\n%s", args, err, want, printed)
		}
	}
}

// startProgram runs a built game as on a machine that has nothing else.
func startProgram(t testing.TB, program, data string, args ...string) (*labtest.Launcher, int) {
	t.Helper()
	cmd := exec.Command(program, append([]string{"--no-browser", "--data", data}, args...)...)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=/nowhere"}
	return labtest.Start(t, cmd), cmd.Process.Pid
}

// expectNoneIn fails if a file under root holds one of the texts.
func expectNoneIn(t testing.TB, root string, texts ...string) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.HasSuffix(path, ".game") {
			content = unpack(t, content)
		}
		for _, text := range texts {
			if bytes.Contains(content, []byte(text)) {
				t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}

// builderPaths are folders of this machine that a build comes across.
func builderPaths(t testing.TB) []string {
	folders := strings.Fields(run(t, "", nil, "go", "env", "GOMODCACHE", "GOCACHE"))
	return append(folders, absolute(t, moduleRoot)+"/", filepath.Join(os.TempDir(), "gamebook-"), filepath.Join(os.TempDir(), "Test"))
}

// seatBothAtPong seats two tabs at the tutorial's game, and has each move its own paddle.
func seatBothAtPong(t testing.TB, browser *rod.Browser, link string) (left, right player) {
	t.Helper()
	join := func(then string) player {
		p := player{visit(t, browser, link, false)}
		p.await("the game", gamePicture)
		p.MustEval(`() => ` + gamePicture + `.scrollIntoView({block: "center"})`)
		labtest.Await(t, then, func() bool {
			p.Keyboard.MustType(input.KeyZ)
			return p.MustEval(`(text) => `+gameOutput+`.textContent.includes(text)`, then).Bool() || !p.takeKeys()
		})
		p.sees(then)
		return p
	}
	left, right = join("The right seat is open"), join("Press any key")
	left.holdUntil(input.ArrowUp, "the left paddle to rise", paddleY(gameOutput, 0)+" === 0")
	right.holdUntil(input.ArrowDown, "the right paddle to sink", paddleY(gameOutput, 1)+" === 160")
	left.await("the other tab's paddle", paddleY(gameOutput, 1)+" === 160")
	right.await("the other tab's paddle", paddleY(gameOutput, 0)+" === 0")
	left.await("a point", score(gameOutput)+" > 0")
	return left, right
}

// takeKeys turns the game's keyboard on, and reports whether it was on already.
func (p player) takeKeys() bool {
	button := p.MustElementByJS(`() => ` + gameOutput + `.querySelector("button[aria-pressed]")`)
	if *button.MustAttribute("aria-pressed") == "true" {
		return true
	}
	button.MustClick()
	return false
}

func TestPongAsAProgram(t *testing.T) {
	program, data := build(t, tutorial), t.TempDir()
	expectNoneIn(t, program, builderPaths(t)...)
	server, _ := startProgram(t, program, data)
	link := server.URL()
	left, right := seatBothAtPong(t, startBrowser(t), link.String())
	left.screenshot("program-pong")
	left.expect("no code", `!document.querySelector(".code")`)

	for path, want := range map[string]int{"/healthz": http.StatusOK, "/": http.StatusNotFound, "/wrong/": http.StatusNotFound} {
		response, err := http.Get("http://" + link.Host + path)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("%s gave %d, want %d", path, response.StatusCode, want)
		}
	}
	second, _ := startProgram(t, program, data)
	if second.Wait() == 0 || !strings.Contains(second.Output(), "another program is using") {
		t.Errorf("a second program in the same folder said: %s", second.Output())
	}

	right.MustEval(`() => new MutationObserver(() => { window.wasTold ||= document.body.textContent.includes("is stopping") })
		.observe(document.querySelector("#banner"), {childList: true})`)
	if status := server.Signal(syscall.SIGTERM); status != 0 {
		t.Errorf("SIGTERM gave the status %d", status)
	}
	right.await("word of the stop", "window.wasTold")
	server, _ = startProgram(t, program, data)
	if again := server.URL(); *again != *link {
		t.Fatalf("the link went from %s to %s", link, again)
	}
	right.await("a new game on the open page", score(gameOutput)+` === 0 && !document.querySelector("#banner").textContent`)
}

func TestSnakeAsAProgram(t *testing.T) {
	program, data := build(t, riggedSnake(t)), t.TempDir()
	game := &arcade{t: t, browser: startBrowser(t)}
	game.Launcher, _ = startProgram(t, program, data)
	playSnakeTwice(game)
	played := readSnakeRecords(t, filepath.Join(data, "store"))
	game.Signal(syscall.SIGTERM)
	game.Launcher, _ = startProgram(t, program, data)
	game.enter(false).sees(fmt.Sprintf("Games 2, points %d,", played.Points))
}

// writeProject writes a notebook that uses a file, a package of the module around it, and another module.
func writeProject(t testing.TB) (notebook string) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":              "module example.com/mine\n\ngo 1.26\n",
		"internal/rules/a.go": "package rules\n\nconst Lives = 7\n",
		"level.txt":           "first level",
		"unnamed.txt":         "not for the players",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	notebook = filepath.Join(dir, "mine.ipynb")
	writeNotebook(t, notebook,
		"get", "%get rsc.io/qr@v0.2.0",
		"level", `import ("example.com/mine/internal/rules"; "rsc.io/qr")
level, _ := os.ReadFile("level.txt")
fmt.Println(string(level), rules.Lives, qr.H)`,
		"panic", `boom := widgets.NewButton("Boom")
widgets.Listen(func(widgets.Event) {
	panic("it went boom")
}, boom)
boom`)
	return notebook
}

func TestAProgramHasWhatItsNotebookNames(t *testing.T) {
	notebook := writeProject(t)
	program := build(t, notebook)
	expectNoneIn(t, program, append(builderPaths(t), "not for the players")...)
	server, _ := startProgram(t, program, t.TempDir())
	page := visit(t, startBrowser(t), server.URL().String(), false)
	page.awaitText("first level 7 3")
	page.MustElementR("button", "Boom").MustClick()
	server.Await("the panic's place", func() bool {
		return strings.Contains(server.Output(), "it went boom") && strings.Contains(server.Output(), "cell[3]:3 ")
	})

	before, err := os.ReadFile(program)
	must(t, err)
	expectRefusal(t, []string{"build", "-o", notebook, notebook}, "did not make it")
	expectRefusal(t, []string{"build", "-o", gamebook(t), notebook}, "did not make it")
	expectRefusal(t, []string{"build", "--web", "-o", filepath.Dir(notebook), notebook}, "did not make it")
	expectRefusal(t, []string{"build", "--os", "amiga", "-o", program, notebook}, "amiga")
	writeNotebook(t, notebook, "good", "a := 1", "bad", "b := a\nb = missing")
	expectRefusal(t, []string{"build", "-o", program, notebook}, "cell[2]:2", "undefined: missing")
	if after, err := os.ReadFile(program); err != nil || !bytes.Equal(before, after) {
		t.Errorf("a failed build changed the earlier program (%v)", err)
	}
}

func TestAnExportedAppIsAnOrdinaryModule(t *testing.T) {
	slow(t)
	notebook, module := writeProject(t), filepath.Join(t.TempDir(), "app")
	run(t, "", nil, gamebook(t), "export", "--app", notebook, module)
	must(t, os.RemoveAll(filepath.Dir(notebook)))
	expectNoneIn(t, module, builderPaths(t)...)
	if unformatted := run(t, module, nil, "gofmt", "-l", "."); unformatted != "" {
		t.Errorf("gofmt would change %s", unformatted)
	}
	run(t, module, []string{"CGO_ENABLED=0"}, "go", "build", "-o", "game")
	server, _ := startProgram(t, filepath.Join(module, "game"), t.TempDir())
	visit(t, startBrowser(t), server.URL().String(), false).awaitText("first level 7 3")
}

func TestBuildsForOtherSystems(t *testing.T) {
	for system, arch := range map[string]string{"darwin": "arm64", "windows": "amd64"} {
		info, err := buildinfo.ReadFile(build(t, "--os", system, "--arch", arch, gameFile("snake")))
		must(t, err)
		for _, want := range []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0"} {
			if !strings.Contains(info.String(), want) {
				t.Errorf("the program was not built with %s:\n%s", want, info)
			}
		}
	}
}

func TestTheArcadeBuildsBothWays(t *testing.T) {
	notebooks := []string{gameFile("index"), tutorial}
	for _, name := range games {
		notebooks = append(notebooks, gameFile(name))
	}
	server, _ := startProgram(t, build(t, notebooks...), t.TempDir())
	browser := startBrowser(t)
	for kind, link := range map[string]string{"program": server.URL().String(), "site": serveSite(t, build(t, append(notebooks, "--web")...)) + "a/"} {
		p := player{visit(t, browser, link, false)}
		for _, name := range append([]string{"pong"}, games...) {
			menuLink := fmt.Sprintf(`document.querySelector('a[href$="%s.html"]')`, name)
			p.await("the menu's link to "+name, menuLink+` && [...document.images].every((image) => image.naturalWidth > 0)`)
			p.screenshot(kind + "-menu")
			p.leaveBy(menuLink + ".click()")
			p.passEntrance()
			p.await(name+" in the "+kind, gamePicture)
			p.expectNoError()
			if name == "platformer" {
				p.takeFirstCoins()
			}
			p.screenshot(kind + "-" + name)
			p.MustNavigate(link)
		}
	}
}
