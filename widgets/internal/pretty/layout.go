package pretty

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	lineWidth = 80
	indent    = "    "
)

// A node is a piece of text, with or without a list in braces after it.
type node struct {
	head     string
	braces   bool
	items    []node
	prefixed bool
}

func (n node) after(prefix string) node {
	n.head, n.prefixed = prefix+n.head, true
	return n
}

// line returns n on one line.
func (n node) line() string {
	if !n.braces {
		return n.head
	}
	items := make([]string, len(n.items))
	for i, item := range n.items {
		items[i] = item.line()
	}
	return n.head + "{" + strings.Join(items, ", ") + "}"
}

// write puts n on one line if it fits. Otherwise each item gets a line, except
// that bare values, such as numbers, fill their lines.
func (n node) write(out *strings.Builder, depth int) {
	line := n.line()
	if len(n.items) == 0 || depth*len(indent)+utf8.RuneCountInString(line) <= lineWidth {
		out.WriteString(line)
		return
	}
	margin := strings.Repeat(indent, depth+1)
	fill := !slices.ContainsFunc(n.items, func(item node) bool { return item.braces || item.prefixed })
	out.WriteString(n.head + "{")
	column := lineWidth
	for _, item := range n.items {
		width := utf8.RuneCountInString(item.head) + len(",")
		if fill && column+len(" ")+width <= lineWidth {
			out.WriteString(" ")
			column += len(" ") + width
		} else {
			out.WriteString("\n" + margin)
			column = len(margin) + width
		}
		item.write(out, depth+1)
		out.WriteString(",")
	}
	out.WriteString("\n" + strings.Repeat(indent, depth) + "}")
}
