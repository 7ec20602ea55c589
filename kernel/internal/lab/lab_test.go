package lab

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/internal/atomicfile"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// A user has a home folder with a Jupyter of their own, whose settings would break ours.
type user struct {
	home string
	env  environment
}

func newUser(t *testing.T) user {
	home := t.TempDir()
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "BROWSER"} {
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, ".cache"))
	t.Setenv("JUPYTER_CONFIG_DIR", filepath.Join(home, ".jupyter"))
	t.Setenv("JUPYTER_CONFIG_PATH", filepath.Join(home, ".jupyter"))
	t.Setenv("PYTHONPATH", filepath.Join(home, "python"))
	write(t, filepath.Join(home, ".jupyter/jupyter_server_config.py"), `c.ServerApp.base_url = "/mine/"`)
	write(t, filepath.Join(home, "python/jupyterlab.py"), `raise SystemExit("this is the user's own")`)
	write(t, filepath.Join(home, ".local/share/jupyter/kernels/gamebook/kernel.json"),
		`{"argv": ["false"], "display_name": "Mine", "language": "go"}`)
	dir, err := homeDir()
	must(t, err)
	return user{home, environmentIn(dir)}
}

// ownFiles returns what is in the home folder, apart from caches, micromamba's files and the notebooks.
func (u user) ownFiles(t *testing.T) map[string]string {
	return readTree(t, u.home, ".cache", ".conda", ".mamba", ".local/share/mamba", workingFolder)
}

