package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// surroundings are what magics have set for cells and shell commands. They
// outlast a host.
type surroundings struct {
	dir  string
	env  []string // NAME=value; a later one wins
	args []string
	// buildFlags are only kept for %goflags to show.
	buildFlags []string

	// What the host has been told.
	hostDir string
	hostEnv int
}

func (s *surroundings) hostStarted(workspace string) {
	s.hostDir, s.hostEnv = "", 0
	s.env = append(s.env, "GONB_DIR="+s.dir, "GONB_TMP_DIR="+workspace)
}

// apply sends only what has changed, since cells may change these themselves.
func (s *surroundings) apply(run *protocol.Run) {
	if s.dir != s.hostDir {
		run.Dir = s.dir
	}
	run.Env, s.hostDir, s.hostEnv = s.env[s.hostEnv:], s.dir, len(s.env)
	if run.Plugin != nil {
		run.Args, s.args = s.args, nil
	}
}

func (s *surroundings) getenv(name string) string {
	for _, setting := range slices.Backward(s.env) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// resolve expands ~ and variables in a path, and makes it absolute.
func (s *surroundings) resolve(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "$HOME" + path[1:]
	}
	path = os.Expand(path, s.getenv)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

func (in *invocation) setEnv() error {
	if len(in.words) == 1 && strings.Contains(in.words[0], "=") {
		in.words = strings.SplitN(in.words[0], "=", 2)
	}
	switch {
	case len(in.words) == 0 || len(in.words) > 2 || in.words[0] == "" || strings.Contains(in.words[0], "="):
		return errUsage
	case len(in.words) == 1:
		in.printf("%s\n", in.getenv(in.words[0]))
	default:
		in.env = append(in.env, in.words[0]+"="+in.words[1])
		in.builder.SetEnv(in.env)
		in.assistant.forgetPackages() // It fetches with these settings too.
	}
	return nil
}

func (in *invocation) changeDir() error {
	if len(in.words) == 0 {
		in.printf("%s\n", in.dir)
		return nil
	}
	dir := in.resolve(strings.Join(in.words, " "))
	if _, err := os.Stat(dir + "/."); err != nil {
		return fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	in.dir, in.hostDir, in.env = dir, "", append(in.env, "GONB_DIR="+dir)
	return nil
}

// bodyLines is the rest of the cell, with the final newline that editors leave out.
func (in *invocation) bodyLines() string { return strings.TrimSuffix(in.Body, "\n") + "\n" }

// openOutput opens the file of a magic that takes [-a] FILE.
func (in *invocation) openOutput() (*os.File, error) {
	mode := os.O_TRUNC
	if len(in.words) > 0 && (in.words[0] == "-a" || in.words[0] == "--append") {
		mode, in.words = os.O_APPEND, in.words[1:]
	}
	if len(in.words) != 1 {
		return nil, errUsage
	}
	return os.OpenFile(in.resolve(in.words[0]), os.O_WRONLY|os.O_CREATE|mode, 0o666)
}

func (in *invocation) writeFile() error {
	file, err := in.openOutput()
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, in.bodyLines())
	err = errors.Join(err, file.Close())
	if err == nil {
		in.console.notice("Wrote " + in.words[0] + ".")
	}
	return err
}

// shell lets the cell go on after a failure, as other kernels do.
func (in *invocation) shell() error {
	cmd := in.command(in.Args)
	if in.Name == "!*" {
		cmd.Dir, cmd.Env = in.workspace.Dir, append(cmd.Env, "GOWORK=") // So that it finds the one there.
	}
	if in.Name == "!*" || strings.Contains(in.Args, "GONB_TMP_DIR") {
		if err := in.writeSources(); err != nil {
			return err
		}
	}
	if q := in.settings.asks; q != nil {
		in.settings.asks = nil
		stop, err := in.feed(cmd, *q)
		if err != nil {
			return err
		}
		defer stop()
	}
	err := in.runCommand(cmd)
	if _, failed := errors.AsType[*exec.ExitError](err); failed && in.ctx.Err() == nil {
		in.console.notice(fmt.Sprintf("The command on line %d ended with %v.", in.Line, err))
		return nil
	}
	return err
}

func (in *invocation) script() error {
	line := in.Name[len("%%"):] + " " + in.Args
	if in.Name == "%%script" {
		line = in.Args
		if line == "" {
			return errUsage
		}
	}
	cmd := in.command(line)
	cmd.Stdin = strings.NewReader(in.bodyLines())
	return in.runCommand(cmd)
}

func (in *invocation) command(line string) *exec.Cmd {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	cmd := exec.CommandContext(in.ctx, shell, "-c", line)
	// So that the go command is found whatever PATH Jupyter has.
	path := in.getenv("PATH") + string(filepath.ListSeparator) + filepath.Join(in.builder.Root(), "bin")
	cmd.Dir, cmd.Env, cmd.WaitDelay = in.dir, append(slices.Concat(os.Environ(), in.env), "PATH="+path), lingerTime
	toolchain.EndWithChildren(cmd)
	return cmd
}

// lingerTime is how long a cell waits for output once its command has ended.
// What the command left in the background goes on printing to the cell.
const lingerTime = 200 * time.Millisecond

// shells are the pipes of commands.
type shells struct {
	pipes   sync.Map
	readers sync.WaitGroup
}

func (s *shells) close() {
	for pipe := range s.pipes.Range {
		_ = pipe.(*os.File).Close() // Its reader may just have done so.
	}
	s.readers.Wait()
}

func (in *invocation) runCommand(cmd *exec.Cmd) error {
	ended := make(chan struct{}, 2)
	var writers []io.Closer
	for i, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return err
		}
		*stream, writers = writer, append(writers, writer)
		in.shells.pipes.Store(reader, true)
		in.shells.readers.Go(func() {
			_, _ = io.Copy(cellWriter{in.console, in.cell.ID, i == 1}, reader) // Any error is the end.
			_ = reader.Close()
			in.shells.pipes.Delete(reader)
			ended <- struct{}{}
		})
	}
	err := errors.Join(cmd.Run(), writers[0].Close(), writers[1].Close())
	for range writers {
		select {
		case <-ended:
		case <-time.After(lingerTime):
		}
	}
	return err
}

type cellWriter struct {
	console  *console
	id       string
	isStderr bool
}

func (w cellWriter) Write(data []byte) (int, error) {
	w.console.print(w.id, w.isStderr, data)
	return len(data), nil
}
