package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

const (
	profileFile = "cpu.pprof"
	maxHotLines = 10
	// defaultProfileTime is for a cell that has no code to profile.
	defaultProfileTime = 3 * time.Second
)

func (in *invocation) profile() error {
	if len(in.words) > 1 {
		return errUsage
	}
	in.settings.profile = &protocol.Profile{Path: filepath.Join(in.workspace.Dir, profileFile), IfIdle: defaultProfileTime}
	if len(in.words) == 0 {
		return nil
	}
	length, err := time.ParseDuration(in.words[0])
	if err != nil {
		length, err = time.ParseDuration(in.words[0] + "s")
	}
	if err != nil || length <= 0 {
		return fmt.Errorf("%q is not a length of time, such as 5 or 500ms", in.words[0])
	}
	in.settings.profile.After = length
	return nil
}

// A hotLine is a line of a cell, with the time spent in it and the libraries that it
// calls, and that time together with the time of the cells' code that it calls.
type hotLine struct {
	file       string
	line       int
	own, total time.Duration
}

// showProfile prints the hot lines of the profile that the host has written.
func (e *Engine) showProfile(file string) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) { // The host has said why.
		return nil
	} else if err != nil {
		return err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return fmt.Errorf("reading the profile: %w", err)
	}
	lines, all := hotLines(p)
	var text strings.Builder
	fmt.Fprintf(&text, "%v of processor time in %v\n", all, time.Duration(p.DurationNanos).Round(time.Millisecond))
	if len(lines) == 0 {
		text.WriteString("No line of a cell ran for long enough to be seen.\n")
	} else {
		text.WriteString("   own  total\n")
	}
	for _, hot := range lines[:min(len(lines), maxHotLines)] {
		code := strings.TrimSpace(strings.Join(e.quote(hot.file, hot.line, 0), ""))
		fmt.Fprintf(&text, "%5.1f%% %5.1f%%  %s:%d  %s\n", 100*hot.own.Seconds()/all.Seconds(), 100*hot.total.Seconds()/all.Seconds(), hot.file, hot.line, code)
	}
	e.console.print("", false, []byte(text.String()))
	e.console.notice("For more, run: !*go tool pprof -list FUNCTION " + profileFile)
	return nil
}

// hotLines returns the hottest first, and the time of all samples.
func hotLines(p *profile.Profile) (lines []*hotLine, all time.Duration) {
	found := map[hotLine]*hotLine{}
	for _, sample := range p.Sample {
		spent := time.Duration(sample.Value[len(sample.Value)-1])
		all += spent
		seen := map[hotLine]bool{} // A recursion counts once.
		for _, location := range sample.Location {
			for _, frame := range location.Line {
				at := hotLine{file: path.Base(frame.Function.Filename), line: int(frame.Line)}
				if !strings.HasPrefix(at.file, protocol.CellFilePrefix) || seen[at] {
					continue
				}
				if found[at] == nil {
					found[at] = &hotLine{file: at.file, line: at.line}
				}
				if len(seen) == 0 {
					found[at].own += spent
				}
				found[at].total += spent
				seen[at] = true
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *hotLine) int {
		return cmp.Or(cmp.Compare(b.own, a.own), cmp.Compare(b.total, a.total), cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	}), all
}
