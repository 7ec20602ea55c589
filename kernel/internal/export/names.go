package export

import (
	"cmp"
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// names gives each symbol and package a name that no other has. Most keep the user's.
type names struct {
	symbols   map[int]string
	packages  map[string]string // by path
	isAliased set

	taken set // by symbols and packages
	plain set // the other identifiers of the text: locals, fields and predeclared names
}

// chooseNames names what text uses. ownMain, unless it is nil, is the program's main.
func (p *program) chooseNames(text string, ownMain *symbol, reserved ...string) (*names, error) {
	n := &names{map[int]string{}, map[string]string{}, set{}, set{"main": true, "init": true}, identifiersOf(text)}
	for _, name := range reserved {
		n.taken[name] = true
	}
	if ownMain != nil {
		n.symbols[ownMain.id] = "main"
	}
	symbols := slices.DeleteFunc(slices.Clone(p.symbols), func(s *symbol) bool {
		return !s.isNeeded || s.isEntry() || s.kind == notebook.Method || s == ownMain
	})
	slices.SortStableFunc(symbols, func(a, b *symbol) int { return a.step.number - b.step.number })
	for _, s := range symbols {
		if s.nameIsSeen && !n.keep(s) {
			return nil, s.step.refuse("it declares the type %s, a name that means something else in another cell, and the type's name can show in the output. Use a new name", s)
		}
	}
	if err := n.namePackages(text, p); err != nil {
		return nil, err
	}
	// The newest declaration keeps its name, and the oldest variable.
	for _, s := range slices.Backward(symbols) {
		if s.variable == nil && !s.decl.Once {
			n.keep(s)
		}
	}
	for _, s := range symbols {
		if s.variable != nil || s.decl.Once && !n.plain[s.name] {
			n.keep(s)
		}
	}
	for _, s := range symbols {
		if n.symbols[s.id] == "" {
			n.symbols[s.id] = n.rename(s, symbols)
		}
	}
	return n, nil
}

// keep gives s the user's name for it, unless that would hide another.
func (n *names) keep(s *symbol) bool {
	if n.symbols[s.id] == "" && !n.taken[s.name] && (types.Universe.Lookup(s.name) == nil || !n.plain[s.name]) {
		n.symbols[s.id], n.taken[s.name] = s.name, true
	}
	return n.symbols[s.id] != ""
}

func (n *names) rename(s *symbol, all []*symbol) string {
	isKept := slices.ContainsFunc(all, func(other *symbol) bool { return n.symbols[other.id] == s.name })
	switch {
	case !isKept: // A package or a predeclared name has it.
		letters := []rune(s.name)
		return n.fresh("my"+string(unicode.ToUpper(letters[0]))+string(letters[1:]), "", 2)
	case s.variable != nil:
		return n.fresh(s.name, "", 2)
	case s.decl.Once:
		return n.fresh(s.name, "Part", 2)
	}
	return n.fresh(s.name, "V", 1)
}

// fresh returns name, or else name with a number, so that it is new to the program.
func (n *names) fresh(name, separator string, number int) string {
	candidate := name
	for ; n.taken[candidate] || n.plain[candidate]; number++ {
		candidate = fmt.Sprint(name, separator, number)
	}
	n.taken[candidate] = true
	return candidate
}

func (n *names) namePackages(text string, p *program) error {
	called := map[string][]string{} // what cells call each package
	var paths []string
	for _, alias := range mark.Imports(text) {
		importPath, _ := mark.ImportPath(alias)
		if called[importPath] == nil {
			paths = append(paths, importPath)
		}
		called[importPath] = append(called[importPath], mark.Clean(alias))
	}
	for _, importPath := range paths {
		own := path.Base(importPath)
		if importPath != resultPath && importPath != p.displayPath { // Those may not be written yet.
			pkg, err := p.packages.Import(importPath)
			if err != nil {
				return err
			}
			own = pkg.Name()
		}
		name := cmp.Or(cmp.Or(called[importPath]...), own)
		// A local name may hide the package in a cell that called it something else.
		mayBeHidden := n.plain[name] && (len(called[importPath]) > 1 || called[importPath][0] == "")
		if n.taken[name] || mayBeHidden {
			name = n.fresh(longName(importPath), "", 2)
		}
		n.packages[importPath], n.taken[name], n.isAliased[importPath] = name, true, name != own
	}
	return nil
}

var notInName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]+`)

// longName is what people call a package whose own name is taken, such as cryptorand.
func longName(importPath string) string {
	elements := strings.Split(strings.ToLower(importPath), "/")
	if len(elements) == 1 {
		elements = append(elements, "pkg")
	}
	return cmp.Or(notInName.ReplaceAllString(strings.Join(elements[len(elements)-2:], ""), ""), "pkg")
}

// rewrite replaces the tokens of Go text, comments included, and so never looks inside a string.
func rewrite(text string, replace func(kind token.Token, word string) string) string {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var lexer scanner.Scanner
	lexer.Init(file, []byte(text), nil, scanner.ScanComments)
	var out strings.Builder
	for done := 0; ; {
		pos, kind, word := lexer.Scan()
		if kind == token.EOF {
			return out.String() + text[done:]
		}
		if replaced := replace(kind, word); replaced != word {
			out.WriteString(text[done:file.Offset(pos)] + replaced)
			done = file.Offset(pos) + len(word)
		}
	}
}

// identifiersOf leaves out those that follow a dot, which nothing can hide.
func identifiersOf(text string) set {
	found, previous := set{}, token.ILLEGAL
	rewrite(text, func(kind token.Token, word string) string {
		if kind == token.IDENT && previous != token.PERIOD {
			found[word] = true
		}
		previous = kind
		return word
	})
	return found
}

var symbolMark = regexp.MustCompile(`^` + mark.Prefix(`symbol(\d+)`, ""))

// symbolID undoes symbol.mark.
func symbolID(word string) (id int, ok bool) {
	match := symbolMark.FindStringSubmatch(word)
	if match == nil {
		return 0, false
	}
	id, err := strconv.Atoi(match[1])
	return id, err == nil
}

// apply puts the names in place of the marks.
func (n *names) apply(text string) string {
	return rewrite(text, func(kind token.Token, word string) string {
		if kind != token.IDENT {
			return word
		}
		if importPath, ok := mark.ImportPath(word); ok {
			return n.packages[importPath]
		}
		if id, ok := symbolID(word); ok {
			return n.symbols[id]
		}
		return mark.Clean(word)
	})
}
