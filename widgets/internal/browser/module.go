// Package browser holds the code that runs widgets in a page.
package browser

import (
	"embed"
	"encoding/base64"
	"strings"
	"sync"
)

//go:embed *.js
var files embed.FS

// Module returns anywidget.js and all that it imports as one ES module.
var Module = sync.OnceValue(func() string { return link("anywidget.js") })

// link returns a file with each import of a sibling replaced by a data: URL. A
// page loads each URL once, so all its widgets share those modules' variables.
// Imports must not form a cycle.
func link(name string) string {
	source, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the files are embedded, so this is a typing error in one
	}
	var out strings.Builder
	for line := range strings.Lines(string(source)) {
		statement, rest, _ := strings.Cut(line, ` from "./`)
		if sibling, ok := strings.CutSuffix(strings.TrimSpace(rest), `";`); ok {
			data := base64.StdEncoding.EncodeToString([]byte(link(sibling)))
			line = statement + ` from "data:text/javascript;base64,` + data + "\";\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
