package tree

import (
	"context"
	"sync"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
)

// maxTold bounds the notices about files, should a game make up names without end.
const maxTold = 256

// A FileState is a State that names files.
type FileState interface {
	State
	// WithFiles returns a copy with a URL in place of each name. That of a bad file is empty.
	WithFiles(url func(assets.Ref) string) State
}

type complaint struct {
	cell context.Context
	text string
}

var told = struct {
	sync.Mutex
	complaints map[complaint]bool
}{complaints: map[complaint]bool{}}

// CheckFile gives a notice if a file cannot be used, once for each run of a cell.
func CheckFile(ref assets.Ref) { checkFile(ref, false) }

// CheckStillFile is CheckFile for a picture that no cell is drawing. It says nothing that any has been told.
func CheckStillFile(ref assets.Ref) { checkFile(ref, true) }

func checkFile(ref assets.Ref, isForAny bool) {
	file := assets.Get(ref)
	if file.Err == nil {
		return
	}
	c := complaint{scope.Current().Life, "Cannot use " + file.Err.Error() + "."}
	told.Lock()
	isNew := !told.complaints[c] && len(told.complaints) < maxTold
	if isForAny {
		for other := range told.complaints {
			isNew = isNew && other.text != c.text
		}
	}
	if isNew {
		told.complaints[c] = true
	}
	told.Unlock()
	if !isNew {
		return
	}
	bridge.Current().Notice(c.text)
	context.AfterFunc(c.cell, func() {
		told.Lock()
		defer told.Unlock()
		delete(told.complaints, c)
	})
}
