package assist

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// Help describes a name.
type Help struct {
	// Declaration is Go, and Doc is the text of its comment.
	Declaration, Doc string
}

// Inspect describes the name at cursor, or else the function whose call is
// around it. It returns nil if there is neither.
func (a *Assistant) Inspect(code string, cursor int) *Help {
	line, _, _ := strings.Cut(code[strings.LastIndexByte(code[:cursor], '\n')+1:], "\n")
	for _, m := range a.Magics {
		if words := strings.Fields(line); len(words) > 0 && words[0] == m.Name {
			return &Help{m.Usage, m.Name + " " + m.Help}
		}
	}
	for at := cursor; at >= 0; at = callAround(code, at) {
		if at < cursor {
			at = beforeTypeArguments(code, at)
		}
		if start, end := nameAround(code, at); start < end {
			if p := a.explore(code, start, end, code[start:end]); p != nil {
				if help := a.describe(p); help != nil {
					return help
				}
			}
		}
	}
	return nil
}

// beforeTypeArguments returns the end of f in f[T], given the end of that.
func beforeTypeArguments(code string, end int) int {
	if !strings.HasSuffix(code[:end], "]") {
		return end
	}
	for at, depth := end-1, 0; at >= 0; at-- {
		depth += strings.Count(code[at:at+1], "]") - strings.Count(code[at:at+1], "[")
		if depth == 0 {
			return at
		}
	}
	return end
}

// callAround returns the offset of the round bracket that is open at offset, or -1.
func callAround(code string, offset int) int {
	open := func(at int) int { closing, _ := cell.Unclosed(code[:at]); return len(closing) }
	for at, depth := offset, open(offset); depth > 0; {
		at = strings.LastIndexByte(code[:at], '(')
		if at < 0 || open(at) < depth {
			return at
		}
	}
	return -1
}

func (a *Assistant) describe(p *place) *Help {
	obj := p.Info.Uses[p.ident]
	if obj == nil {
		obj = p.Info.Defs[p.ident]
	}
	path := a.Packages.Known(p.ident.Name)
	if name, ok := obj.(*types.PkgName); ok {
		if selector, ok := p.parent(1).(*ast.SelectorExpr); ok && mark.Clean(name.Name()) == "" { // Imported with a dot.
			obj = p.Info.Uses[selector.Sel]
		} else {
			obj, path = nil, name.Imported().Path()
		}
	}
	switch {
	case obj == nil && path != "":
		return a.describePackage(path)
	case obj == nil:
		return nil
	case obj.Pkg() == nil:
		return a.describeBuiltin(obj)
	}
	at := p.Position(obj.Pos())
	text := p.code
	if !gotext.IsOwn(obj) {
		data, _ := os.ReadFile(filepath.Join(a.Packages.Dir(obj.Pkg().Path()), filepath.Base(at.Filename))) // Then there is no comment.
		text = string(data)
	} else if at.Filename != editedFile {
		text = a.CellText(at.Filename)
	}
	return &Help{declaration(obj), commentAt(strings.Split(text, "\n"), at.Line)}
}

func declaration(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.Const:
		return fmt.Sprintf("%s = %s", mark.Clean(types.ObjectString(obj, qualifier)), obj.Val())
	case *types.TypeName:
		text := mark.Clean(types.ObjectString(obj, qualifier))
		if fields, ok := obj.Type().Underlying().(*types.Struct); ok && !obj.IsAlias() {
			text, _, _ = strings.Cut(text, "struct{")
			text += "struct {\n"
			for _, field := range describeAll(objects(slices.Collect(fields.Fields()))) {
				text += "\t" + field.Text + " " + field.Signature + "\n"
			}
			text += "}"
		}
		if !types.IsInterface(obj.Type()) {
			for _, method := range members(obj.Type(), obj.Pkg(), false) {
				text += "\nfunc " + method.Text + strings.TrimPrefix(method.Signature, "func")
			}
		}
		return text
	}
	return mark.Clean(types.ObjectString(obj, qualifier))
}

func objects(fields []*types.Var) (all []types.Object) {
	for _, field := range fields {
		all = append(all, field)
	}
	return all
}

var directive = regexp.MustCompile(`^//(line |[a-z0-9]+:[a-z0-9])`)

// commentAt returns the comment above a line, or else at its end. It reads text
// and not syntax, as export data gives only the line.
func commentAt(lines []string, line int) string {
	if line < 1 || line > len(lines) {
		return ""
	}
	var doc []string
	inBlock := false
	for _, above := range slices.Backward(lines[:line-1]) {
		trimmed := strings.TrimSpace(above)
		if len(doc) == 0 && strings.HasSuffix(trimmed, "*/") {
			inBlock, above = true, strings.TrimSuffix(trimmed, "*/")
		}
		if _, rest, opens := strings.Cut(above, "/*"); inBlock && opens {
			doc = append(doc, rest)
			break
		} else if inBlock {
			doc = append(doc, above)
		} else if rest, ok := strings.CutPrefix(trimmed, "//"); !ok {
			break
		} else if !directive.MatchString(trimmed) {
			doc = append(doc, strings.TrimPrefix(rest, " "))
		}
	}
	slices.Reverse(doc)
	if len(doc) == 0 {
		_, trailing, _ := strings.Cut(lines[line-1], " // ")
		return trailing
	}
	return strings.TrimSpace(strings.Join(doc, "\n"))
}

func (a *Assistant) describePackage(path string) *Help {
	pkg, err := a.Packages.Import(path)
	if err != nil {
		return nil
	}
	help := &Help{Declaration: fmt.Sprintf("package %s // import %q", pkg.Name(), path)}
	names, _ := filepath.Glob(filepath.Join(a.Packages.Dir(path), "*.go")) // Then there is no comment.
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err == nil && file.Name.Name == pkg.Name() && len(file.Doc.Text()) > len(help.Doc) {
			help.Doc = strings.TrimSpace(file.Doc.Text())
		}
	}
	return help
}

func (a *Assistant) describeBuiltin(obj types.Object) *Help {
	data, _ := os.ReadFile(filepath.Join(a.Packages.Root(), "src", "builtin", "builtin.go")) // Then there is no comment.
	lines := strings.Split(string(data), "\n")
	if i := slices.IndexFunc(lines, regexp.MustCompile(`^(func|type|const|var) `+obj.Name()+`\b`).MatchString); i >= 0 {
		return &Help{lines[i], commentAt(lines, i+1)}
	}
	return &Help{Declaration: declaration(obj)}
}
