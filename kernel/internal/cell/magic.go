package cell

import (
	"errors"
	"strings"
	"unicode"
)

// Magic is a line such as "%test -run X" or "!ls".
type Magic struct {
	Name string // with its percent signs; "!" or "!*" for a shell command
	Args string
	Line int
	// Body is the rest of the cell, after a first line such as "%%bash".
	Body string
	// HasCode says that Go follows on its line, as in "%time f()". That is no part of Args.
	HasCode bool
}

// commentPrefix lets a magic stand in a file that must be valid Go.
const commentPrefix = "//gonb:"

// readMagic reads the magic that text starts with, and returns its length.
func readMagic(text string, line int) (magic Magic, length int) {
	first, _, _ := strings.Cut(text, "\n")
	for strings.HasSuffix(first, `\`) && len(first) < len(text) {
		next, _, _ := strings.Cut(text[len(first)+1:], "\n")
		first += "\n" + next
	}
	command := strings.TrimPrefix(first, commentPrefix)
	name := strings.Fields(command)[0]
	if timer := "%" + strings.TrimLeft(name, "%"); name[0] == '%' && (timer == "%time" || timer == "%timeit") {
		rest := strings.TrimSpace(command[len(name):])
		return Magic{Name: timer, Line: line, HasCode: rest != "" && !strings.HasPrefix(rest, "//")}, len(first) - len(command) + len(name)
	}
	if name[0] == '!' { // The shell joins continued lines itself.
		name = command[:len(command)-len(strings.TrimPrefix(command[1:], "*"))]
	} else {
		command = strings.ReplaceAll(command, "\\\n", " ")
		name = strings.Fields(command)[0]
	}
	return Magic{Name: name, Args: strings.TrimSpace(command[len(name):]), Line: line}, len(first)
}

// wholeCellMagic recognises a cell that is not Go, such as one that starts with %%bash.
func wholeCellMagic(text string) (magic Magic, ok bool) {
	start := strings.TrimLeft(text, " \t\n")
	if name := strings.TrimPrefix(start, commentPrefix); len(name) < 3 || name[:2] != "%%" || !unicode.IsLetter(rune(name[2])) {
		return Magic{}, false
	}
	magic, length := readMagic(start, 1+strings.Count(text[:len(text)-len(start)], "\n"))
	magic.Body = strings.TrimPrefix(start[length:], "\n")
	return magic, strings.HasPrefix(magic.Name, "%%") // IPython's %%time is %time.
}

// Words splits Args at spaces that are not in quotes.
func (m Magic) Words() ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	inWord, escaped := false, false
	for _, r := range m.Args + " " {
		switch {
		case escaped && (r == '"' || r == '\\'):
			word.WriteRune(r)
			escaped = false
		case escaped: // So that a regular expression needs no doubling.
			word.WriteString(`\` + string(r))
			escaped = false
		case r == '\\' && quote == '"':
			escaped = true
		case r == quote && quote != 0:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, inWord = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is never closed")
	}
	return words, nil
}
