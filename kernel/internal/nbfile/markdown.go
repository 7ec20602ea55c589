package nbfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
)

const newMetadata = `{
"kernelspec": {"display_name": "Go (Gamebook)", "language": "go", "name": "gamebook"},
"language_info": {"codemirror_mode": "go", "file_extension": ".go", "mimetype": "text/x-go", "name": "go", "pygments_lexer": "go"}}`

var (
	frontMatter  = regexp.MustCompile(`\A---\n[\w-]+:.*\n(.*\n)*?---\n`)
	fenceMarker  = regexp.MustCompile("`{3,}|~{3,}")
	closingFence = regexp.MustCompile("\\A[ \t>]*(`{3,}|~{3,})[ \t]*\n")
	// The parser's time grows with the square of the depth.
	deepNesting = regexp.MustCompile(`(?m)^([ \t]*(>|[-+*][ \t]|\d+[.)][ \t])){100}`)
)

// A fence is a fenced code block that names a language.
type fence struct {
	language   string
	tags       []string
	marker     string // the backticks or tildes that open it
	source     string
	start, end int // offsets of whole lines, the fences included
	isClosed   bool
}

func (n *Notebook) readMarkdown(text []byte) error {
	if len(text) > MaxMarkdownBytes {
		return n.errorf(0, "the file is larger than %d MiB, which is the limit for Markdown", MaxMarkdownBytes>>20)
	}
	if at := deepNesting.FindIndex(text); at != nil {
		return n.errorf(lineAt(text, at[0]), "lists and quotes are nested 100 deep here, which is past the limit")
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	n.fields, n.minor = fields{"metadata": []byte(newMetadata)}, latestMinor
	head := len(frontMatter.Find(text))
	fences := findFences(text, head)
	for _, at := range conflictStart.FindAllIndex(text, -1) {
		if !slices.ContainsFunc(fences, func(f fence) bool { return f.start <= at[0] && at[0] < f.end }) {
			return n.errorf(lineAt(text, at[0]), unmerged)
		}
	}

	lines, done := lineCounter{text: text}, 0
	prose := func(kind Kind, end int) error {
		source := bytes.TrimLeft(text[done:end], "\n")
		done = end
		if len(bytes.TrimSpace(source)) == 0 {
			return nil
		}
		return n.add(newCell(kind, string(source), lines.at(end-len(source)), nil))
	}
	if err := prose(Raw, head); err != nil {
		return err
	}
	for _, f := range fences {
		if !isGo(f.language) {
			continue
		}
		if err := prose(Markdown, f.start); err != nil {
			return err
		}
		line := lines.at(f.start)
		if at := conflictInCode(f.source); at > 0 {
			return n.errorf(line+at, unmerged)
		}
		if at := f.nextOpening(); at > 0 {
			return n.errorf(line, "this code block is never closed: it needs a line of %s before line %d", f.marker, line+at)
		}
		if !f.isClosed {
			return n.errorf(line, "this code block is never closed: is the file cut off?")
		}
		if err := n.add(newCell(Code, f.source, line, f.tags)); err != nil {
			return err
		}
		done = f.end
	}
	if !slices.ContainsFunc(n.Cells, func(c *Cell) bool { return c.Kind == Code }) {
		if len(fences) > 0 {
			return n.errorf(lineAt(text, fences[0].start), "this code block is %s, and no block in the file starts with ```go", fences[0].language)
		}
		return n.errorf(0, "there is no Go to run: want a Jupyter notebook, or Markdown with blocks that start with ```go")
	}
	return prose(Markdown, len(text))
}

// nextOpening returns the line of the source that opens another Go block, or 0. Such
// a block's closing fence has ended f, which lacks its own.
func (f fence) nextOpening() int {
	for i, line := range strings.Split(f.source, "\n") {
		info, isFence := strings.CutPrefix(line, f.marker)
		if language, _ := readInfo(info); isFence && isGo(language) {
			return i + 1
		}
	}
	return 0
}

func newCell(kind Kind, source string, line int, tags []string) *Cell {
	c := &Cell{Kind: kind, Source: strings.TrimRight(strings.TrimPrefix(source, "\uFEFF"), "\n"), Line: line, Tags: tags}
	c.fields = fields{"cell_type": encode(kind), "source": encode(splitLines(c.Source))}
	if len(tags) > 0 {
		c.fields["metadata"] = encode(map[string]any{"tags": tags})
	}
	return c
}

// findFences returns the fences of text after from, also those in lists and quotes.
func findFences(text []byte, from int) []fence {
	text = text[from:]
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(gmtext.NewReader(text))
	var fences []fence
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		block, ok := node.(*ast.FencedCodeBlock)
		if !ok || !entering || block.Info == nil {
			return ast.WalkContinue, nil
		}
		f := fence{source: string(block.Lines().Value(text))}
		f.language, f.tags = readInfo(string(block.Info.Segment.Value(text)))
		f.start = bytes.LastIndexByte(text[:block.Info.Segment.Start], '\n') + 1
		f.marker = string(fenceMarker.Find(text[f.start:]))
		f.end = f.start
		for range 1 + block.Lines().Len() {
			f.end += bytes.IndexByte(text[f.end:], '\n') + 1
		}
		closing := closingFence.Find(text[f.end:])
		f.start, f.end, f.isClosed = from+f.start, from+f.end+len(closing), closing != nil
		fences = append(fences, f)
		return ast.WalkContinue, nil
	})
	return fences
}

// readInfo reads what follows an opening fence: go, {go}, {.go} or {code-cell} go, and then tags.
func readInfo(info string) (language string, tags []string) {
	words := strings.FieldsFunc(strings.TrimPrefix(info, "{code-cell}"), func(r rune) bool { return strings.ContainsRune(" \t{},", r) })
	if len(words) == 0 {
		return info, nil
	}
	for _, word := range words[1:] {
		if plainWord.MatchString(word) && !slices.Contains(tags, word) {
			tags = append(tags, word)
		}
	}
	return strings.TrimPrefix(words[0], "."), tags
}
