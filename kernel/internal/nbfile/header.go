package nbfile

import (
	"encoding/json"
	"maps"
	"regexp"
)

const newMetadata = `{
"kernelspec": {"display_name": "Go (Gamebook)", "language": "go", "name": "gamebook"},
"language_info": {"codemirror_mode": "go", "file_extension": ".go", "mimetype": "text/x-go", "name": "go", "pygments_lexer": "go"}}`

var frontMatter = regexp.MustCompile(`\A\s*---[ \t]*\n[\w-]+:.*\n(.*\n)*?---[ \t]*\n`)

// A header is the front matter of a Markdown file.
type header struct {
	length int
	// metadata is the notebook's, if jupytext or MyST put it there.
	metadata fields
	// hasMore says that there are other keys, which are kept as a raw cell.
	hasMore bool
}

func readHeader(text []byte) header {
	matter := frontMatter.Find(text)
	h := header{length: len(matter), hasMore: true}
	var all fields
	if value, err := fromYAML(string(matter)); err != nil || json.Unmarshal(value, &all) != nil {
		return h
	}
	if json.Unmarshal(all["jupyter"], &h.metadata) == nil && h.metadata != nil {
		h.hasMore = len(all) > 1
	} else if all["kernelspec"] != nil || all["jupytext"] != nil {
		h.metadata, h.hasMore = all, false
	}
	return h
}

func (h header) language() string { return languageOf(encode(h.metadata)) }

// notebookMetadata names Gamebook's kernel, unless the header names another for Go in full.
func (h header) notebookMetadata() json.RawMessage {
	var ours fields
	_ = json.Unmarshal([]byte(newMetadata), &ours) // It is JSON.
	var kernel struct {
		Name  string
		Shown string `json:"display_name"`
	}
	if json.Unmarshal(h.metadata["kernelspec"], &kernel) == nil && kernel.Name != "" && kernel.Shown != "" && isGo(h.language()) {
		delete(ours, "kernelspec")
	}
	all := fields{}
	maps.Copy(all, h.metadata)
	maps.Copy(all, ours)
	return encode(all)
}
