package nbfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// MyST's directives for cells.
const (
	codeCell = "{code-cell}"
	rawCell  = "{raw-cell}"
)

var (
	yamlOptions  = regexp.MustCompile(`\A---.*\n((?:.*\n)*?)-{3,}.*\n`)
	colonOptions = regexp.MustCompile(`\A\s*(?::.*\n[ \t]*)*:.*\n`)
	optionColon  = regexp.MustCompile(`(?m)^[ \t]*:`)
	blankLine    = regexp.MustCompile(`\A[ \t]*\n`)
)

// cutDirectiveOptions splits the body of a MyST cell into its options and its source.
func cutDirectiveOptions(body string) (o options, source string, err error) {
	var text string
	if match := yamlOptions.FindStringSubmatch(body); match != nil {
		text, body = match[1], body[len(match[0]):]
	} else if strings.HasPrefix(body, "---") {
		return nil, "", errors.New("its options start with ---, and no line of --- ends them")
	} else if lines := colonOptions.FindString(body); lines != "" && !blankLine.MatchString(body) {
		text, body = optionColon.ReplaceAllString(lines, ""), body[len(lines):]
	}
	value, err := fromYAML(text)
	if err != nil {
		return nil, "", fmt.Errorf("its options cannot be read (%w)", err)
	}
	if json.Unmarshal(value, &o) != nil {
		return nil, "", errors.New("its options need a name, a colon and a space, as in :tags: [skip-execution]")
	}
	if o == nil {
		o = options{}
	}
	if o["load"] != nil {
		return nil, "", errors.New("the option :load: is not followed, so put the code in the block")
	}
	return o, body[len(blankLine.FindString(body)):], o.tidy(nil)
}
