package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A call through a slot cannot be inlined, which makes a loop of small methods
// several times slower. So a brief loop body, one that neither waits nor loops
// and calls only brief functions, is written twice. The shortcut calls the
// plugin's own copies of those functions. Each round takes it unless one of them
// has been replaced since, so running code sees a redefinition as it would anyway.

// briefCode is text that is brief if its callees are.
type briefCode struct {
	text    string
	callees []string // keys
}

// A shortcut is a loop's body, with all the functions that it reaches.
type shortcut struct {
	text   string
	copies []*unit
}

// Placeholders that start so are not keys. One names the copy of a function,
// and the other numbers a loop.
const (
	copyPrefix = "#copy "
	loopPrefix = "#loop "
)

var briefPackages = []string{"math", "math/bits", "math/cmplx"}

func (p *printer) isBrief(body *ast.BlockStmt) bool {
	if p.Plain || p.isWitness || p.unit.isGeneric {
		return false
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SelectStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
			return false
		case *ast.FuncLit, *ast.TypeSpec, *ast.LabeledStmt: // A second would not be the same.
			return false
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		case *ast.CallExpr:
			if !p.isBriefCall(n) {
				return false
			}
		}
	}
	return true
}

func (p *printer) isBriefCall(call *ast.CallExpr) bool {
	switch callee := p.info.Uses[functionName(call.Fun)].(type) {
	case *types.Builtin:
		return callee.Name() != "recover"
	case *types.Func:
		return p.calleeKey(call) != "" || callee.Pkg() != nil && slices.Contains(briefPackages, callee.Pkg().Path())
	}
	return p.info.Types[call.Fun].IsType()
}

// calleeKey returns the key of the notebook's function or method that a call
// is sure to reach, or "".
func (p *printer) calleeKey(call *ast.CallExpr) string {
	fn, ok := p.info.Uses[functionName(call.Fun)].(*types.Func)
	if !ok || !gotext.IsOwn(fn) || p.renamed[fn] != "" || p.genericMethod(call.Fun) != nil {
		return ""
	} else if fn.Signature().Recv() == nil {
		return fn.Name()
	}
	receiver := notebook.ReceiverType(fn)
	if receiver == nil || types.IsInterface(receiver) || p.info.Types[ast.Unparen(call.Fun).(*ast.SelectorExpr).X].IsType() {
		return ""
	}
	if len(call.Args) == 1 {
		if _, isSpread := p.info.TypeOf(call.Args[0]).(*types.Tuple); isSpread { // It could not follow a receiver.
			return ""
		}
	}
	return receiver.Obj().Name() + "." + fn.Name()
}

// brief prints body once more, with calls of copies. Its constants are fixed,
// so that it is inlined where Go would. Their links still count as callees.
func (p *printer) brief(body *ast.BlockStmt) briefCode {
	print := func(isLive bool) briefCode {
		again := p.newPrinter(p.source, p.info, p.embedded)
		again.renamed, again.localConstants = p.renamed, maps.Clone(p.localConstants)
		again.isLive, again.isLink, again.callsCopies = isLive, p.isLink, true
		text := p.source.LineComment(body.Pos()) + again.node(body)
		return briefCode{text, unique(again.callees)}
	}
	return briefCode{print(false).text, print(p.isLive).callees}
}

// callable spells a function that is about to be called.
func (p *printer) callable(key string) string {
	if !p.callsCopies {
		return ref(key)
	}
	p.callees = append(p.callees, key)
	return ref(copyPrefix + key)
}

// callOfCopy writes a call in brief code. A copy takes its receiver as an argument.
func (p *printer) callOfCopy(call *ast.CallExpr, key string) string {
	var arguments []string
	if selector, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr); isMethod {
		arguments = append(arguments, p.receiver(selector))
	}
	for _, argument := range call.Args {
		arguments = append(arguments, p.source.LineComment(argument.Pos())+p.node(argument))
	}
	if call.Ellipsis.IsValid() {
		arguments[len(arguments)-1] += "..."
	}
	return p.instead(call, p.callable(key)+p.source.LineComment(call.Lparen)+"("+strings.Join(arguments, ", ")+")")
}

