package notebook

import (
	"maps"
	"slices"
	"sync"
)

// An index finds declarations without a search through all of them. Every version of a
// notebook shares it and nothing leaves it, so its answers are only candidates.
type index struct {
	mu   sync.Mutex
	keys map[topic]map[string]bool
}

type topic struct {
	relation relation
	name     string
}

type relation int

const (
	uses relation = iota
	isMethodOf
	isSetAside
)

func (x *index) add(about topic, key string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.keys[about] == nil {
		x.keys[about] = map[string]bool{}
	}
	x.keys[about][key] = true
}

// candidates returns the declarations that were once listed under a topic, and that match now.
func (n *Notebook) candidates(about topic, match func(*Decl) bool) (found []*Decl) {
	n.index.mu.Lock()
	keys := slices.Collect(maps.Keys(n.index.keys[about]))
	n.index.mu.Unlock()
	for _, key := range keys {
		if d := n.decls.Get(key); d != nil && match(d) {
			found = append(found, d)
		}
	}
	return inOrder(slices.Values(found))
}

func (n *Notebook) usersOf(name string) []*Decl {
	return n.candidates(topic{uses, name}, func(d *Decl) bool { return slices.Contains(d.header, name) || slices.Contains(d.body, name) })
}

func (n *Notebook) methodsOf(typeName string) []*Decl {
	return n.candidates(topic{isMethodOf, typeName}, func(*Decl) bool { return true })
}

func (n *Notebook) setAsideDecls() []*Decl {
	return n.candidates(topic{relation: isSetAside}, func(d *Decl) bool { return d.setAside != "" })
}

// put adds a declaration to a notebook that nobody else has yet, or replaces one.
func (n *Notebook) put(d *Decl) {
	key := d.Key()
	n.remove(key)
	n.decls.Set(key, d)
	for _, name := range slices.Concat(d.header, d.body) {
		n.index.add(topic{uses, name}, key)
	}
	if d.Kind == Method {
		n.index.add(topic{isMethodOf, d.Receiver}, key)
	}
	if d.setAside != "" {
		n.index.add(topic{relation: isSetAside}, key)
	}
}

func (n *Notebook) remove(key string) {
	if old := n.decls.Get(key); old != nil {
		n.displaced = append(n.displaced, old)
		n.decls.Delete(key)
	}
}
