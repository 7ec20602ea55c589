package nbfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// The parser's time grows with the square of the depth.
var deepNesting = regexp.MustCompile(`(?m)^([ \t]*(>|[-+*][ \t]|\d+[.)][ \t])){100}`)

// A dialect decides which blocks of a Markdown file are cells.
type dialect int

const (
	plain    dialect = iota // every Go block
	jupytext                // only ```go at the start of a line
	myst                    // only directives
)

func dialectOf(h header, blocks []block) dialect {
	switch {
	case slices.ContainsFunc(blocks, func(b block) bool { return b.is(codeCell) && (h.metadata != nil || b.language() == "") }):
		return myst
	case h.metadata["jupytext"] != nil:
		return jupytext
	}
	return plain
}

// A markdownReader cuts a file into cells.
type markdownReader struct {
	*Notebook
	text    []byte
	header  header
	dialect dialect
	lines   lineCounter
	done    int     // the offset up to which the text is in cells
	next    options // of the prose that starts there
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
	h := readHeader(text)
	n.fields, n.minor = fields{"metadata": h.notebookMetadata()}, latestMinor
	blocks := findBlocks(text, h.length)
	for _, at := range conflictStart.FindAllIndex(text, -1) {
		if !slices.ContainsFunc(blocks, func(b block) bool { return b.kind == fenced && b.start <= at[0] && at[0] < b.end }) {
			return n.errorf(lineAt(text, at[0]), unmerged)
		}
	}

	r := &markdownReader{Notebook: n, text: text, header: h, dialect: dialectOf(h, blocks), lines: lineCounter{text: text}}
	if !h.hasMore {
		r.done = h.length
	}
	if err := r.addProse(Raw, h.length); err != nil {
		return err
	}
	for _, b := range blocks {
		if err := r.addBlock(b); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(n.Cells, func(c *Cell) bool { return c.Kind == Code }) {
		return r.explainNoCode(blocks)
	}
	return r.addProse(Markdown, len(text))
}

func (r *markdownReader) addProse(kind Kind, end int) error {
	source, o := bytes.TrimLeft(r.text[r.done:end], "\n"), r.next
	r.done, r.next = end, nil
	if len(bytes.TrimSpace(source)) == 0 {
		return nil
	}
	return r.add(newCell(kind, string(source), r.lines.at(end-len(source)), o))
}

func (r *markdownReader) startsCell(b block) bool {
	switch {
	case b.kind == separator:
		return r.dialect == myst
	case b.kind == region:
		return true
	case r.dialect == myst:
		isOurs := isGo(b.language()) || isGo(r.header.language()) || b.language() == "" && r.header.language() == ""
		return !b.isNested && (b.is(rawCell) || b.is(codeCell) && isOurs)
	case r.dialect == jupytext:
		return r.text[b.start] == '`' && strings.EqualFold(strings.Fields(b.info + " .")[0], "go")
	}
	return isGo(b.language())
}

func (r *markdownReader) addBlock(b block) error {
	if !r.startsCell(b) {
		return nil
	}
	kind, o, source, err := b.content()
	if err != nil {
		return r.errorf(lineAt(r.text, b.start), "this block is not understood: %v", err)
	}
	if err := r.checkClosed(b); err != nil {
		return err
	}
	if b.kind == fenced && kind == Markdown {
		return nil // It is part of the prose around it.
	}
	if err := r.addProse(Markdown, b.start); err != nil {
		return err
	}
	r.done = b.end
	if b.kind == separator {
		r.next = o
		return nil
	}
	line := r.lines.at(b.start) + strings.Count(b.source, "\n") - strings.Count(source, "\n")
	if kind != Code {
		return r.add(newCell(kind, source, line+1, o))
	}
	if at := conflictInCode(source); at > 0 {
		return r.errorf(line+at, unmerged)
	}
	return r.add(newCell(Code, source, line, o))
}

func (r *markdownReader) checkClosed(b block) error {
	switch {
	case b.kind == fenced && b.nextOpening() > 0:
		line := lineAt(r.text, b.start)
		return r.errorf(line, "this code block is never closed: it needs a line of %s before line %d", b.marker, line+b.nextOpening())
	case b.isClosed:
		return nil
	case b.kind == region:
		return r.errorf(lineAt(r.text, b.start), "this region is never closed: it needs a line of <!-- #end%s -->", b.marker)
	}
	return r.errorf(lineAt(r.text, b.start), "this code block is never closed: is the file cut off?")
}

// content reads a block's options, and tells from them what kind of cell it is.
func (b block) content() (kind Kind, o options, source string, err error) {
	switch {
	case b.kind == region:
		o, err = readOptions(withoutTitle(b.info))
		if b.marker == "raw" {
			return Raw, o, b.source, err
		}
		return Markdown, o, b.source, err
	case b.kind == separator:
		o, err = readOptions(b.info)
		return Markdown, o, "", err
	case b.is(rawCell):
		o, source, err = cutDirectiveOptions(b.source)
		return Raw, o, source, err
	}
	_, rest := splitInfo(strings.TrimPrefix(b.info, codeCell))
	o, err = readOptions(rest)
	if err != nil || !b.is(codeCell) {
		return o.kind(), o, b.source, err
	}
	words := o.tags()
	o, source, err = cutDirectiveOptions(b.source)
	if err != nil {
		return Code, nil, "", err
	}
	return Code, o, source, o.tidy(words)
}

var firstOption = regexp.MustCompile(`[\w.-]+\s*=|\{`)

// withoutTitle drops the words that name a region, which are no tags.
func withoutTitle(info string) string {
	if at := firstOption.FindStringIndex(info); at != nil {
		return info[at[0]:]
	}
	return ""
}

func (r *markdownReader) explainNoCode(blocks []block) error {
	if language := r.header.language(); language != "" && !isGo(language) {
		return r.foreign(language)
	}
	if i := slices.IndexFunc(blocks, func(b block) bool { return b.kind == region || b.kind == fenced && isGo(b.language()) }); i >= 0 {
		return r.errorf(lineAt(r.text, blocks[i].start), "there is no Go to run: by the rules of jupytext and MyST, this block is only text")
	}
	if i := slices.IndexFunc(blocks, func(b block) bool { return b.kind == fenced }); i >= 0 {
		return r.errorf(lineAt(r.text, blocks[i].start), "this code block is %s, and no block in the file starts with ```go", blocks[i].language())
	}
	return r.errorf(0, "there is no Go to run: want a Jupyter notebook, or Markdown with blocks that start with ```go")
}

func newCell(kind Kind, source string, line int, o options) *Cell {
	c := &Cell{Kind: kind, Source: strings.TrimRight(strings.TrimPrefix(source, "\uFEFF"), "\n"), Line: line, Tags: o.tags()}
	c.fields = fields{"cell_type": encode(kind), "source": encode(splitLines(c.Source))}
	if len(o) > 0 {
		c.fields["metadata"] = encode(o)
	}
	return c
}
