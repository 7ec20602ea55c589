package nbfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

func (n *Notebook) readJupyter(text []byte) error {
	if err := json.Unmarshal(text, &n.fields); err != nil {
		return n.explainJSON(text, err)
	}
	var major int
	switch err := json.Unmarshal(n.fields["nbformat"], &major); {
	case err != nil:
		return n.errorf(0, `this JSON is not a notebook: it has no "nbformat" number`)
	case major < 4:
		return n.errorf(0, "the notebook has format %d, and Gamebook reads format 4: convert it with jupyter nbconvert --to notebook", major)
	case major > 4:
		return n.errorf(0, "the notebook has format %d, and Gamebook reads format 4", major)
	}
	if minor := n.fields["nbformat_minor"]; minor != nil && (json.Unmarshal(minor, &n.minor) != nil || n.minor < 0) {
		return n.errorf(0, `"nbformat_minor" must be a whole number`)
	}
	if err := n.checkLanguage(); err != nil {
		return err
	}
	if !bytes.HasPrefix(n.fields["cells"], []byte("[")) {
		return n.errorf(0, `the notebook has no list of "cells"`)
	}
	return n.readCells(text)
}

func (n *Notebook) explainJSON(text []byte, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return n.errorf(0, "this JSON is not a notebook: it is not an object")
	}
	if at := conflictStart.FindIndex(text); at != nil {
		return n.errorf(lineAt(text, at[0]), unmerged)
	}
	whole := bytes.TrimRight(text, " \t\n")
	offset := min(max(int(syntax.Offset)-1, 0), len(whole)-1)
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")):
		return n.errorf(0, "this is a web page, not a notebook: download the raw file")
	case int(syntax.Offset) > len(whole) || strings.Contains(err.Error(), "unexpected end"):
		return n.errorf(lineAt(text, offset), "the file is cut off: its JSON ends here, unfinished")
	}
	column := 1 + len(bytes.Runes(text[bytes.LastIndexByte(text[:offset], '\n')+1:offset]))
	return n.errorf(lineAt(text, offset), "the JSON is broken at column %d: %v", column, err)
}

var foreignKernel = regexp.MustCompile(`^(python|julia)`)

// checkLanguage accepts any kernel for Go, and a notebook that names no language.
func (n *Notebook) checkLanguage() error {
	if !isObjectOrAbsent(n.fields["metadata"]) {
		return n.errorf(0, `the notebook's "metadata" must be an object`)
	}
	if language := languageOf(n.fields["metadata"]); language != "" && !isGo(language) {
		return n.foreign(language)
	}
	return nil
}

// languageOf returns the language that a notebook's metadata names, if any.
func languageOf(value json.RawMessage) string {
	var metadata struct {
		Kernel struct{ Name, Language string } `json:"kernelspec"`
		Info   struct{ Name string }           `json:"language_info"`
	}
	_ = json.Unmarshal(value, &metadata) // What has another shape names no language.
	if isGo(metadata.Info.Name) {
		return metadata.Info.Name
	}
	return cmp.Or(metadata.Kernel.Language, metadata.Info.Name, foreignKernel.FindString(metadata.Kernel.Name))
}

func (n *Notebook) foreign(language string) error {
	letters := []rune(language)
	return n.errorf(0, "its metadata says that this is a %s notebook, and Gamebook runs Go. If the cells are Go, choose a Go kernel for it in Jupyter",
		strings.ToUpper(string(letters[:1]))+string(letters[1:]))
}

func isGo(language string) bool {
	return strings.EqualFold(language, "go") || strings.EqualFold(language, "golang")
}

func isAbsent(value json.RawMessage) bool { return value == nil || string(value) == "null" }

func isObjectOrAbsent(value json.RawMessage) bool { return isAbsent(value) || value[0] == '{' }

// readCells walks text, which is known to be a JSON object, to learn the line of each cell.
func (n *Notebook) readCells(text []byte) error {
	decoder, lines, seen := json.NewDecoder(bytes.NewReader(text)), lineCounter{text: text}, false
	next := func() (value json.RawMessage, line int) {
		_ = decoder.Decode(&value)
		return value, lines.at(int(decoder.InputOffset()) - len(value))
	}
	for _, _ = decoder.Token(); decoder.More(); {
		if key, _ := decoder.Token(); key != "cells" {
			next()
			continue
		}
		if open, _ := decoder.Token(); seen || open != json.Delim('[') {
			return n.errorf(lines.at(int(decoder.InputOffset())), `the notebook has "cells" twice`)
		}
		for seen = true; decoder.More(); {
			if err := n.readCell(next()); err != nil {
				return err
			}
		}
		_, _ = decoder.Token()
	}
	delete(n.fields, "cells")
	return nil
}

func (n *Notebook) readCell(value json.RawMessage, line int) error {
	c := &Cell{Line: line}
	fault := func(what string) error { return n.errorf(line, "cell %d of the file %s", len(n.Cells)+1, what) }
	if json.Unmarshal(value, &c.fields) != nil || c.fields == nil {
		return fault("is not an object")
	}
	if json.Unmarshal(c.fields["cell_type"], &c.Kind) != nil || c.Kind == "" {
		return fault(`has no "cell_type"`)
	}
	source, ok := multiline(c.fields["source"])
	switch {
	case c.Kind == Code || c.Kind == Markdown || c.Kind == Raw:
		if !ok {
			return fault(`needs a "source" that is a string or a list of strings`)
		}
	case n.minor > latestMinor:
		c.Kind = Raw
	default:
		return fault(`has the "cell_type" ` + string(c.fields["cell_type"]) + `, and not "code", "markdown" or "raw"`)
	}
	if !isObjectOrAbsent(c.fields["metadata"]) {
		return fault(`has "metadata" that is not an object`)
	}
	c.Source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	if c.Kind == Code {
		if at := conflictInCode(c.Source); at > 0 {
			return n.errorf(line, "line %d of cell %d of the file: %s", at, len(n.Cells)+1, unmerged)
		}
	}
	// An id or tags of another shape count as none.
	var metadata struct {
		Tags []string
		// Here jupytext keeps the words after a fence's language, which are tags to us.
		Words string `json:"incorrectly_encoded_metadata"`
	}
	_ = json.Unmarshal(c.fields["metadata"], &metadata)
	_ = json.Unmarshal(c.fields["id"], &c.ID)
	words, _ := readOptions(metadata.Words)
	c.Tags = append(metadata.Tags, words.tags()...)
	return n.add(c)
}

// multiline reads text that is stored as a string or as lines.
func multiline(value json.RawMessage) (text string, ok bool) {
	if isAbsent(value) {
		return "", false
	}
	if json.Unmarshal(value, &text) == nil {
		return text, true
	}
	var lines []string
	err := json.Unmarshal(value, &lines)
	return strings.Join(lines, ""), err == nil
}
