package markup

import (
	"bytes"
	"html"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxFormulaBytes keeps a text that is full of dollar signs from taking quadratic time.
const maxFormulaBytes = 4096

// formulas is the goldmark extension for TeX between $ or $$.
type formulas struct{}

type formula struct {
	ast.BaseInline
	tex, fence string
}

var formulaKind = ast.NewNodeKind("Formula")

func (*formula) Kind() ast.NodeKind { return formulaKind }

func (f *formula) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

func (f formulas) Extend(m goldmark.Markdown) {
	m.Parser().AddOptions(parser.WithInlineParsers(util.Prioritized(f, 150)))
	m.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(f, 150)))
}

func (formulas) Trigger() []byte { return []byte("$") }

// Parse returns nil for a dollar sign that starts no formula. Goldmark then puts the reader back.
func (formulas) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	fence := "$"
	if line, _ := block.PeekLine(); bytes.HasPrefix(line, []byte("$$")) {
		fence = "$$"
	}
	block.Advance(len(fence))
	var tex []byte
	for line, _ := block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		for i := 0; i < len(line); i++ {
			switch {
			case len(tex)+i > maxFormulaBytes || line[i] == '`':
				return nil
			case line[i] == '\\':
				i++
			case bytes.HasPrefix(line[i:], []byte(fence)):
				tex = append(tex, line[:i]...)
				if len(tex) == 0 || fence == "$" && isAboutMoney(tex, line[i+1:]) {
					return nil
				}
				block.Advance(i + len(fence))
				return &formula{tex: string(tex), fence: fence}
			}
		}
		tex = append(tex, line...)
		block.AdvanceLine()
	}
	return nil
}

// isAboutMoney has Pandoc's rule, by which "$5 or $6" is no formula.
func isAboutMoney(between, after []byte) bool {
	return len(bytes.TrimSpace(between)) < len(between) || len(after) > 0 && unicode.IsDigit(rune(after[0]))
}

func (formulas) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(formulaKind, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		_, err := w.WriteString(node.(*formula).html())
		return ast.WalkContinue, err
	})
}

// html shows as its source what is beyond the subset of TeX.
func (f *formula) html() string {
	content, ok := mathML(f.tex)
	switch {
	case !ok:
		return "<code>" + html.EscapeString(f.fence+f.tex+f.fence) + "</code>"
	case f.fence == "$$":
		return `<math display="block">` + content + "</math>"
	}
	return "<math>" + content + "</math>"
}
