package assets

import (
	"context"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
)

// Outdated, if a host has set it, is called in the scope of a Load once its file has changed.
var Outdated func(name string)

type loading struct {
	life context.Context
	name string
}

var watched sync.Map // by loading

// Load is Read for a file that becomes a value, such as a map, and so cannot be live.
func Load(name string) ([]byte, error) {
	before, s := stampOf(name), scope.Current()
	data, err := Read(name)
	if err != nil || Outdated == nil || s.Life == nil || s.IsReplay() || scope.InBubble() {
		return data, err
	}
	key := loading{s.Life, name}
	if _, isWatched := watched.Swap(key, before); !isWatched {
		go watch(key)
	}
	return data, nil
}

func watch(l loading) {
	defer watched.Delete(l)
	for {
		select {
		case <-l.life.Done():
			return
		case <-time.After(time.Second):
		}
		if loaded, _ := watched.Load(l); loaded != stampOf(l.name) {
			Outdated(l.name)
			return
		}
	}
}
