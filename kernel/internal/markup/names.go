package markup

import (
	"cmp"
	"html"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

var (
	heading     = regexp.MustCompile(`(?is)<h1(?:\s[^>]*)?>(.*?)</h1>`)
	anyTag      = regexp.MustCompile(`<[^>]*>`)
	needsEscape = regexp.MustCompile(`[^\pL\pN_-]+`)
)

// Title returns a notebook's first heading of the top level as plain text, or else its file's name.
func Title(nb *nbfile.Notebook) string {
	for _, c := range nb.Cells {
		if c.Kind != nbfile.Markdown {
			continue
		}
		if found := heading.FindStringSubmatch(toHTML(c.Source)); found != nil {
			words := strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(found[1], "")))
			return cmp.Or(strings.Join(words, " "), filepath.Base(nb.Name))
		}
	}
	return filepath.Base(nb.Name)
}

// PageName returns the name of a notebook's page, such as "snake.html". It can stand in an
// href as it is. Folders do not count, so two notebooks may have the same.
func PageName(notebookPath string) string {
	name := strings.TrimSuffix(filepath.Base(notebookPath), filepath.Ext(notebookPath))
	return cmp.Or(needsEscape.ReplaceAllString(name, "-"), "notebook") + ".html"
}
