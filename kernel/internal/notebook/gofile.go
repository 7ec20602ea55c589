package notebook

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// A GoFile is the notebook as gonb would compile it: every declaration, each variable
// with its initialiser, and what the latest cell did as main. The zero value has no cells.
type GoFile struct {
	initializers map[string]*initializer // by the name of a variable
	latest       *Update
}

type initializer struct {
	Binding
	source *gotext.Source
}

// Add takes in a cell that has run.
func (f *GoFile) Add(u *Update) {
	if f.initializers == nil {
		f.initializers = map[string]*initializer{}
	}
	for _, b := range Bindings(u.Entry.Func.Body.List...) {
		shared := &initializer{b, u.Entry.Source}
		for _, id := range b.Names {
			f.initializers[id.Name] = shared
		}
	}
	if len(u.Actions()) > 0 {
		f.latest = u
	}
}

var lineDirective = regexp.MustCompile(`/\*line cell\[\d+\]:\d+:\d+\*/|(?m)^//line cell\[\d+\]:\d+:\d+$`)

// Text writes the file for the declarations that n has.
func (f *GoFile) Text(n *Notebook) []byte {
	var parts, calls []string
	written := map[*initializer]bool{}
	for _, d := range n.Decls() {
		switch value := f.initializers[d.Name]; {
		case d.Link || d.isMain():
		case d.Kind == Const:
			parts = append(parts, constantText(d))
		case d.Kind == Type:
			parts = append(parts, "type "+d.Source.Slice(d.Parts()[0]))
		case d.Kind != Var:
			parts = append(parts, d.Source.Slice(d.Node))
			if strings.HasPrefix(d.Name, "init_") && d.Kind == Func && d.Node.(*ast.FuncDecl).Type.Params.NumFields() == 0 {
				calls = append(calls, d.Name+"()")
			}
		case value != nil && !written[value]:
			written[value] = true
			parts = append(parts, f.variableText(n, value))
		}
	}
	body := strings.Join(append(parts, f.mainText(calls)), "\n\n")
	text := []byte(withImports(n, lineDirective.ReplaceAllString(body, "")))
	if formatted, err := format.Source(text); err == nil {
		return formatted
	}
	return text
}

func constantText(d *Decl) string {
	parts := d.Parts()
	text := d.Name
	if len(parts) == 3 {
		text += " " + d.Source.Slice(parts[1])
	}
	text += " = " + d.Source.Slice(parts[len(parts)-1])
	if !strings.Contains(text, "iota") {
		return "const " + text
	}
	return "const (\n" + strings.Repeat("_ = iota\n", d.Iota()) + text + "\n)"
}

func (f *GoFile) variableText(n *Notebook, value *initializer) string {
	var names []string
	for _, id := range value.Names {
		if d := n.Lookup(id.Name); d != nil && d.Kind == Var && f.initializers[id.Name] == value {
			names = append(names, id.Name)
		} else {
			names = append(names, "_")
		}
	}
	text := "var " + strings.Join(names, ", ")
	if value.Type != nil {
		text += " " + value.source.Slice(value.Type)
	}
	if len(value.Values) > 0 {
		text += " = " + value.source.Between(value.Values[0].Pos(), value.Values[len(value.Values)-1].End())
	}
	return text
}

func (f *GoFile) mainText(lines []string) string {
	var actions []Action
	if f.latest != nil {
		actions = f.latest.Actions()
	}
	for _, a := range actions {
		switch {
		case a.Call != nil && !strings.HasPrefix(a.Call.Name, "init_"):
			lines = append(lines, "func() "+a.Call.Source.Slice(a.Call.Node.(*ast.FuncDecl).Body)+"()")
		case a.Call != nil || len(a.Bindings) > 0:
		case a.IsResult && len(ResultOf(f.latest.Entry.Info, f.latest.Entry.LastExpression()).Values) > 0:
			lines = append(lines, "func(...any) {}("+f.latest.Entry.Source.Slice(a.Statement)+")")
		default:
			lines = append(lines, f.latest.Entry.Source.Slice(a.Statement))
		}
	}
	if len(lines) == 1 && len(actions) > 0 && actions[len(actions)-1].Call != nil && actions[len(actions)-1].Call.isMain() {
		main := actions[len(actions)-1].Call
		return main.Source.Slice(main.Node)
	}
	return "func main() {\n" + strings.Join(lines, "\n") + "\n}"
}

// withImports gives each package the user's name for it, unless another has that.
func withImports(n *Notebook, body string) string {
	head, taken := "package main\n\n", map[string]bool{}
	for _, alias := range slices.Compact(slices.Sorted(slices.Values(mark.Imports(body)))) {
		path, _ := mark.ImportPath(alias)
		if name := mark.Clean(alias); token.IsIdentifier(name) && !taken[name] && n.Lookup(name) == nil {
			body, alias, taken[name] = strings.ReplaceAll(body, alias, name), name, true
		}
		head += fmt.Sprintf("import %s %q\n", alias, path)
	}
	return head + "\n" + body + "\n"
}
