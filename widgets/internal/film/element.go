// Package film makes one SVG picture of many: a trail, or an animation. It takes
// only what scene.SVG returns, which is well formed.
package film

import (
	"slices"
	"strings"
)

// An element is part of a document, whose text it keeps as it was written.
type element struct {
	name       string
	whole      string
	open       string // the start tag
	content    string
	children   []element // of a container
	isEmptyTag bool
}

type attribute struct{ name, value string }

func (e *element) isContainer() bool { return e.name == "svg" || e.name == "g" || e.name == "defs" }

// parse returns the root of a document.
func parse(document string) element {
	roots, _ := parseSiblings(document)
	if len(roots) == 0 {
		return element{}
	}
	return roots[0]
}

// parseSiblings reads up to an end tag, and returns where that starts.
func parseSiblings(text string) (elements []element, end int) {
	for {
		next := strings.IndexByte(text[end:], '<')
		if next < 0 {
			return elements, len(text)
		}
		end += next
		switch rest := text[end:]; {
		case strings.HasPrefix(rest, "</"):
			return elements, end
		case strings.HasPrefix(rest, "<!--"):
			end += past(rest, "-->")
		case strings.HasPrefix(rest, "<![CDATA["):
			end += past(rest, "]]>")
		case strings.HasPrefix(rest, "<?"), strings.HasPrefix(rest, "<!"):
			end += past(rest, ">")
		default:
			e := parseElement(rest)
			elements, end = append(elements, e), end+len(e.whole)
		}
	}
}

func past(text, mark string) int {
	before, after, _ := strings.Cut(text, mark)
	return max(len(before), len(text)-len(after))
}

func parseElement(text string) element {
	end := 1
	for end < len(text) && text[end-1] != '>' {
		if c := text[end]; c == '"' || c == '\'' {
			end += past(text[end+1:], text[end:end+1])
		}
		end++
	}
	e := element{open: text[:end], whole: text[:end], isEmptyTag: strings.HasSuffix(text[:end], "/>")}
	e.name = e.open[1:max(1, strings.IndexAny(e.open, " \t\r\n/>"))]
	if !e.isEmptyTag {
		children, length := parseSiblings(text[end:])
		e.content, e.whole = text[end:end+length], text[:end+length+past(text[end+length:], ">")]
		if e.isContainer() {
			e.children = children
		}
	}
	return e
}

// attributes gives values as they stand between double quotes.
func (e *element) attributes() (all []attribute) {
	for rest := e.open[1+len(e.name):]; ; {
		name, after, found := strings.Cut(rest, "=")
		if after = strings.TrimSpace(after); !found || after == "" {
			return all
		}
		var value string
		value, rest, _ = strings.Cut(after[1:], after[:1])
		all = append(all, attribute{strings.TrimSpace(name), strings.ReplaceAll(value, `"`, "&quot;")})
	}
}

// isInteractive reports whether an attribute serves input, which a film takes none of.
func isInteractive(a attribute) bool {
	return slices.Contains([]string{"data-label", "role", "tabindex", "aria-label"}, a.name) || strings.HasPrefix(a.name, "on")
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
