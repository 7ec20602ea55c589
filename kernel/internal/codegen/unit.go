package codegen

import (
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// What generated code calls, with the dot.
var (
	cellrt   = mark.Import(build.Module+"/kernel/internal/host/cellrt", "cellrt") + "."
	celltest = mark.Import(build.Module+"/kernel/internal/host/celltest", "celltest") + "."
	standin  = mark.Import(build.Module+"/kernel/internal/host/standin", "standin") + "."
	host     = cellrt + "Host."
)

// A unit is one declaration as Go source in which the notebook's names are
// still placeholders. It never changes once a Program holds it.
type unit struct {
	key, name          string
	kind               notebook.Kind
	receiver           string // of a method
	lineage            string // of a variable
	isGeneric, isAlias bool
	hasOwnParameters   bool // of a method

	// head is needed by every plugin that uses the unit. For a function or
	// method that is not generic it is a stub, which calls through a slot.
	head string
	// body is the code behind a stub. One plugin carries it and fills the slot.
	body, implementation string
	// copy is the function once more, for shortcuts, if its own code is brief.
	copy       *briefCode
	copySymbol string
	loops      []briefCode // in body
	// shared is the slot or variable that all plugins see as one.
	shared string
	// stubMethod is the linker's name for a method's stub.
	stubMethod string
	// registers says that the host is to know this type.
	registers bool
	// layout is the memory of a type or variable, or the calling convention of
	// a slot, as the type checker saw it.
	layout    string
	numbering string // of an enumeration
	signature string // of a function that is not generic, in a canonical form

	headRefs, bodyRefs []string // keys of units
	typeUses
	typeLinks  []string
	captured   []string // keys that its closures and go statements hold on to
	started    []string // the functions and methods of its go statements
	spawned    []string // those of captured that go to other goroutines
	interiors  []interior
	handovers  []handover
	localTypes int

	symbol      string // what its placeholder stands for
	version     string // of the head, with all that it refers to
	tag         string // of what the body means
	fingerprint string // of the body, with the label of its cell
}

// Go source cannot hold a NUL, so one sets off each placeholder.
const separator = "\x00"

func ref(key string) string { return separator + key + separator }

// ownTag stands for the version of the text that it is in.
var ownTag = ref("")

// expand replaces each placeholder with what replacement gives for its key.
func expand(text string, replacement func(key string) string) string {
	parts := strings.Split(text, separator)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = replacement(parts[i])
	}
	return strings.Join(parts, "")
}

func refsOf(text string) []string {
	var keys []string
	expand(text, func(key string) string {
		if key != "" && !strings.HasPrefix(key, "#") {
			keys = append(keys, key)
		}
		return ""
	})
	return unique(keys)
}

func unique(keys []string) []string {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// essence is the head without its positions and comments, which change no meaning.
func (u *unit) essence() string {
	return gotext.Compact(expand(u.head, func(key string) string { return mark.Prefix("ref", key) })) + u.numbering
}

// isHeldByHost reports whether loading u leaves the host with something.
func (u *unit) isHeldByHost() bool { return u.kind == notebook.Var || u.registers || u.body != "" }

// loadKey names what the host may hold an older version of.
func (u *unit) loadKey() string {
	switch {
	case u.kind == notebook.Var:
		return "var " + u.lineage
	case u.kind == notebook.Type:
		return "type " + u.key
	}
	return u.shared
}

// loadState is what the host holds once the unit is loaded.
func (u *unit) loadState() string {
	if u.body != "" {
		return u.fingerprint
	}
	return u.version
}

// renamed returns a copy of u under another key.
func (u *unit) renamed(key string) *unit {
	copied := *u
	copied.key, copied.copy, copied.loops = key, nil, nil
	rename := func(text string) string {
		return expand(text, func(other string) string {
			if other == u.key {
				other = key
			}
			return ref(other)
		})
	}
	copied.head, copied.body = rename(u.head), rename(u.body)
	copied.headRefs, copied.bodyRefs = refsOf(copied.head), refsOf(copied.body)
	return &copied
}
