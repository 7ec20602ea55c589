// Package assist completes and explains the code in a cell, from the type
// checker's view of it. The code need not parse.
package assist

import (
	"errors"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// Assistant answers for one state of a notebook. Offsets count bytes.
type Assistant struct {
	Notebook *notebook.Notebook
	Packages Packages
	Magics   []Magic
	// CellText returns the text of a cell that has run, by its file name.
	CellText func(file string) string
}

// Packages are those that a cell can import.
type Packages interface {
	notebook.Packages
	// Names maps the names of the packages that import themselves to their paths.
	Names() map[string]string
	// Paths lists the import paths that are at hand.
	Paths() []string
	// Dir is the folder of a package that has been imported.
	Dir(path string) string
	// Root is GOROOT.
	Root() string
}

// Magic describes one.
type Magic struct {
	Name, Usage, Help string
	IsSupported       bool
}

const (
	// editedFile names the cell in the editor.
	editedFile = "this cell"
	// maxMended is how many broken lines are left out to make a cell parse.
	maxMended = 20
)

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// nameAround returns the extent of the name that an offset touches, which may be empty.
func nameAround(code string, offset int) (start, end int) {
	return len(strings.TrimRightFunc(code[:offset], isNamePart)), len(code) - len(strings.TrimLeftFunc(code[offset:], isNamePart))
}

// A place is a name in a checked cell.
type place struct {
	*notebook.Exploration
	code  string
	ident *ast.Ident
	path  []ast.Node // around ident, outermost first
}

// explore checks code with name in place of the text from start to end. It
// returns nil if no name can stand there, as in a string.
func (a *Assistant) explore(code string, start, end int, name string) *place {
	before, after := code[:start]+name, code[end:]
	line := 1 + strings.Count(before, "\n")
	column := start - strings.LastIndexByte(before, '\n')
	for _, attempt := range repairs(before, after) {
		c, err := parseMending(attempt, line)
		if err != nil {
			continue
		}
		explored, err := a.Notebook.Explore(c, a.Packages)
		if err != nil {
			continue
		}
		found := &place{Exploration: explored, code: code}
		for _, root := range explored.Roots {
			ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
				if id, ok := n.(*ast.Ident); ok && found.ident == nil && id.Name != cell.Entry { // That name is at no place of its own.
					if at := explored.Source.Position(id.Pos()); at.Filename == editedFile && at.Line == line && at.Column == column {
						found.ident, found.path = id, slices.Clone(stack)
					}
				}
				return found.ident == nil
			})
		}
		if found.ident == nil {
			return nil
		}
		return found
	}
	return nil
}

// repairs lists ways to finish the line that is being typed, the mildest first.
func repairs(before, after string) []string {
	closing, onLine := cell.Unclosed(before)
	restOfLine, below, _ := strings.Cut(after, "\n")
	attempts := []string{before + after}
	for _, keepsBelow := range []bool{true, false} {
		for _, ending := range []string{"", " {}", ":", "; {}", "; ; {}"} {
			// The ending finishes a header, so it goes after round brackets and before a block's end.
			for _, at := range slices.Compact([]int{onLine, len(closing[:onLine]) - len(strings.TrimLeft(closing[:onLine], ")]"))}) {
				text := before + closing[:at] + ending + closing[at:onLine]
				if keepsBelow {
					attempts = append(attempts, text+strings.Repeat("{", strings.Count(restOfLine, "{")-min(strings.Count(restOfLine, "{"), strings.Count(restOfLine, "}")))+"\n"+below)
				} else {
					attempts = append(attempts, text+closing[onLine:])
				}
			}
		}
	}
	return attempts
}

// parseMending parses text, leaving out lines with errors, apart from the one to keep.
func parseMending(text string, keep int) (*cell.Cell, error) {
	lines := strings.Split(text, "\n")
	for range maxMended {
		c, err := cell.Parse(editedFile, strings.Join(lines, "\n"))
		list, failed := errors.AsType[cell.Errors](err)
		if !failed {
			return c, err
		}
		// The fault may be an unfinished line above the one where it shows.
		at := min(list[0].Pos.Line, len(lines))
		if at == keep || at < 1 || braces(lines[at-1]) == lines[at-1] {
			for at--; at >= 1 && at != keep && braces(lines[at-1]) == lines[at-1]; at-- {
			}
			if at < 1 || at == keep || !isUnfinished(lines[at-1]) {
				return nil, err
			}
		}
		lines[at-1] = braces(lines[at-1])
	}
	return nil, errors.New("too many errors")
}

func isUnfinished(line string) bool {
	status, _ := cell.IsComplete(line)
	return status == cell.Incomplete && !strings.HasSuffix(strings.TrimSpace(line), "{") && !strings.HasSuffix(strings.TrimSpace(line), ",")
}

// braces is what a line does to the depth of blocks.
func braces(line string) string {
	depth := strings.Count(line, "{") - strings.Count(line, "}")
	return strings.Repeat("{", max(depth, 0)) + strings.Repeat("}", max(-depth, 0))
}

// parent returns the node that is up levels above the name, or nil.
func (p *place) parent(up int) ast.Node {
	if up > len(p.path) {
		return nil
	}
	return p.path[len(p.path)-up]
}

func qualifier(pkg *types.Package) string {
	if pkg.Path() == "main" {
		return ""
	}
	return pkg.Name()
}

func typeString(t types.Type) string { return mark.Clean(types.TypeString(t, qualifier)) }

func isVisible(obj types.Object) bool {
	return (obj.Exported() || obj.Pkg() == nil || gotext.IsOwn(obj)) && obj.Name() != "_" && !strings.HasPrefix(obj.Name(), mark.Open)
}
