// Package film makes one picture of many: a trail, or an animation.
package film

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A shape is one of a display list, with those within it if it is a group.
type shape struct {
	form     drawing.Form
	numbers  []drawing.Number
	end      string // the end tag of a group
	children []*shape
}

// shapesOf returns the outermost shapes.
func shapesOf(list *drawing.List) []*shape {
	open := []*shape{{}}
	for form, numbers := range list.All() {
		parent := open[len(open)-1]
		if form.Role == drawing.Close {
			parent.end, open = form.Markup, open[:len(open)-1]
			continue
		}
		s := &shape{form: form, numbers: numbers}
		parent.children = append(parent.children, s)
		if form.Role.Opens() {
			open = append(open, s)
		}
	}
	return open[0].children
}

// markup returns all of a leaf, and the start tag of a group.
func (s *shape) markup() string { return drawing.Fill(s.form.Markup, s.numbers) }

func (s *shape) whole() string {
	markup := s.markup()
	for _, child := range s.children {
		markup += child.whole()
	}
	return markup + s.end
}

var (
	tagPattern       = regexp.MustCompile(`^<([\w:.-]+)((?:[^>"']|"[^"]*"|'[^']*')*)>`)
	attributePattern = regexp.MustCompile(`([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')`)
)

// An element is markup, taken apart.
type element struct {
	name       string // empty for a text or a comment
	attributes []attribute
	content    string // of a leaf
}

// An attribute has its value as that stands between double quotes.
type attribute struct{ name, value string }

// parse leaves out the attributes that serve input, which a film takes none of.
func parse(markup string) (e element) {
	tag := tagPattern.FindStringSubmatch(markup)
	if tag == nil {
		return e
	}
	e.name = tag[1]
	for _, match := range attributePattern.FindAllStringSubmatch(tag[2], -1) {
		name := match[1]
		if !slices.Contains([]string{"data-label", "role", "tabindex", "aria-label"}, name) && !strings.HasPrefix(name, "on") {
			e.attributes = append(e.attributes, attribute{name, match[2] + strings.ReplaceAll(match[3], `"`, "&quot;")})
		}
	}
	if end := strings.LastIndex(markup, "</"); end > len(tag[0]) {
		e.content = markup[len(tag[0]):end]
	}
	return e
}

// startTag leaves out the closing bracket.
func startTag(name string, attributes []attribute) string {
	var tag strings.Builder
	tag.WriteString("<" + name)
	for _, a := range attributes {
		tag.WriteString(" " + a.name + `="` + a.value + `"`)
	}
	return tag.String()
}
