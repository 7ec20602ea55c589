package export

import (
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// A source is a Go file of the module.
type source struct {
	formatted []byte
	// traced is the same code with line directives, so that a compiler names the cell at fault.
	traced []byte
}

const testMain = `// TestMain runs the program first, since tests use variables that it sets.
func TestMain(m *%s.M) {
	main()
	m.Run()
}
`

func untraced(text string) string {
	return rewrite(text, func(kind token.Token, word string) string {
		if kind == token.COMMENT && strings.HasPrefix(word, "/*line "+protocol.CellFilePrefix) {
			return ""
		}
		return word
	})
}

// write returns main.go, and main_test.go if there are tests.
func (p *program) write(origin string) (map[string]source, error) {
	var globals []chunk
	var sections []string
	var only *step // the one cell that does anything, unless several do
	heading := ""
	for _, s := range p.steps {
		w := s.newBodyWriter()
		globals = append(globals, w.globals()...)
		body, err := w.body()
		if err != nil {
			return nil, err
		}
		heading = cmp.Or(s.heading, heading)
		if body == "" {
			continue
		}
		if s.isWrapped {
			body = "func() {\n" + body + "}()\n"
		}
		only = nil
		if len(sections) == 0 && s.main != nil && body == w.call(s.main.decl) {
			only = s
		}
		if heading != "" {
			body = "// " + heading + "\n" + body
		}
		sections, heading = append(sections, body), ""
	}
	inMain := p.outsideTests()
	main := join(append(p.declarations(func(s *symbol) bool { return inMain[s] }), globals...))
	var ownMain *symbol
	if only != nil {
		ownMain = only.main
	} else {
		main += "func main() {\n" + strings.Join(sections, "\n") + "}\n"
	}
	tests := join(p.declarations(func(s *symbol) bool { return !inMain[s] }))
	if p.testsNeedMain {
		tests = fmt.Sprintf(testMain, mark.Import("testing", "testing")) + "\n" + tests
	}

	names, err := p.chooseNames(main+tests, ownMain)
	if err != nil {
		return nil, err
	}
	doc := fmt.Sprintf("// This program was exported from the notebook %s.\n", inComment(origin))
	files := map[string]source{}
	files["main.go"], err = names.file(doc+"package main", main, p.importedForEffect())
	if err != nil || tests == "" {
		return files, err
	}
	files["main_test.go"], err = names.file("package main", tests, nil)
	return files, err
}

func inComment(name string) string { return strings.Trim(strconv.Quote(name), `"`) }

// registers are the standard packages that change a program by being imported.
var registers = regexp.MustCompile(`^(image/(gif|jpeg|png)|crypto/(md5|sha\d+)|expvar|net/http/pprof|time/tzdata)$`)

// importedForEffect returns the imports that stay even if nothing names them.
func (p *program) importedForEffect() []string {
	var paths []string
	for _, s := range p.steps {
		for _, path := range s.Imports {
			if registers.MatchString(path) || !isStandard(path) && !isOurs(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (n *names) file(head, body string, forEffect []string) (source, error) {
	var used []string
	for _, alias := range mark.Imports(body) {
		path, _ := mark.ImportPath(alias)
		used = append(used, path)
	}
	var standard, others []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(used, forEffect)))) {
		spec := strconv.Quote(path) + "\n"
		if !slices.Contains(used, path) {
			spec = "_ " + spec
		} else if n.isAliased[path] {
			spec = n.packages[path] + " " + spec
		}
		if isStandard(path) {
			standard = append(standard, spec)
		} else {
			others = append(others, spec)
		}
	}
	imports := strings.TrimSpace(strings.Join(standard, "") + "\n" + strings.Join(others, ""))
	if strings.Contains(imports, "\n") {
		imports = "(\n" + imports + "\n)"
	}
	if imports != "" {
		imports = "import " + imports
	}
	traced := head + "\n\n" + imports + "\n\n" + n.apply(body)
	formatted, err := format.Source([]byte(untraced(traced)))
	if err != nil {
		_, err = format.Source([]byte(traced))
		return source{}, fmt.Errorf("as one program the notebook does not parse, which is a fault in Gamebook:\n%w", err)
	}
	return source{formatted, []byte(traced)}, nil
}
