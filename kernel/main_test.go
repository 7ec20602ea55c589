package kernel

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/kernelspec"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

func call(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = command{os.DirFS(".."), &out, &errs}.main(args)
	return status, out.String(), errs.String()
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// emptyHome gives the test a new home folder. Go keeps its settings and caches.
func emptyHome(t *testing.T) string {
	names := []string{"GOCACHE", "GOENV", "GOMODCACHE"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	must(t, err)
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		t.Setenv(names[i], value)
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "JUPYTER_DATA_DIR"} {
		t.Setenv(name, "")
	}
	// The go command would write telemetry here in the background, while the folder is removed.
	must(t, exec.Command("go", "telemetry", "off").Run())
	return home
}

func TestHelpAndVersion(t *testing.T) {
	for args, want := range map[string]string{
		"help": "Usage:", "--help": "Usage:", "lab -h": "Usage:",
		"version": runtime.Version(), "--version": runtime.Version(),
	} {
		if status, out, errs := call(strings.Fields(args)...); status != 0 || !strings.Contains(out, want) || errs != "" {
			t.Errorf("gamebook %s: status %d\n%s%s", args, status, out, errs)
		}
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"labb":             `"labb" is not a command`,
		"internal":         "gamebook lab internal",
		"--colour":         "not defined: -colour",
		"lab --port 70000": "from 0 to 65535",
		"lab . --ip home":  "want an IP address",
		"lab a b":          `unexpected argument "b"`,
		"install here":     `unexpected argument "here"`,
		"kernel":           "want the connection file",
	} {
		status, out, errs := call(strings.Fields(args)...)
		if status != exitUsage || out != "" {
			t.Errorf("gamebook %s: status %d\n%s", args, status, out)
		}
		wantText(t, errs, want, "gamebook help")
	}
}

func TestMissingToolsNameCauseAndCure(t *testing.T) {
	emptyHome(t)
	path := t.TempDir()
	goCommand, err := exec.LookPath("go")
	must(t, err)
	t.Setenv("PATH", path)
	t.Setenv("CC", "")
	check := func(want ...string) {
		t.Helper()
		for _, name := range []string{"lab", "install", "doctor"} {
			status, out, errs := call(name)
			if status != exitFailure {
				t.Errorf("gamebook %s: status %d", name, status)
			}
			wantText(t, out+errs, want...)
		}
	}
	check("the go command was not found", "Install Go")
	must(t, os.Symlink(goCommand, filepath.Join(path, "go")))
	check("no C compiler", "apt install")
}

func TestInstall(t *testing.T) {
	home, prefix := emptyHome(t), t.TempDir()
	for dir, args := range map[string][]string{
		home + "/.local/share/jupyter/kernels/gamebook": {"install"},
		prefix + "/share/jupyter/kernels/gamebook":      {"install", "--prefix", prefix},
	} {
		if status, out, errs := call(args...); status != 0 || !strings.Contains(out, dir) {
			t.Errorf("gamebook %s: status %d\n%s%s", args, status, out, errs)
		}
		must(t, kernelspec.Check(dir))
	}
	_, _, errs := call("install", "--prefix", "main.go")
	wantText(t, errs, "cannot install the kernel", "--prefix")
}

func buildProgram(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "gamebook")
	build := exec.Command("go", "build", "-o", program, "..")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// The program must build where it cannot work, or the user would get compile errors and no advice.
// TestSetUpThenServe does what the Dockerfile does, and then Ctrl-C.
func TestSetUpThenServe(t *testing.T) {
	if testing.Short() {
		t.Skip("sets up JupyterLab")
	}
	program, home := buildProgram(t), emptyHome(t)
	t.Chdir(home)
	out, err := exec.Command(program, "lab", "--setup-only").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantText(t, string(out), "Gamebook is set up.")
	if _, err := os.Stat("gamebook-notebooks"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the set-up made a working folder: %v", err)
	}
	out, err = exec.Command(program, "doctor").CombinedOutput()
	if err != nil {
		t.Errorf("doctor: %v\n%s", err, out)
	}
	wantText(t, string(out), "jupyterlab 4.", "the self-test passes")

	l := labtest.Start(t, exec.Command(program, "lab", "--port", "0", "--no-browser"))
	l.Call(http.MethodGet, "/api/contents/pong.ipynb", "", nil)
	if host := l.URL().Hostname(); host != "127.0.0.1" || strings.Contains(l.Output(), "Setting up") {
		t.Errorf("want a server on 127.0.0.1, with no second set-up; it is on %s", host)
	}
	l.ConnectKernel()
	started := l.Descendants()
	if len(started) < 2 {
		t.Fatalf("want a server and a kernel, got %v", started)
	}
	if status := l.Signal(os.Interrupt); status != 0 {
		t.Errorf("exit status %d after Ctrl-C", status)
	}
	labtest.Await(t, "the end of all that it started", func() bool { return !slices.ContainsFunc(started, labtest.Process.Running) })
}
