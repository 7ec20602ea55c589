// Package mark makes the names that generated code uses, and turns them back
// into the user's own.
//
// A mark is a tag between two letters that nobody types. Being letters, they
// are legal in a Go identifier; being caseless, they leave a name that starts
// with one unexported.
package mark

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

const (
	// Open starts every mark.
	Open = "ᐸ"
	shut = "ᐳ"

	dot          = "ᐧ"
	pointerOpen  = "ᑅ"
	pointerClose = "ᑀ"

	importTag = "import"
)

var (
	anyMark     = regexp.MustCompile(Open + `\w*` + shut)
	importAlias = regexp.MustCompile(Open + importTag + `([0-9a-f]+)` + shut + `[\pL\pN_]*`)
	punctuation = strings.NewReplacer(dot, ".", pointerOpen, "(*", pointerClose, ")")
)

// Prefix marks name in front, which makes it unexported.
func Prefix(tag, name string) string { return Open + tag + shut + name }

// Suffix marks name behind, which leaves it exported if it was.
func Suffix(name, tag string) string { return name + Open + tag + shut }

// Method spells a method as an identifier that Clean turns into the name
// that a stack trace gives it.
func Method(receiver string, pointer bool, name string) string {
	if pointer {
		receiver = pointerOpen + receiver + pointerClose
	}
	return receiver + dot + name
}

// Clean removes the marks from text. The result is never longer.
func Clean(text string) string {
	if !strings.Contains(text, Open) {
		return text
	}
	return punctuation.Replace(anyMark.ReplaceAllString(text, ""))
}

// Reserved reports whether an identifier holds a letter that marks use.
func Reserved(identifier string) bool {
	return strings.ContainsAny(identifier, Open+shut+dot+pointerOpen+pointerClose)
}

// Hash condenses parts into a tag.
func Hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write([]byte(part))
		h.Write([]byte{0})
	}
	return hex.EncodeToString(h.Sum(nil)[:10])
}

// Import names a package in a way that no other name can hide, and that tells
// its path. name is what the user calls it.
func Import(path, name string) string {
	return Prefix(importTag+hex.EncodeToString([]byte(path)), name)
}

// ImportPath undoes Import.
func ImportPath(alias string) (path string, ok bool) {
	match := importAlias.FindStringSubmatch(alias)
	if match == nil {
		return "", false
	}
	decoded, err := hex.DecodeString(match[1])
	return string(decoded), err == nil
}

// Imports lists, sorted, the names made by Import that text uses.
func Imports(text string) []string {
	aliases := importAlias.FindAllString(text, -1)
	slices.Sort(aliases)
	return slices.Compact(aliases)
}
