package lab

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/kernelspec"
	"github.com/gamebook/gamebook/kernel/internal/labextension"
)

//go:embed server.py
var serverScript string

const (
	startPatience = 2 * time.Minute
	stopPatience  = 15 * time.Second // longer than server.py's own
	pollEvery     = 50 * time.Millisecond
)

var errNoStart = errors.New("JupyterLab did not start")

// settings are what server.py reads. They go down a pipe, so that neither the process list nor
// the environment that cells inherit holds the token.
type settings struct {
	IP       string   `json:"ip"`
	Port     int      `json:"port"`
	Token    string   `json:"token"`
	Root     string   `json:"root"`
	Page     string   `json:"page"`
	Kernel   string   `json:"kernel"`
	RunDir   string   `json:"run_dir"`
	StateDir string   `json:"state_dir"` // kept for this root from one run to the next
	Trusted  []string `json:"trusted"`
}

// A server is a running JupyterLab.
type server struct {
	settings
	run      runDir
	cmd      *exec.Cmd
	lifeline io.WriteCloser // the server ends when this closes, as it does if the launcher is killed
	exited   chan struct{}
	exitErr  error // set before exited closes
}

// startServer returns once the server answers.
func (l *launcher) startServer(ctx context.Context, root string) (*server, error) {
	s := &server{exited: make(chan struct{}), settings: settings{
		IP: l.IP, Token: strings.ToLower(rand.Text()), Root: root, Page: "/lab", Kernel: kernelspec.Name,
		StateDir: filepath.Join(l.home, "folders", digest([]byte(root))),
	}}
	if l.Dir == "" {
		// A second tab gets a workspace of its own, so only the URL can tell it what to open.
		s.Page = "/lab/tree/" + tutorial
	}
	var err error
	s.Trusted, err = trustedNotebooks(l.Notebooks)
	if err != nil {
		return nil, err
	}
	s.Port, err = freePort(l.IP, l.Port)
	if err != nil {
		return nil, err
	}
	s.run, err = newRunDir(ctx, filepath.Join(l.home, "runs"))
	if err != nil {
		return nil, err
	}
	s.RunDir = s.run.dir
	if err := s.spawn(l); err != nil {
		s.run.release()
		return nil, err
	}
	if err := s.awaitAnswer(ctx); err != nil {
		s.stop()
		return nil, fmt.Errorf("%w: %w", errNoStart, failure("it gave no answer", err, s.run.logFile()))
	}
	return s, nil
}

func (s *server) spawn(l *launcher) error {
	script := filepath.Join(s.RunDir, "server.py")
	if err := os.WriteFile(script, []byte(serverScript), 0o600); err != nil {
		return err
	}
	if err := kernelspec.Write(kernelspec.Dir(s.RunDir), l.KernelEnv); err != nil {
		return fmt.Errorf("cannot write the kernelspec: %w", err)
	}
	if err := labextension.Write(s.RunDir); err != nil {
		return fmt.Errorf("cannot write JupyterLab's extension: %w", err)
	}
	log, err := os.OpenFile(s.run.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	s.cmd = exec.Command(l.env.python(), "-I", script) // -I shuts out the user's own Python packages
	s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr = s.RunDir, log, log
	s.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "JUPYTER") }),
		"JUPYTER_CONFIG_DIR="+filepath.Join(l.home, "config"),
		"JUPYTER_DATA_DIR="+filepath.Join(l.home, "data"),
		"IPYTHONDIR="+filepath.Join(l.home, "ipython"),
		"JUPYTER_RUNTIME_DIR="+filepath.Join(s.RunDir, "runtime"),
		"JUPYTER_PATH="+s.RunDir,
	)
	// After `go run .`, this is how a terminal in JupyterLab finds the command.
	if program, err := os.Executable(); err == nil {
		s.cmd.Env = append(s.cmd.Env, "PATH="+os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(program))
	}
	detach(s.cmd)
	s.lifeline, err = s.cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := s.cmd.Start(); err != nil {
		return fmt.Errorf("%w: %w", errNoStart, err)
	}
	go func() {
		_ = json.NewEncoder(s.lifeline).Encode(s.settings) // fails only if the server has ended, as Wait tells
		s.exitErr = s.cmd.Wait()
		close(s.exited)
	}()
	return nil
}

func (s *server) origin() string {
	return "http://" + net.JoinHostPort(hostFor(s.IP), strconv.Itoa(s.Port))
}

func (s *server) url() string { return s.origin() + s.Page + "?token=" + s.Token }

func (s *server) awaitAnswer(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("waited %v", startPatience))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.origin()+"/api/status", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "token "+s.Token)
	direct := &http.Transport{DisableKeepAlives: true} // and with no proxy
	for {
		if response, err := direct.RoundTrip(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.exited:
			return errors.New(s.cmd.ProcessState.String())
		case <-time.After(pollEvery):
		}
	}
}

// stop lets the server save its notebooks and shut its kernels down.
func (s *server) stop() {
	defer s.run.release()
	_ = s.lifeline.Close()
	select {
	case <-s.exited:
	case <-time.After(stopPatience):
		_ = killWithChildren(s.cmd)
		<-s.exited
	}
}