// receiver spells out the embedded fields, and the & or *, that a method call implies.
func (p *printer) receiver(selector *ast.SelectorExpr) string {
	method, t := p.info.Uses[selector.Sel].(*types.Func), p.info.TypeOf(selector.X)
	here := p.source.LineComment(selector.X.End())
	text := "(" + p.source.LineComment(selector.X.Pos()) + p.node(selector.X) + ")" + here
	_, path, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name())
	for _, index := range path[:len(path)-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(index)
		name := field.Name()
		if own := p.embedded[field.Origin()]; own != nil {
			name = p.typeName(own)
		}
		text, t = text+"."+name, field.Type()
	}
	_, isPointer := t.Underlying().(*types.Pointer)
	switch _, takesPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer); {
	case takesPointer && !isPointer:
		return here + "&" + text
	case isPointer && !takesPointer:
		return here + "*" + text
	}
	return text
}

// loopBody leaves room for a shortcut. Whether there is one depends on other units.
func (p *printer) loopBody(body *ast.BlockStmt) string {
	if p.isBrief(body) {
		if code := p.brief(body); len(code.callees) > 0 {
			p.unit.loops = append(p.unit.loops, code)
			return "{" + ref(loopPrefix+strconv.Itoa(len(p.unit.loops)-1)) + p.source.LineComment(body.Pos()) + p.polled(body) + "}"
		}
	}
	return p.polled(body)
}

// shortcuts returns those of u's loops, by placeholder.
func (p *Program) shortcuts(u *unit) map[string]shortcut {
	found := map[string]shortcut{}
	for i, loop := range u.loops {
		s := shortcut{text: loop.text}
		isDone := map[string]bool{} // false while under way, so that a recursion fails
		var visit func(code briefCode) bool
		visit = func(code briefCode) bool {
			for _, key := range code.callees {
				done, seen := isDone[key]
				if done {
					continue
				}
				isDone[key] = false
				if seen || p.units.Get(key) == nil || p.units.Get(key).copy == nil || !visit(*p.units.Get(key).copy) {
					return false
				}
				isDone[key], s.copies = true, append(s.copies, p.units.Get(key))
			}
			return !slices.ContainsFunc(refsOf(code.text), func(key string) bool { return p.units.Get(key) == nil })
		}
		if visit(loop) {
			found[loopPrefix+strconv.Itoa(i)] = s
		}
	}
	return found
}

// copiesFor lists the functions that u's shortcuts need copies of.
func (p *Program) copiesFor(u *unit) (copies []*unit) {
	found := p.shortcuts(u)
	for _, placeholder := range slices.Sorted(maps.Keys(found)) {
		copies = append(copies, found[placeholder].copies...)
	}
	return copies
}

// copyRefs are the keys that u's shortcuts and their copies use.
func (p *Program) copyRefs(u *unit) (keys []string) {
	for _, s := range p.shortcuts(u) {
		keys = append(keys, refsOf(s.text)...)
		for _, copied := range s.copies {
			keys = append(keys, refsOf(copied.copy.text)...)
		}
	}
	return keys
}

// spellBody spells the body of u with its shortcuts, and writes what those need.
func (e *emission) spellBody(u *unit) string {
	shortcuts := e.shortcuts(u)
	return e.spell(expand(u.body, func(key string) string {
		if s, ok := shortcuts[key]; ok {
			return fmt.Sprintf("if %s.IsOpen() %s else ", e.guardOf(s), s.text)
		} else if strings.HasPrefix(key, loopPrefix) {
			return ""
		}
		return ref(key)
	}), u.tag)
}

func (e *emission) guardOf(s shortcut) (name string) {
	var slots []string
	for _, u := range s.copies {
		slots = append(slots, strconv.Quote(u.shared))
		if e.isFirst(copyPrefix + u.key) {
			fmt.Fprintf(&e.code, "\n%s\n", e.spell(u.copy.text, u.tag))
		}
	}
	name = mark.Prefix("guard"+mark.Hash(slots...), "")
	if e.isFirst(name) {
		fmt.Fprintf(&e.code, "%svar %s %sShortcut\n", generatedLines, name, cellrt)
		fmt.Fprintf(&e.opening, "%s.Open(%s)\n", name, strings.Join(slots, ", "))
	}
	return name
}

func (e *emission) isFirst(name string) bool {
	defer func() { e.written[name] = true }()
	return !e.written[name]
}
