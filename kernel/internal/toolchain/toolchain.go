// Package toolchain finds the Go toolchain and the C compiler that build cells.
package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// goVariable names the go command to use in place of the one on PATH.
const goVariable = "GAMEBOOK_GO"

// Toolchain is a Go installation of the version that built this program, and
// a C compiler to link with.
type Toolchain struct {
	Go      string // absolute path of the go command
	CC      string // absolute path of the C compiler
	Version string // such as "go1.26.8"
	Root    string // GOROOT
	ToolDir string // holds compile and link
	// Emulator runs what the tools build, if they are for another processor.
	Emulator string

	ccCommand string   // CC with any arguments that the user gave it
	settings  []string // NAME=value, for the tools
}

// Find locates the tools. Its errors name the cause and the cure.
func Find(ctx context.Context) (*Toolchain, error) {
	if err := CheckPlugins(); err != nil {
		return nil, err
	}
	goCommand, err := findGo()
	if err != nil {
		return nil, err
	}
	t := &Toolchain{Go: goCommand, Version: Running()}
	env, err := t.selectGo(ctx)
	if err != nil {
		return nil, err
	}
	if env["GOHOSTARCH"] != runtime.GOARCH {
		// This is how go run finds an emulator. Without one, the system has to know it.
		t.Emulator, _ = exec.LookPath("go_" + runtime.GOOS + "_" + runtime.GOARCH + "_exec")
	}
	t.Root, t.ToolDir = env["GOROOT"], env["GOTOOLDIR"]
	if err := t.findCC(env["CC"]); err != nil {
		return nil, err
	}
	t.settings = append(t.settings, "CC="+t.ccCommand)
	// compile and link are run directly, and do not read the go env file.
	for _, name := range []string{"GOAMD64", "GOARM64", "GOEXPERIMENT"} {
		if env[name] != "" {
			t.settings = append(t.settings, name+"="+env[name])
		}
	}
	return t, nil
}

// PluginsVariable, set to off, has Linux take the route of macOS and Windows.
const PluginsVariable = "GAMEBOOK_PLUGINS"

// CheckPlugins returns why cells cannot be loaded one by one here, or nil.
func CheckPlugins() error {
	if os.Getenv(PluginsVariable) == "off" {
		return fmt.Errorf("cells cannot run while %s is off: they load as Go plugins", PluginsVariable)
	}
	return checkPlatform(runtime.GOOS, runtime.GOARCH)
}

func checkPlatform(goos, goarch string) error {
	if goos == "linux" && (goarch == "amd64" || goarch == "arm64") {
		return nil
	}
	return fmt.Errorf("cells cannot run on %s/%s: they load as Go plugins, which Gamebook supports on 64-bit Linux. "+
		"Use the Docker image, or WSL on Windows", goos, goarch)
}

func findGo() (string, error) {
	for _, name := range []string{os.Getenv(goVariable), "go"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", errors.New("the go command was not found, and cells are compiled with it. " +
		"Install Go from https://go.dev/dl and put it on PATH")
}

// selectGo settles on t.Version, since export data and object files are only read
// by the release that wrote them. The installed Go comes first: asked for by
// name, a distribution's build would not know itself, and would fetch another.
func (t *Toolchain) selectGo(ctx context.Context) (map[string]string, error) {
	env, err := t.goEnv(ctx, "local")
	switch {
	case err == nil && release(env["GOVERSION"]) == t.Version:
		return env, nil
	case isDownloadable(t.Version):
		return t.goEnv(ctx, t.Version)
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("%s is %s, but a development version of %s built this Gamebook. Build it again with the Go that you have",
		t.Go, env["GOVERSION"], t.Version)
}

// goEnv makes the tools run with a GOTOOLCHAIN, and returns their settings.
func (t *Toolchain) goEnv(ctx context.Context, goToolchain string) (map[string]string, error) {
	t.settings = []string{"GOTOOLCHAIN=" + goToolchain, "GO111MODULE=on", "CGO_ENABLED=1", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
	cmd := t.Command(ctx, t.Go, "env", "-json")
	cmd.Env = append(cmd.Env, "GOWORK=off")
	cmd.Dir = string(filepath.Separator) // Outside any module, whose go.mod might ask for another Go.
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s did not run as %s, which built this Gamebook (%w): %s\n"+
			"If that version is missing, install it, or build Gamebook again with the Go that you have",
			t.Go, t.Version, err, bytes.TrimSpace(stderr.Bytes()))
	}
	var env map[string]string
	if err := json.Unmarshal(out, &env); err != nil {
		return nil, fmt.Errorf("reading the output of %s env: %w", t.Go, err)
	}
	return env, nil
}

func (t *Toolchain) findCC(configured string) error {
	candidates := []string{configured}
	if configured == "gcc" { // Go's default, not a choice of the user's.
		candidates = append(candidates, "cc", "clang")
	}
	for _, candidate := range candidates {
		name, arguments, _ := strings.Cut(candidate, " ")
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		t.CC, err = filepath.Abs(path)
		if err != nil {
			return err
		}
		t.ccCommand = strings.TrimSpace(t.CC + " " + arguments)
		return nil
	}
	return fmt.Errorf("no C compiler was found (looked for %s), and cells are linked with one. "+
		"Install it: `apt install build-essential` on Debian or Ubuntu, `dnf install gcc` on Fedora",
		strings.Join(candidates, ", "))
}

// KernelEnv is the environment with which a kernel finds these same tools,
// whatever its PATH.
func (t *Toolchain) KernelEnv() map[string]string {
	return map[string]string{goVariable: t.Go, "CC": t.ccCommand}
}

// Command prepares one of the toolchain's programs to run with its settings.
func (t *Toolchain) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), t.settings...)
	if t.CC != "" {
		// The C compiler looks for its assembler and linker on PATH.
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(t.CC))
	}
	return cmd
}
