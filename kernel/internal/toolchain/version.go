package toolchain

import (
	"go/version"
	"runtime"
	"strings"
)

// Running is the release of Go that built this program, such as "go1.26.8".
func Running() string { return release(runtime.Version()) }

// release finds the release in a version as Go prints it. Experiments,
// distributions and development builds add to the name, as in
// "go1.26.8-X:nodwarf5" and "go1.26.8 (Red Hat 1.26.8-1.el9)".
func release(printed string) string {
	for word := range strings.FieldsSeq(printed) {
		if end := strings.IndexAny(word, "-+_~"); end >= 0 {
			word = word[:end]
		}
		if version.IsValid(word) {
			return word
		}
	}
	return printed
}

// isDownloadable reports whether GOTOOLCHAIN can name a release. That of a
// development build is only a language version.
func isDownloadable(release string) bool {
	return version.IsValid(release) && release != version.Lang(release)
}
