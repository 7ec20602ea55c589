package nbfile

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	fenceMarker  = regexp.MustCompile("`{3,}|~{3,}")
	closingFence = regexp.MustCompile("\\A[ \t>]*(`{3,}|~{3,})[ \t]*\n")
	regionStart  = regexp.MustCompile(`^<!--\s*#(region|markdown|md|raw)\b(.*)-->\s*$`)
	regionEnd    = regexp.MustCompile(`^<!--\s*#end(\w+)\s*-->\s*$`)
	cellBreak    = regexp.MustCompile(`^\+{3,}\s*(\{.*\})?\s*$`)
)

type blockKind int

const (
	fenced    blockKind = iota // a code block with a language
	region                     // jupytext's <!-- #region -->
	separator                  // MyST's +++
)

// A block is a part of a Markdown file that may be a cell, or start one.
type block struct {
	kind       blockKind
	marker     string // the backticks or tildes of a fence, or the word after a region's #
	info       string // the rest of the first line
	source     string
	start, end int // offsets of whole lines, the markers included
	isClosed   bool
	isNested   bool // in a list or a quote
}

// language is a fence's.
func (b block) language() string {
	language, _ := splitInfo(strings.TrimPrefix(b.info, codeCell))
	return language
}

func (b block) is(directive string) bool {
	return b.kind == fenced && strings.HasPrefix(b.info, directive)
}

// nextOpening returns the line of the source that opens another Go block, or 0. Such
// a block's closing fence has ended b, which lacks its own.
func (b block) nextOpening() int {
	for i, line := range strings.Split(b.source, "\n") {
		info, isFence := strings.CutPrefix(line, b.marker)
		if next := (block{info: info}); isFence && (isGo(next.language()) || next.is(codeCell)) {
			return i + 1
		}
	}
	return 0
}

// findBlocks returns the blocks of text after from.
func findBlocks(text []byte, from int) []block {
	text = text[from:]
	const first = 0
	parsers := append(parser.DefaultBlockParsers(), util.Prioritized(markParser{}, first))
	document := parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(gmtext.NewReader(text))
	var blocks []block
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var b block
		if m, ok := node.(*mark); ok && entering {
			b = m.block
		} else if fence, ok := node.(*ast.FencedCodeBlock); ok && entering && fence.Info != nil {
			b = readFence(text, fence)
		} else {
			return ast.WalkContinue, nil
		}
		b.start, b.end = from+b.start, from+b.end
		blocks = append(blocks, b)
		return ast.WalkContinue, nil
	})
	return blocks
}

func readFence(text []byte, fence *ast.FencedCodeBlock) block {
	b := block{source: string(fence.Lines().Value(text)), info: string(fence.Info.Segment.Value(text))}
	b.start = bytes.LastIndexByte(text[:fence.Info.Segment.Start], '\n') + 1
	b.marker = string(fenceMarker.Find(text[b.start:]))
	b.end = b.start
	for range 1 + fence.Lines().Len() {
		b.end += bytes.IndexByte(text[b.end:], '\n') + 1
	}
	closing := closingFence.Find(text[b.end:])
	b.end, b.isClosed = b.end+len(closing), closing != nil
	b.isNested = fence.Parent().Kind() != ast.KindDocument
	return b
}

// A mark is a region or a separator in goldmark's tree.
type mark struct {
	ast.BaseBlock
	block block
	body  int // the offset of a region's second line
}

var markKind = ast.NewNodeKind("Mark")

func (*mark) Kind() ast.NodeKind            { return markKind }
func (*mark) IsRaw() bool                   { return true }
func (m *mark) Dump(text []byte, level int) { ast.DumpHelper(m, text, level, nil, nil) }

// markParser takes a region whole, so that not even an unclosed fence in it counts.
type markParser struct{}

func (markParser) Trigger() []byte                               { return []byte("<+") }
func (markParser) CanInterruptParagraph() bool                   { return true }
func (markParser) CanAcceptIndentedLine() bool                   { return false }
func (markParser) Close(ast.Node, gmtext.Reader, parser.Context) {}

func (markParser) Open(parent ast.Node, reader gmtext.Reader, _ parser.Context) (ast.Node, parser.State) {
	if parent.Kind() != ast.KindDocument {
		return nil, parser.NoChildren
	}
	line, place := reader.PeekLine()
	m := &mark{block: block{start: place.Start, end: place.Stop}, body: place.Stop}
	if match := regionStart.FindSubmatch(line); match != nil {
		m.block.kind, m.block.marker, m.block.info = region, string(match[1]), string(match[2])
	} else if match := cellBreak.FindSubmatch(line); match != nil {
		m.block.kind, m.block.info, m.block.isClosed = separator, string(match[1]), true
	} else {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return m, parser.NoChildren
}

func (markParser) Continue(node ast.Node, reader gmtext.Reader, _ parser.Context) parser.State {
	m, ok := node.(*mark)
	if !ok || m.block.isClosed {
		return parser.Close
	}
	line, place := reader.PeekLine()
	if match := regionEnd.FindSubmatch(line); match != nil && string(match[1]) == m.block.marker {
		m.block.source, m.block.end, m.block.isClosed = string(reader.Source()[m.body:place.Start]), place.Stop, true
	}
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}
