// Package protocol is what the kernel and its host say to each other. Both are
// built from the same sources, so it has no versions.
package protocol

import (
	"strings"
	"time"
)

// The host reads gob-encoded Requests from this file descriptor. It writes
// Events to its standard output; see Encoder.
const RequestsFD = 3

// Request is a message to the host. One field is set.
type Request struct {
	Setup     *Setup
	Run       *Run
	Stop      []string // cells that were deleted
	Interrupt bool
	Stdin     *Stdin
	// Gonb is for the pipe that gonb's gonbui package reads.
	Gonb   []byte
	Widget *WidgetMessage
	Answer *Answer
}

// Setup is the first request.
type Setup struct {
	HasTabs bool
	// Marker starts each frame of an Event.
	Marker []byte
}

// Run runs a cell, after stopping what it started before. The host ends it
// with a Done. One runs at a time.
type Run struct {
	Cell string
	File string // names the cell to the user
	// Packages initialises the packages that are new to the host, if any are.
	Packages *Plugin
	// Plugin is nil if nothing has to run or be replaced, or if Access is set.
	Plugin *Plugin
	Access *Access
	// Hold keeps actors waiting until the cell's declarations are whole.
	Hold bool
	// Reassigned are the indexes of the cell's variables that were there already.
	Reassigned []int
	// Redefines says that code which may be running is replaced.
	Redefines bool
	// Program ends the cell's goroutines when it returns, as go run would.
	Program bool
	// Dir, unless it is empty, and Env, as NAME=value, are changes to the process.
	Dir string
	Env []string
	// Args are the cell's command line, after the program's name.
	Args []string
	// HasInput says that the kernel can answer an Event's WantsInput.
	HasInput bool
	// Profile, unless it is nil, asks for one of the processor.
	Profile *Profile
	// UsesGonb says that the host has, or now gets, gonbui.
	UsesGonb bool
	// Retired are the lineages of variables that are gone.
	Retired []string
	// Renumberings are the steps so far of each enumeration whose constants have changed their values.
	Renumberings map[string][]Renumbering
	// Affected has the types, functions and files whose code uses what the cell changes.
	// It is true for those that use a variable which gets a new place.
	Affected map[string]bool
	// Declares are the lineages of the cell's own variables, in the order of their indexes.
	Declares []string
	// SetAside are the methods, as "Type.Method", that do not compile just now.
	SetAside []string
	// Sets are the variables that the cell declares or assigns, and Reads the others that it uses.
	Sets, Reads []Named
	// Follows are the variables, or fields as in "table.keys", whose widgets its outputs are to follow.
	Follows []Named
}

// A Profile covers all goroutines, while a cell runs and for the time After.
type Profile struct {
	Path string
	// IfIdle stands in for an After of zero, in a cell that runs nothing.
	After, IfIdle time.Duration
}

// Blocked says that all code of cells waits for a channel or a lock.
type Blocked struct {
	// Places are the lines, as in "cell[3]:2". The running cell waits at the first.
	Places []string
	// HasServices says that other cells have actors or listeners.
	HasServices bool
}

// A Renumbering is one change to the constants of an enumeration.
type Renumbering struct {
	Constants []Constant
	// IsFlags says that a value is any number of them, each a bit.
	IsFlags bool
}

// A Constant has a value From before a Renumbering, unless it IsNew, and one after, unless it IsGone.
type Constant struct {
	Name          string
	From, To      uint64
	IsNew, IsGone bool
}

// Named is a variable as a cell knows it.
type Named struct{ Name, Lineage string }

// Followed says that the outputs of a cell now show the new widgets of a variable.
type Followed struct{ Cell, Name string }

// Access is a cell that only shows a variable, or assigns a constant to it.
type Access struct {
	Lineage string
	// Place is the cell and line, as a stack trace gives them.
	Place string
	// Value, unless it is nil, is converted and assigned.
	Value any
	// IsError says that the variable's type is error.
	IsError bool
}

// Stdin is text for standard input.
type Stdin struct {
	Text string
	// End makes reads give end of file after Text, until the next Run.
	End bool
}

// Plugin is a file to load, which the host then deletes.
type Plugin struct {
	Path string
	// Size is the extent of its memory.
	Size uint64
	// Itabs are the places where it points at a method table, and Types those where it points at a type.
	Itabs, Types []Relocation
	// Module is nil for a plugin of Go's linker.
	Module *Module
}

// Module has places in a plugin: the runtime's record of it, the field of that for a map of
// types, the start of its types, a list of pairs for that map, and its function Cell.
type Module struct {
	Record, TypeMap, Types, TypePairs, Entry int
	TypeCount                                int
}

// Note adds a pointer to a symbol, if the host has to know of it.
func (p *Plugin) Note(symbol string, r Relocation) {
	switch {
	case strings.HasPrefix(symbol, "go:itab."):
		p.Itabs = append(p.Itabs, r)
	case strings.HasPrefix(symbol, "type:") && !strings.HasPrefix(symbol, "type:.") && symbol != "type:*" && r.Addend == 0:
		p.Types = append(p.Types, r)
	}
}

// Relocation is a pointer in a plugin.
type Relocation struct{ Offset, Addend uint64 }

// Event is a message from the host. One field is set, apart from Cell.
type Event struct {
	Cell string // that it belongs to, if any

	Hello    *Hello
	Stdout   []byte
	Stderr   []byte
	Notice   string
	Display  *Display
	Pictures []byte // for picture.Unmarshal
	Share    *Share
	Question *Question
	Done     *Done
	Blocked  *Blocked
	// Panic describes one that did not end a cell.
	Panic string
	// Stuck is 1 when an actor or a listener has spent too long on one message,
	// and -1 when it has done with that one after all.
	Stuck int
	// Gonb is part of the stream that gonbui has written.
	Gonb []byte
	// WantsInput says that a read of standard input is waiting. It counts the
	// Stdin requests of this Run, from 1, and names the one that would answer.
	WantsInput int
}

// Display shows a bundle, which maps MIME types to text, or replaces one.
type Display struct {
	ID             int
	Bundle         map[string]string
	Result, Update bool
}

// Done ends a Run.
type Done struct {
	Failure *Failure
	// Declared are the indexes of the cell's variables that got their values.
	Declared []int
	// Lingering is code from earlier cells that may still run.
	Lingering []Lingering
	// Digests tell apart the values of the Run's Sets and Reads, as far as those are plain.
	Digests  map[string]string
	Followed []Followed
	// Running are the kinds of service that each cell has: Actor, Listener and others.
	Running map[string][]string
}

// Failure is why a cell did not reach its end.
type Failure struct {
	Name, Message string
	// Frames are the user's calls, innermost first.
	Frames []string
}

// The names of failures that the kernel also makes or reads.
const (
	Interrupted = "Interrupted"
	Exit        = "Exit"
	// Refused says that nothing of the cell has been installed or run.
	Refused = "ChangeRefused"
)

// Lingering is something that the cell with the name File left behind.
type Lingering struct {
	File string
	Kind string // Listener, Goroutine, Closure, or another kind of service
}

// The kinds of Lingering.
const (
	Actor     = "actor"
	Listener  = "listener"
	Goroutine = "goroutine"
	Closure   = "closure"
	// LibraryClosure has the name of the function that made it, as in ".StripPrefix", as its File.
	LibraryClosure = "library closure"
)

// CellFilePrefix starts the file name of all code from cells.
const CellFilePrefix = "cell["
