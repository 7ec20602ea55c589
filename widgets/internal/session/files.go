package session

import (
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// fileState is what a channel knows of the files that its widget names. It is guarded by sending.
type fileState struct {
	named     map[assets.Ref]*assets.File // by the last picture
	published map[string]string           // the hash of each whose content the host has had, by name
	ofView    []picture.File              // those of the view that is being made
	isWatched bool
}

// withFiles returns p with URLs in place of the names of files, and adds those to ofView.
func (s *fileState) withFiles(p tree.Picture) tree.Picture {
	if p.Scene != nil {
		p.Scene = p.Scene.WithFiles(s.url)
	}
	if state, ok := p.State.(tree.FileState); ok {
		p.State = state.WithFiles(s.url)
	}
	return p
}

func (s *fileState) url(ref assets.Ref) string {
	file := s.named[ref]
	if file == nil {
		if s.named == nil {
			s.named = map[assets.Ref]*assets.File{}
		}
		file = assets.Get(ref)
		s.named[ref] = file
	}
	if file.Err != nil {
		return picture.FileScheme // which is no file, and tells a guest no name
	}
	if !slices.ContainsFunc(s.ofView, func(f picture.File) bool { return f.Hash == file.Hash }) {
		s.ofView = append(s.ofView, s.publish(file))
	}
	return picture.FileScheme + file.Hash
}

func (s *fileState) publish(file *assets.File) picture.File {
	f := picture.File{Name: file.Name, Hash: file.Hash, Type: file.Type}
	if s.published[f.Name] != f.Hash {
		if s.published == nil {
			s.published = map[string]string{}
		}
		s.published[f.Name], f.Data = f.Hash, file.Data
	}
	return f
}

// watchFiles publishes a picture that stands still again when one of its files changes. The caller holds sending.
func (w *Widgets) watchFiles(c *channel) {
	if c.files.isWatched || len(c.files.named) == 0 || c.widget.Value() == nil {
		return
	}
	c.files.isWatched = true
	time.AfterFunc(assets.RecheckTime, func() {
		w.sending.Lock()
		defer w.sending.Unlock()
		c.files.isWatched = false
		for ref, file := range c.files.named {
			now := assets.Get(ref)
			if now != file {
				w.markDirty(c)
			}
			if now.Err != nil && file.Err == nil { // A game that is drawing will tell its own cell first.
				time.AfterFunc(assets.RecheckTime, func() { tree.CheckStillFile(ref) })
			}
		}
		w.watchFiles(c)
	})
}
