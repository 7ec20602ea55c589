package notebook

import (
	"maps"
	"slices"
)

// Mentions lists the names in the cell's statements, and in its functions that
// run with it. It may list too many, but never too few.
func (u *Update) Mentions() []string {
	names := newLexicalScope(u.Entry.Source.File).mentions(u.Entry.Func, nil)
	for _, d := range u.Declared {
		if d.Once || d.isMain() {
			names = append(append(names, d.header...), d.body...)
		}
	}
	return names
}

// Reach returns, sorted, the keys that code with these mentions may use at any
// remove. A type counts as using its methods.
func (n *Notebook) Reach(mentions []string) []string {
	reached := map[string]bool{}
	for queue := slices.Clone(mentions); len(queue) > 0; queue = queue[1:] {
		key := queue[0]
		if d := n.decls.Get(key); d != nil && !reached[key] {
			reached[key] = true
			queue = append(queue, slices.Concat(d.header, d.body)...)
			for _, method := range n.methodsOf(key) {
				queue = append(queue, method.Key())
			}
		}
	}
	return slices.Sorted(maps.Keys(reached))
}
