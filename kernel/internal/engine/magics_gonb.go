package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/cell"
)

func (in *invocation) goFlags() error {
	if len(in.words) == 0 {
		in.printf("%%goflags=%q\n", in.buildFlags)
		return nil
	}
	missed, err := in.IdleBuildFlags()
	if err != nil {
		return err
	}
	in.buildFlags = nil
	for _, word := range in.words {
		if word != "" {
			in.buildFlags = append(in.buildFlags, word)
		}
	}
	if len(missed) > 0 {
		in.console.notice(fmt.Sprintf("Cells run without %s. To run the latest cell with that, as a program of its own, use: !*go run %[1]s .", strings.Join(missed, " ")))
	}
	return nil
}

func (in *invocation) capture() error {
	file, err := in.openOutput()
	if err != nil {
		return err
	}
	err = in.settings.close()
	in.settings.capture = &capture{file: file}
	return err
}

// A capture is a file that gets a copy of a cell's output.
type capture struct {
	file *os.File
	err  error // the first
}

func (c *capture) write(text string) {
	if c != nil && c.err == nil {
		_, c.err = c.file.WriteString(text)
	}
}

// display writes the plain text of a display, or else its markup as it is.
func (c *capture) display(d Display) {
	if text := d.Bundle["text/plain"]; text != "" {
		c.write(text + "\n")
		return
	}
	for _, format := range []string{"text/html", "text/markdown", "text/javascript", "image/svg+xml"} {
		c.write(d.Bundle[format])
	}
}

// captureTo copies the current cell's output, until it is called with nil.
func (c *console) captureTo(to *capture) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current.capture = to
}

func (s *cellSettings) close() error {
	c := s.capture
	s.capture = nil
	if c == nil {
		return nil
	}
	if err := errors.Join(c.err, c.file.Close()); err != nil {
		return fmt.Errorf("%%capture: %w", err)
	}
	return nil
}

func (in *invocation) withInputs() error {
	if len(in.words) > 0 {
		return errUsage
	}
	if in.cell.Input == nil {
		in.console.notice(in.Name + " cannot ask here, so the command gets no input.")
		return nil
	}
	in.settings.asks = &question{isPassword: in.Name == "%with_password"}
	return nil
}

// promptDelay lets a command print its prompt, or end, before the user is asked.
const promptDelay = 200 * time.Millisecond

// feed asks the user for the lines of cmd's standard input, until stop is called.
// Nothing tells when a child process reads, so it asks for as long as that runs.
func (in *invocation) feed(cmd *exec.Cmd, q question) (stop func(), err error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(in.ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = stdin.Close() }() // The command's end may have closed it.
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(promptDelay):
			}
			in.console.flush()
			text, askErr := in.input.readLine(ctx, in.cell.Input, q)
			if _, err := io.WriteString(stdin, text); err != nil || askErr != nil || q.isPassword {
				return
			}
		}
	}()
	return func() { cancel(); <-done }, nil
}

// writeSources puts the notebook's code beside its go.mod, for the go command and pprof.
func (e *Engine) writeSources() error {
	err := os.WriteFile(filepath.Join(e.workspace.Dir, "main.go"), e.goFile.Text(e.notebook), 0o600)
	for file, text := range e.texts.Range {
		if file != cell.FileName(0) {
			err = errors.Join(err, os.WriteFile(filepath.Join(e.workspace.Dir, file.(string)), []byte(text.(string)), 0o600))
		}
	}
	return err
}