func readTree(t *testing.T, dir string, except ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if slices.Contains(except, name) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[name] = read(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, atomicfile.Write(path, []byte(content), 0o755))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func launch(t *testing.T, o Options) *labtest.Launcher {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	options, err := json.Marshal(map[string]any{"Dir": o.Dir, "Port": o.Port, "NoBrowser": os.Getenv("BROWSER") == ""})
	must(t, err)
	return labtest.Start(t, exec.Command(self, "launch", string(options)))
}

func statusOf(t *testing.T, url string) int {
	t.Helper()
	status, _ := ask(t, http.MethodGet, url)
	return status
}

func isTrusted(l *labtest.Launcher, notebook string) bool {
	var file struct {
		Content struct {
			Cells []struct{ Metadata struct{ Trusted bool } }
		}
	}
	l.Call(http.MethodGet, "/api/contents/"+notebook, "", &file)
	return file.Content.Cells[0].Metadata.Trusted
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

// TestLab follows one user with a real micromamba and JupyterLab. Each step needs those before it.
func TestLab(t *testing.T) {
	if testing.Short() {
		t.Skip("sets up JupyterLab")
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		t.Fatal(err)
	}
	u := newUser(t)
	before := u.ownFiles(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a set-up is interrupted", u.interruptSetUp},
		{"the next run mends it and serves the tutorial", u.firstRun},
		{"a changed notebook is kept and not trusted", u.changeNotebook},
		{"a folder of one's own beside another launcher", u.openFolder},
		{"a killed launcher leaves nothing", u.killLauncher},
		{"a damaged JupyterLab is mended", u.damage},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
	if after := u.ownFiles(t); !maps.Equal(before, after) {
		t.Errorf("the user's own files were\n%q\nand are now\n%q", before, after)
	}
}

func (u user) interruptSetUp(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		must(t, os.RemoveAll(u.env.dir))
		l := launch(t, Options{})
		l.Await("half an environment", func() bool { return exists(u.env.python()) })
		started := l.Descendants()
		if len(started) == 0 {
			t.Fatal("no installer is running")
		}
		l.Signal(signal)
		labtest.Await(t, "the installer's end", func() bool { return !slices.ContainsFunc(started, labtest.Process.Running) })
		if u.env.installed() {
			t.Fatalf("after %v, half an environment counts as installed", signal)
		}
	}
}

func (u user) firstRun(t *testing.T) {
	write(t, filepath.Join(filepath.Dir(u.env.dir), "config/jupyter_server_config.py"), read(t, "testdata/nagle_probe.py"))
	opened := noteAddress(t)

	l := launch(t, Options{})
	link := l.URL()
	if got := statusOf(t, link.String()); got != http.StatusOK || link.Path != "/lab/tree/pong.ipynb" {
		t.Errorf("%s answers %d", link, got)
	}
	if got := statusOf(t, "http://"+link.Host+"/api/contents"); got != http.StatusForbidden {
		t.Errorf("without the token, the server answers %d", got)
	}
	if got := listenersOn(t, link.Port()); !slices.Equal(got, []string{"0100007F"}) {
		t.Errorf("the server listens on %v, want 127.0.0.1 alone", got)
	}
	wantText(t, l.Output(), "Setting up JupyterLab with micromamba", "Warming.")
	if _, location := ask(t, http.MethodGet, opened()); location != link.String() {
		t.Errorf("the browser is sent to %q, want %s", location, link)
	}
	if !isTrusted(l, tutorial) || !isTrusted(l, "arcade.ipynb") {
		t.Error("the bundled notebooks are not trusted")
	}
	extensions := filepath.Join(u.env.dir, "share/jupyter/labextensions")
	for _, extension := range []string{"anywidget", "@jupyter-widgets/jupyterlab-manager", "@jupyter/docprovider-extension"} {
		if !exists(filepath.Join(extensions, extension)) {
			t.Errorf("the extension %s is missing", extension)
		}
	}

	l.ConnectKernel()
	log := regexp.MustCompile(`Log: +(.*)`).FindStringSubmatch(l.Output())[1]
	l.Await("the probe's report", func() bool { return strings.Contains(read(t, log), "TCP_NODELAY=") })
	wantText(t, read(t, log), "TCP_NODELAY=True")
	if output := l.Output(); !strings.HasSuffix(output, link.String()+"\n") || strings.Count(output, "Warming.") > 20 {
		t.Errorf("want a few lines of progress, and the link last:\n%s", output)
	}

	started := withKernel(t, l)
	if status := l.Signal(os.Interrupt); status != 0 {
		t.Errorf("exit status %d after Ctrl-C", status)
	}
	if slices.ContainsFunc(started, labtest.Process.Running) {
		t.Errorf("one of %v outlived the launcher", started)
	}
}

// listenersOn returns the addresses, as the system writes them, that listen on a TCP port.
func listenersOn(t *testing.T, port string) (addresses []string) {
	number, err := strconv.Atoi(port)
	must(t, err)
	listening := regexp.MustCompile(fmt.Sprintf(`(\w+):%04X 0+:0000 0A`, number))
	tables, err := filepath.Glob("/proc/net/tcp*")
	must(t, err)
	for _, table := range tables {
		for _, match := range listening.FindAllStringSubmatch(read(t, table), -1) {
			addresses = append(addresses, match[1])
		}
	}
	return addresses
}

func withKernel(t *testing.T, l *labtest.Launcher) []labtest.Process {
	t.Helper()
	started := l.Descendants()
	if !slices.ContainsFunc(started, func(p labtest.Process) bool { return p.Name == "gamebook" }) {
		t.Fatalf("no kernel among %v", started)
	}
	return started
}

func (u user) changeNotebook(t *testing.T) {
	path, mine := filepath.Join(u.home, workingFolder, tutorial), string(notebookWith("my pong"))
	write(t, path, mine)
	l := launch(t, Options{})
	if isTrusted(l, tutorial) || read(t, path) != mine {
		t.Errorf("the changed notebook is trusted, or was replaced: %s", read(t, path))
	}
	if strings.Contains(l.Output(), "Setting up") {
		t.Error("JupyterLab was set up again")
	}
	l.Call(http.MethodPost, "/api/shutdown", "", nil)
	if status := l.Wait(); status != 0 {
		t.Errorf("exit status %d after File > Shut Down", status)
	}
}

func (u user) openFolder(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "theirs.ipynb"), string(notebookWith("someone else's")))
	before := readTree(t, dir)
	other, l := launch(t, Options{}), launch(t, Options{Dir: dir})
	if isTrusted(l, "theirs.ipynb") {
		t.Error("someone else's notebook is trusted")
	}
	if l.URL().RawQuery == other.URL().RawQuery {
		t.Error("two launchers have one token")
	}
	other.ConnectKernel()
	l.ConnectKernel()
	l.Call(http.MethodPost, "/api/contents/theirs.ipynb/checkpoints", "", nil)
	l.Call(http.MethodPut, "/api/collaboration/session/theirs.ipynb", `{"format": "json", "type": "notebook"}`, nil)
	l.Signal(os.Interrupt)
	if after := readTree(t, dir); !maps.Equal(before, after) {
		t.Errorf("the folder now holds %q", slices.Sorted(maps.Keys(after)))
	}
}

