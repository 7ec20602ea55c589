package drawing

import (
	"iter"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/assets"
)

var unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`)

// file takes apart the form of an image that is a file. For any other, name is empty.
func (f Form) file() (before, name, after string) {
	if f.Role != Leaf || !strings.HasPrefix(f.Markup, "<image ") {
		return "", "", ""
	}
	before, rest, _ := strings.Cut(f.Markup, ` href="`)
	name, after, _ = strings.Cut(rest, `"`)
	if !assets.IsFile(name) {
		return "", "", ""
	}
	return before, unescape.Replace(name), after
}

// Files yields the pictures that l names.
func (l *List) Files() iter.Seq[assets.Ref] {
	return func(yield func(assets.Ref) bool) {
		for _, form := range l.Forms {
			if _, name, _ := form.file(); name != "" && !yield(assets.Ref{Name: name}) {
				return
			}
		}
	}
}

// WithFiles returns l with a URL in place of each file's name, unless that URL is empty.
func (l *List) WithFiles(url func(assets.Ref) string) *List {
	next := l
	for i, form := range l.Forms {
		before, name, after := form.file()
		if name == "" {
			continue
		}
		if to := url(assets.Ref{Name: name}); to != "" {
			if next == l {
				next = &List{l.W, l.H, slices.Clone(l.Forms), l.Shapes, l.Numbers}
			}
			next.Forms[i].Markup = before + ` href="` + to + `"` + after
		}
	}
	return next
}

// Embedded returns l with the content of its files in it, as a document of its own needs.
func (l *List) Embedded() *List {
	return l.WithFiles(func(ref assets.Ref) string {
		if file := assets.Get(ref); file.Err == nil {
			return file.DataURL()
		}
		return ""
	})
}
