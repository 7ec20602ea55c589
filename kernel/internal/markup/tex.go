package markup

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var texToken = regexp.MustCompile(`(?s)\\[a-zA-Z]+|\\.|.`)

// A texParser reads the subset of TeX that docs/sharing.md lists.
type texParser struct {
	tokens []string
	failed bool
}

// mathML returns the content of a math element, and reports whether all of the source was understood.
func mathML(source string) (content string, ok bool) {
	p := &texParser{tokens: texToken.FindAllString(source, -1)}
	content = p.row("")
	return content, !p.failed
}

func element(name string, children ...string) string {
	end, _, _ := strings.Cut(name, " ")
	return "<" + name + ">" + strings.Join(children, "") + "</" + end + ">"
}

func leaf(name, text string) string { return element(name, html.EscapeString(text)) }

// peek passes over spaces, and returns "" at the end.
func (p *texParser) peek() string {
	for len(p.tokens) > 0 && strings.TrimSpace(p.tokens[0]) == "" {
		p.tokens = p.tokens[1:]
	}
	if p.failed || len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *texParser) next() string {
	token := p.peek()
	if token == "" {
		return p.fail()
	}
	p.tokens = p.tokens[1:]
	return token
}

func (p *texParser) fail() string {
	p.failed = true
	return ""
}

// row reads up to one of the ends, which it leaves.
func (p *texParser) row(ends ...string) string {
	var items []string
	for !p.failed && !slices.Contains(ends, p.peek()) {
		items = append(items, p.scripted())
	}
	return element("mrow", items...)
}

// scripted reads a number or an atom, with its subscript and superscript.
func (p *texParser) scripted() string {
	first := p.peek()
	base := p.number()
	if base == "" {
		base = p.atom()
	}
	var below, above string
	for {
		token := p.peek()
		if token == "_" && below == "" {
			p.next()
			below = p.atom()
		} else if token == "^" && above == "" {
			p.next()
			above = p.atom()
		} else {
			break
		}
	}
	names := [3]string{"msub", "msup", "msubsup"}
	if slices.Contains(takesLimits, first) {
		names = [3]string{"munder", "mover", "munderover"}
	}
	switch {
	case below != "" && above != "":
		base = element(names[2], base, below, above)
	case below != "":
		base = element(names[0], base, below)
	case above != "":
		base = element(names[1], base, above)
	}
	if slices.Contains(functions, first) && p.peek() != "(" {
		base += space("0.17")
	}
	return base
}

func (p *texParser) number() string {
	isDigit := func(i int) bool { return i < len(p.tokens) && unicode.IsDigit(rune(p.tokens[i][0])) }
	n := 0
	for isDigit(n) || n > 0 && isDigit(n+1) && p.tokens[n] == "." {
		n++
	}
	if n == 0 {
		return ""
	}
	digits := strings.Join(p.tokens[:n], "")
	p.tokens = p.tokens[n:]
	return leaf("mn", digits)
}

func (p *texParser) atom() string {
	token := p.next()
	switch {
	case token == "" || strings.Contains("}&^_#%", token):
		return p.fail()
	case token == "{":
		defer p.next()
		return p.row("}")
	case token == "~":
		return space("0.33")
	case operators[token] != "":
		return operator(operators[token])
	case token[0] == '\\':
		return p.command(token)
	case unicode.IsDigit(rune(token[0])):
		return leaf("mn", token)
	case unicode.IsLetter([]rune(token)[0]):
		return leaf("mi", token)
	}
	return operator(token)
}

// operator keeps a bracket small, as TeX does without \left.
func operator(sign string) string {
	if strings.Contains("()[]{}|‖⟨⟩⌊⌋⌈⌉", sign) {
		return leaf(`mo stretchy="false" lspace="0" rspace="0"`, sign)
	}
	return leaf("mo", sign)
}

func space(ems string) string { return element(`mspace width="` + ems + `em"`) }

func (p *texParser) command(name string) string {
	switch name {
	case `\frac`, `\dfrac`, `\tfrac`:
		return element("mfrac", p.atom(), p.atom())
	case `\binom`:
		return fenced("(", element(`mfrac linethickness="0"`, p.atom(), p.atom()), ")")
	case `\sqrt`:
		if p.peek() != "[" {
			return element("msqrt", p.atom())
		}
		p.next()
		index := p.row("]")
		p.next()
		return element("mroot", p.atom(), index)
	case `\text`:
		return leaf("mtext", strings.ReplaceAll(p.text(), " ", "\u00a0"))
	case `\mathrm`, `\operatorname`:
		return leaf(`mi mathvariant="normal"`, p.text())
	case `\mathbf`:
		return leaf(`mi mathvariant="normal" style="font-weight:bold"`, p.text())
	case `\left`:
		left, content := p.bracket(), p.row(`\right`)
		p.next()
		return fenced(left, content, p.bracket())
	case `\begin`:
		return p.table(p.text())
	}
	switch {
	case letters[name] != "":
		return leaf("mi", letters[name])
	case accents[name] != "":
		return element(`mover accent="true"`, p.atom(), leaf("mo", accents[name]))
	case spaces[name] != "":
		return space(spaces[name])
	case slices.Contains(functions, name) && slices.Contains(takesLimits, name):
		return leaf(`mo movablelimits="true" lspace="0" rspace="0"`, name[1:])
	case slices.Contains(functions, name):
		return leaf("mi", name[1:])
	}
	return p.fail()
}

// text reads plain words in braces.
func (p *texParser) text() string {
	if p.next() != "{" {
		return p.fail()
	}
	end := slices.Index(p.tokens, "}")
	words := strings.Join(p.tokens[:max(end, 0)], "")
	if end < 0 || strings.ContainsAny(words, `\{^_$`) {
		return p.fail()
	}
	p.tokens = p.tokens[end+1:]
	return words
}

func (p *texParser) bracket() string {
	token := p.next()
	switch {
	case token == ".":
		return ""
	case operators[token] != "":
		return operators[token]
	case strings.Contains("()[]|", token):
		return token
	}
	return p.fail()
}

func fenced(left, content, right string) string {
	return element("mrow", leaf("mo", left), content, leaf("mo", right))
}

func (p *texParser) table(name string) string {
	kind, isKnown := environments[name]
	if !isKnown {
		return p.fail()
	}
	var rows, cells []string
	for end := ""; end != `\end` && !p.failed; {
		content := p.row("&", `\\`, `\end`)
		cells = append(cells, element(`mtd class="`+kind.align[len(cells)%2]+`"`, content))
		end = p.next()
		if end != "&" {
			rows, cells = append(rows, element("mtr", cells...)), nil
		}
	}
	if p.text() != name {
		return p.fail()
	}
	return fenced(kind.left, element("mtable", rows...), kind.right)
}
