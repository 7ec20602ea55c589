// Package browser holds the code that runs widgets in a page.
package browser

import (
	"embed"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io/fs"
	"regexp"
)

//go:embed *.js
var files embed.FS

// Files returns the modules, for a server.
func Files() fs.FS { return files }

// siblingImport is compiled when needed, so that a built game does without package regexp.
const siblingImport = `(?m) from "\./(\w+\.js)";$`

// Module returns one ES module for anywidget: loader.js, given anywidget.js and all that it imports.
func Module() string {
	sources := map[string]string{}
	collect("anywidget.js", sources)
	text, _ := json.Marshal(sources) // Strings always can be encoded.
	version := fnv.New128a()
	_, _ = version.Write(text) // A hash takes all.
	return fmt.Sprintf("%s\nexport default () => load(\"%x\", %s);\n", read("loader.js"), version.Sum(nil), text)
}

func collect(name string, sources map[string]string) {
	if _, known := sources[name]; known {
		return
	}
	sources[name] = read(name)
	for _, match := range regexp.MustCompile(siblingImport).FindAllStringSubmatch(sources[name], -1) {
		collect(match[1], sources)
	}
}

func read(name string) string {
	source, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the files are embedded, so this is a typing error in one
	}
	return string(source)
}
