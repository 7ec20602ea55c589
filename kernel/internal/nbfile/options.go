package nbfile

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// options are what a Markdown file says about a cell. They become its metadata.
type options fields

var (
	infoLanguage = regexp.MustCompile(`^[\s{,]*\.?([^\s{},]*)`)
	optionName   = regexp.MustCompile(`^([\w.@/-]+)(\s*=\s*)?`)
	namesTags    = regexp.MustCompile(`["'](tags|active)["']\s*:`)

	errTags   = errors.New(`its tags cannot be read: want a list of words, as in tags=["skip-execution"]`)
	errActive = errors.New(`its option active cannot be read: want text, as in active="md"`)
)

// splitInfo splits what follows an opening fence, such as go, {go} or {.go}, after the language.
func splitInfo(info string) (language, rest string) {
	match := infoLanguage.FindStringSubmatch(info)
	return match[1], info[len(match[0]):]
}

// readOptions reads jupytext's key=value pairs or JSON object. A plain word is a tag.
// What other tools put on a fence, such as {1,3}, is passed over.
func readOptions(text string) (options, error) {
	o := options{}
	var words []string
	for text != "" {
		length := 1
		switch name := optionName.FindStringSubmatch(text); {
		case name != nil && name[2] != "":
			length = len(name[0]) + valueLength(text[len(name[0]):])
			o[name[1]] = readValue(text[len(name[0]):length])
		case name != nil:
			length = max(len(name[0]), valueLength(text))
			if word := text[:length]; plainWord.MatchString(word) {
				words = append(words, word)
			} else if word[0] == '.' {
				o[word] = encode(nil)
			}
		case text[0] == '{' && strings.ContainsAny(text[:min(len(text), 4)], `"'`):
			length = valueLength(text)
			if json.Unmarshal(readValue(text[:length]), &o) != nil && namesTags.MatchString(text) {
				return nil, errors.New("its options are not a JSON object")
			}
		case !strings.Contains(" \t{},", text[:1]):
			length = max(1, valueLength(text))
		}
		text = text[length:]
	}
	return o, o.tidy(words)
}

// valueLength returns how much of text is one value, which may have quotes and brackets.
func valueLength(text string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' && (i == 0 || depth > 0):
			quote = c
		case c == '[' || c == '{' || c == '(':
			depth++
		case depth > 0 && (c == ']' || c == '}' || c == ')'):
			depth--
		case depth == 0 && strings.IndexByte(" \t,}", c) >= 0:
			return i
		}
	}
	return len(text)
}

// readValue takes JSON, or the Python that jupytext also allows, which reads as YAML. Anything else is text.
func readValue(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return []byte(text)
	}
	if value, err := fromYAML(text); err == nil {
		return value
	}
	return encode(text)
}

func fromYAML(text string) (json.RawMessage, error) {
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

var tagList = regexp.MustCompile(`^[\w, -]*$`)

// tidy makes the tags a list without repeats, as a Jupyter file needs, and adds more to it.
// It refuses what it cannot read of the options that may keep a cell from running.
func (o options) tidy(more []string) error {
	var tags []string
	var text string
	switch value := o["tags"]; {
	case isAbsent(value) || json.Unmarshal(value, &tags) == nil:
	case json.Unmarshal(value, &text) == nil && tagList.MatchString(text):
		tags = strings.Fields(strings.ReplaceAll(text, ",", " "))
	default:
		return errTags
	}
	if value := o["active"]; value != nil && (json.Unmarshal(value, &text) != nil || strings.ContainsAny(text, `"'`)) {
		return errActive
	}
	delete(o, "tags")
	seen := map[string]bool{}
	tags = slices.DeleteFunc(append(tags, more...), func(tag string) bool {
		isRepeat := seen[tag]
		seen[tag] = true
		return isRepeat
	})
	if len(tags) > 0 {
		o["tags"] = encode(tags)
	}
	return nil
}

func (o options) tags() (tags []string) {
	_ = json.Unmarshal(o["tags"], &tags) // There may be none.
	return tags
}

// kind is what jupytext makes of a fenced block with these options.
func (o options) kind() Kind {
	if o[".noeval"] != nil || string(o["eval"]) == "false" {
		return Markdown
	}
	formats := "ipynb"
	_ = json.Unmarshal(o["active"], &formats) // Most blocks do not say.
	tags := o.tags()
	if i := slices.IndexFunc(tags, func(tag string) bool { return strings.HasPrefix(tag, "active-") }); i >= 0 {
		formats = tags[i]
	}
	if slices.Contains(strings.FieldsFunc(formats, func(r rune) bool { return strings.ContainsRune("-., ", r) }), "ipynb") {
		return Code
	}
	return Raw
}