func (u user) killLauncher(t *testing.T) {
	l := launch(t, Options{})
	l.ConnectKernel()
	started := withKernel(t, l)
	l.Signal(os.Kill)
	labtest.Await(t, fmt.Sprint("the end of ", started), func() bool { return !slices.ContainsFunc(started, labtest.Process.Running) })
}

func (u user) damage(t *testing.T) {
	packages, err := filepath.Glob(filepath.Join(u.env.dir, "lib/python*/site-packages/nbformat"))
	must(t, err)
	must(t, os.RemoveAll(packages[0]))
	_, err = Status(t.Context())
	wantText(t, fmt.Sprint(err), "damaged", "nbformat", "gamebook lab --setup-only")

	l := launch(t, Options{})
	l.Call(http.MethodGet, "/api/status", "", nil)
	status, err := Status(t.Context())
	must(t, err)
	wantText(t, status, "jupyterlab 4.", "jupyter-collaboration 4.", "anywidget 0.")
}

func TestMistakesNameCauseAndCure(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, taken.Close()) }()
	port := taken.Addr().(*net.TCPAddr).Port
	for name, c := range map[string]struct {
		options Options
		python  string // the only program on PATH, if any
		want    []string
	}{
		"port in use":    {options: Options{Port: port}, want: []string{fmt.Sprintf("port %d is in use", port), "--port"}},
		"no such folder": {options: Options{Dir: "missing"}, want: []string{"no folder missing", "Create it"}},
		"a file":         {options: Options{Dir: "testdata/nagle_probe.py"}, want: []string{"is a file", "gamebook lab testdata"}},
		"no installer":   {want: []string{"none of micromamba, mamba, conda, uv or python3", "Install one"}},
		"installer fails": {
			python: "echo ensurepip is not available >&2; exit 1",
			want:   []string{"python3 could not set up", "ensurepip is not available", "python3-venv"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			u, path := newUser(t), t.TempDir()
			t.Setenv("PATH", path)
			if c.python != "" {
				write(t, filepath.Join(path, "python3"), "#!/bin/sh\n"+c.python)
			}
			l := launch(t, c.options)
			if status := l.Wait(); status != 1 || u.env.installed() {
				t.Errorf("exit status %d, installed: %v", status, u.env.installed())
			}
			wantText(t, l.Output(), c.want...)
		})
	}
}

func TestInstallersAreTriedInOrder(t *testing.T) {
	path := t.TempDir()
	t.Setenv("PATH", path)
	for _, name := range []string{"python3", "uv", "conda", "mamba", "micromamba"} {
		write(t, filepath.Join(path, name), "")
		if got, err := findInstaller(); err != nil || got.path != filepath.Join(path, name) {
			t.Errorf("found %s, %v; want %s", got.path, err, name)
		}
	}
}

func TestAnyPortPassesOneInUse(t *testing.T) {
	first, err := freePort("127.0.0.1", AnyPort)
	must(t, err)
	taken, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", first))
	must(t, err)
	defer func() { must(t, taken.Close()) }()
	if next, err := freePort("127.0.0.1", AnyPort); err != nil || next == first {
		t.Errorf("got port %d, %v; %d is in use", next, err, first)
	}
}

func TestLinkToAServerOnEveryAddress(t *testing.T) {
	for ip, want := range map[string]string{"0.0.0.0": "http://127.0.0.1:80", "::": "http://[::1]:80", "127.0.0.2": "http://127.0.0.2:80"} {
		s := server{settings: settings{IP: ip, Port: 80}}
		if got := s.origin(); got != want {
			t.Errorf("for %s got %s, want %s", ip, got, want)
		}
	}
}
