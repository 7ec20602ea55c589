package export

import (
	"fmt"
	"go/format"
	"go/token"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// A book is a notebook on its way to being a package of an App.
type book struct {
	file    *nbfile.Notebook
	steps   []*step
	name    string // of the package
	program *program
}

// funcName names the function of a cell.
func (s *step) funcName() string { return fmt.Sprint("cell", s.number) }

// displayWith takes AppOptions.Display.
func (p *program) displayWith(display, modulePath string) error {
	dot := strings.LastIndex(display, ".")
	importPath, name := display[:max(dot, 0)], display[dot+1:]
	if !token.IsIdentifier(path.Base(importPath)) || !token.IsIdentifier(name) {
		return fmt.Errorf("%q names no function to display results: want PATH.Name", display)
	}
	if strings.HasPrefix(importPath, "./") {
		importPath = path.Join(modulePath, importPath)
	}
	p.displayPath, p.display = importPath, mark.Import(importPath, "")+"."+name
	return nil
}

// write returns the notebook's code, and its list of cells.
func (b *book) write(withSource bool) (code, list source, err error) {
	p := b.program
	chunks := p.declarations(func(*symbol) bool { return true })
	reserved := []string{"Cells"}
	for _, s := range p.steps {
		w := s.newBodyWriter()
		chunks = append(chunks, w.globals()...)
		body, err := w.body()
		if err != nil {
			return code, list, err
		}
		text := "func " + s.funcName() + "() {}\n"
		if body != "" {
			text = "func " + s.funcName() + "() {\n" + body + "}\n"
		}
		if s.heading != "" {
			chunks = append(chunks, chunk{s, 0, "// " + s.heading + "\n"})
		}
		chunks, reserved = append(chunks, chunk{s, math.MaxInt, text}), append(reserved, s.funcName())
	}
	text, cells := join(chunks), b.cellList(withSource)
	names, err := p.chooseNames(text+cells, nil, reserved...)
	if err != nil {
		return code, list, err
	}
	head := fmt.Sprintf("// Package %s was made from the notebook %s.\npackage %[1]s", b.name, inComment(filepath.Base(b.file.Name)))
	code, err = names.file(head, text, p.importedForEffect())
	if err != nil {
		return code, list, err
	}
	formatted, err := format.Source([]byte("package " + b.name + "\n\n" + cells))
	return code, source{formatted, formatted}, err
}

const cellListHead = `// Cells are the notebook's prose and code. Call each Run once, in order.
var Cells = []struct {
	Number  int // as in cell[3], or 0 for prose
	ID      string
	Tags    []string
	IsProse bool
	Source  string
	Run     func()
}{
`

func (b *book) cellList(withSource bool) string {
	var out strings.Builder
	steps := b.steps
	for _, c := range b.file.Cells {
		var fields []string
		switch {
		case len(steps) > 0 && steps[0].cell == c:
			fields = []string{fmt.Sprint("Number: ", steps[0].number), "Run: " + steps[0].funcName()}
			steps = steps[1:]
		case c.Kind == nbfile.Markdown && !slices.Contains(c.Tags, building.tag):
			fields = []string{"IsProse: true"}
		default:
			continue
		}
		fields = append(fields, "ID: "+strconv.Quote(c.ID))
		if len(c.Tags) > 0 {
			fields = append(fields, fmt.Sprintf("Tags: %#v", c.Tags))
		}
		if withSource {
			fields = append(fields, "Source: "+strconv.Quote(c.Source))
		}
		out.WriteString("{" + strings.Join(fields, ", ") + "},\n")
	}
	return cellListHead + out.String() + "}\n"
}

// namedFiles finds the files beside a notebook that the string literals of code name.
func namedFiles(notebookPath string, code []byte) (files, warnings []string) {
	var literals []string
	rewrite(string(code), func(kind token.Token, word string) string {
		if text, err := strconv.Unquote(word); kind == token.STRING && err == nil {
			literals = append(literals, filepath.Clean(text))
		}
		return word
	})
	for _, name := range slices.Compact(slices.Sorted(slices.Values(literals))) {
		full := name
		if !filepath.IsAbs(name) {
			full = filepath.Join(filepath.Dir(notebookPath), name)
		}
		switch info, err := os.Stat(full); {
		case err != nil || !info.Mode().IsRegular():
		case filepath.IsLocal(name):
			files = append(files, filepath.ToSlash(name))
		default:
			warnings = append(warnings, fmt.Sprintf("%s names the file %s, which is left out: write a path from the notebook's folder that stays inside it", notebookPath, name))
		}
	}
	return files, warnings
}
