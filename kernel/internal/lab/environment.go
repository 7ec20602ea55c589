package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const progressEvery = 15 * time.Second

// An environment is the folder with Python and JupyterLab. It cannot be moved once it is made, so
// it is built in place, and counts only once it has its marker. Change it only under the lock.
type environment struct {
	dir     string
	logFile string
}

func environmentIn(home string) environment {
	return environment{dir: filepath.Join(home, "env"), logFile: filepath.Join(home, "setup.log")}
}

func (e environment) python() string { return filepath.Join(e.dir, "bin", "python") }
func (e environment) marker() string { return filepath.Join(e.dir, "gamebook-ready") }

// recipe is the marker's content, so that a Gamebook that wants other packages sets up again.
func recipe() string { return strings.Join(slices.Concat(condaPackages, pipPackages), "\n") + "\n" }

// installed looks only at the packages of the installer that made the environment.
func (e environment) installed() bool {
	marked, _ := os.ReadFile(e.marker()) // Without it, nothing matches.
	if _, err := os.Stat(filepath.Join(e.dir, "conda-meta")); err == nil {
		return strings.HasPrefix(string(marked), strings.Join(condaPackages, "\n")+"\n")
	}
	return strings.HasSuffix(string(marked), strings.Join(pipPackages, "\n")+"\n")
}

func (e environment) ensure(ctx context.Context, progress func(string)) error {
	if e.installed() {
		return nil
	}
	return e.install(ctx, progress)
}

// mend sets up again if the environment has lost files, and reports whether it had to.
func (e environment) mend(ctx context.Context, progress func(string)) (bool, error) {
	if _, err := e.describe(ctx); err == nil || ctx.Err() != nil {
		return false, ctx.Err()
	}
	progress("The private JupyterLab is damaged.")
	return true, e.install(ctx, progress)
}

func (e environment) install(ctx context.Context, progress func(string)) error {
	with, err := findInstaller()
	if err != nil {
		return err
	}
	progress(fmt.Sprintf("Setting up JupyterLab with %s. This happens once, and takes about a minute.", with.name))
	// The marker goes first, in case the removal is interrupted too.
	for _, path := range []string{e.marker(), e.dir} {
		if err := os.RemoveAll(path); err != nil {
			return fmt.Errorf("cannot clear an earlier set-up (%w): delete %s", err, e.dir)
		}
	}
	log, err := os.Create(e.logFile)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	defer reportTime(progress)()
	for _, argv := range with.commands(with.path, e) {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = filepath.Dir(e.dir) // away from any project's settings
		// Keep the environment out of the user's `conda env list`. Mamba has no such setting.
		cmd.Env = append(os.Environ(), "CONDA_REGISTER_ENVS=false")
		cmd.Stdout, cmd.Stderr = log, log
		endWithLauncher(cmd)
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%w\n%s, then try again", failure(with.name+" could not set up JupyterLab", err, e.logFile), with.hint)
		}
	}
	if _, err := e.describe(ctx); err != nil {
		return fmt.Errorf("%s set up a JupyterLab that does not work (%w); its log is %s", with.name, err, e.logFile)
	}
	return os.WriteFile(e.marker(), []byte(recipe()), 0o600)
}

// reportTime shows that a long step is alive, until stop is called.
func reportTime(progress func(string)) (stop func()) {
	done, start, ticker := make(chan struct{}), time.Now(), time.NewTicker(progressEvery)
	go func() {
		for {
			select {
			case <-ticker.C:
				progress(fmt.Sprintf("Still setting up JupyterLab (%v).", time.Since(start).Round(time.Second)))
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
	}
}

// describe loads what the server needs, and returns its versions.
func (e environment) describe(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, e.python(), "-I", "-", "versions")
	cmd.Stdin = strings.NewReader(serverScript)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	endWithLauncher(cmd)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, lastLines(stderr.String(), 1))
	}
	return strings.TrimSpace(string(out)), nil
}

// Status describes the private JupyterLab, or says what is wrong with it and how to mend it.
func Status(ctx context.Context) (string, error) {
	home, err := homeDir()
	if err != nil {
		return "", err
	}
	env := environmentIn(home)
	if !env.installed() {
		with, err := findInstaller()
		if err != nil {
			return "", err
		}
		return "not set up yet; `gamebook lab` will do that with " + with.path, nil
	}
	versions, err := env.describe(ctx)
	if err != nil {
		return "", fmt.Errorf("%s is damaged (%w). Run `gamebook lab --setup-only` to mend it", env.dir, err)
	}
	return versions + " in " + env.dir, nil
}

// failure explains a program's end with the last lines of its log.
func failure(what string, cause error, logFile string) error {
	log, _ := os.ReadFile(logFile) // without it, the cause stands alone
	tail := strings.ReplaceAll(lastLines(string(log), 8), "\n", "\n    ")
	return fmt.Errorf("%s (%w). The end of %s:\n    %s", what, cause, logFile, tail)
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
