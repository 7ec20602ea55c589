// Package markup turns the parts of a notebook into what a page shows of them.
package markup

import (
	"html"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// markdown passes on the HTML in a notebook's prose, as Jupyter does. The page
// leaves out whatever could run.
var markdown = goldmark.New(goldmark.WithExtensions(extension.GFM, formulas{}), goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))

var (
	// Text and code have their < escaped, so this finds only tags.
	linkOrImage = regexp.MustCompile(`(?i)<(?:a|img)\s(?:"[^"]*"|'[^']*'|[^>"'])*>`)
	attribute   = regexp.MustCompile(`([^\s=<>/]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)`)
)

// Prose returns a Markdown cell as HTML that needs no other file. Images in the
// notebook's folder and attachments become data: URLs, and formulas MathML.
//
// For a link to a notebook, link gets its path, joined to the folder of nb.Name, and
// returns its page's address, or "" if it has none. That path may lead anywhere, or to no file.
// A link to a file without a page becomes plain text.
func Prose(nb *nbfile.Notebook, c *nbfile.Cell, link func(notebookPath string) (href string)) string {
	dir := filepath.Dir(nb.Name)
	pictures := images{dir: dir, cell: c, room: maxImageBytes}
	return linkOrImage.ReplaceAllStringFunc(toHTML(c.Source), func(tag string) string {
		return attribute.ReplaceAllStringFunc(tag, func(pair string) string {
			parts := attribute.FindStringSubmatch(pair)
			name, address := strings.ToLower(parts[1]), html.UnescapeString(strings.Trim(parts[2], `"'`))
			switch name {
			case "href":
				address = hrefOf(address, dir, link)
			case "src":
				address = pictures.inline(address)
			default:
				return pair
			}
			if address == "" {
				return ""
			}
			return name + `="` + html.EscapeString(address) + `"`
		})
	})
}

func toHTML(source string) string {
	var out strings.Builder
	if err := markdown.Convert([]byte(source), &out); err != nil {
		return "<pre>" + html.EscapeString(source) + "</pre>"
	}
	return out.String()
}

// asFile returns nil unless an address names a file.
func asFile(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "" || u.Host != "" || u.Path == "" {
		return nil
	}
	return u
}

func hrefOf(address, dir string, link func(string) string) string {
	file := asFile(address)
	if file == nil {
		return address
	}
	if link == nil || path.IsAbs(file.Path) || !isNotebook(file.Path) {
		return ""
	}
	href := link(filepath.Join(dir, filepath.FromSlash(file.Path)))
	if href != "" && file.Fragment != "" {
		href += "#" + file.EscapedFragment()
	}
	return href
}

func isNotebook(name string) bool {
	ending := strings.ToLower(path.Ext(name))
	return ending == ".ipynb" || ending == ".md" || ending == ".markdown"
}
