package play

import (
	"cmp"
	_ "embed"
	"html"
	"net/url"
	"strings"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS []byte
	//go:embed icon.svg
	icon []byte
)

const previewEnding = "preview.png"

// A Head is what a page says of itself before any script runs, as to a chat that shows a pasted link.
type Head struct {
	Title string
	// Preview is a PNG, or nil for none.
	Preview []byte
}

// previewName gives "snake.preview.png" for "snake.html", and "preview.png" for the front page.
func previewName(page string) string { return strings.TrimSuffix(page, "html") + previewEnding }

// html returns the page of that name. folder is the URL that it lies in, or "" if that is not known.
func (h Head) html(folder, name string) []byte {
	preview := ""
	if h.Preview != nil {
		address := html.EscapeString(folder + url.PathEscape(previewName(name)))
		preview = `<meta property="og:image" content="` + address + `" /><meta name="twitter:card" content="summary_large_image" />`
	}
	title := html.EscapeString(cmp.Or(h.Title, "Gamebook"))
	return []byte(strings.NewReplacer("TITLE", title, "<!-- preview -->", preview).Replace(pageHTML))
}

// StaticFiles returns a page for a static site, by file name: its HTML under name, and its
// style sheet, icon and preview. The site must add page.js, which the page loads, and its imports.
func StaticFiles(name string, head Head) map[string][]byte {
	files := map[string][]byte{name: head.html("", name), "page.css": pageCSS, "icon.svg": icon}
	if head.Preview != nil {
		files[previewName(name)] = head.Preview
	}
	return files
}

// SetHead gives the page a title and a preview.
func (p *Page) SetHead(head Head) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.head = head
	p.SetTitle(cmp.Or(head.Title, "Gamebook"))
}
