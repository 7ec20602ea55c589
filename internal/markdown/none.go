//go:build nomarkdown

package markdown

import "html"

// ToHTML is for a web page whose code shows no Markdown. The real one would add a fifth to its size.
func ToHTML(source string) string { return "<pre>" + html.EscapeString(source) + "</pre>" }
