package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

var poll = cellrt + "Poll();"

// stoppable prints the loops, waits and go statements that an interrupt or a
// panic must be able to end without ending the host.
func (p *printer) stoppable(n ast.Node) (text string, ok bool) {
	if p.isWitness || p.verbatim[n] {
		return "", false
	}
	switch n := n.(type) {
	case *ast.ForStmt:
		p.replaced[n.Body] = p.loopBody(n.Body)
	case *ast.RangeStmt:
		if _, isChannel := coreType(p.info.TypeOf(n.X)).(*types.Chan); isChannel {
			return p.rangeOverChannel(n), true
		}
		p.replaced[n.Body] = p.loopBody(n.Body)
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			return "{" + poll + p.children(n) + "}", true
		}
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			return p.receive(n)
		}
	case *ast.SendStmt:
		return p.instead(n, fmt.Sprintf("%sTo(%s).Send(%s)", cellrt, p.node(n.Chan), p.source.LineComment(n.Value.Pos())+p.node(n.Value))), true
	case *ast.SelectStmt:
		return p.selectStatement(n), true
	case *ast.GoStmt:
		return p.goStatement(n), true
	case *ast.DeferStmt:
		// Outside a loop the compiler may take an inlined Poll for the caller of this recover.
		if builtin, ok := p.info.Uses[functionName(n.Call.Fun)].(*types.Builtin); ok && builtin.Name() == "recover" {
			return "for range 1 {" + p.children(n) + "}", true
		}
	}
	return "", false
}

// coreType is the underlying type, also of a type parameter whose types all have the same.
func coreType(t types.Type) types.Type {
	switch under := t.Underlying().(type) {
	case *types.Union:
		return coreType(under.Term(0).Type())
	case *types.Interface:
		for embedded := range under.EmbeddedTypes() {
			if core := coreType(embedded); !types.IsInterface(core) {
				return core
			}
		}
	}
	return t.Underlying()
}

func (p *printer) polled(block *ast.BlockStmt) string { return "{" + poll + p.node(block)[1:] }

// functionBody polls in a function that calls, since that may be a recursion.
func (p *printer) functionBody(body *ast.BlockStmt) string {
	if !p.isWitness && !p.isLink && p.mayWait(body) {
		return p.polled(body)
	}
	return p.node(body)
}

func (p *printer) receive(n *ast.UnaryExpr) (text string, ok bool) {
	function := "Receive"
	if pair, isPair := p.info.TypeOf(n).(*types.Tuple); isPair {
		if _, isPlainBool := pair.At(1).Type().(*types.Basic); !isPlainBool {
			return "", false
		}
		function = "ReceiveOK"
	}
	return p.instead(n, cellrt+function+"("+p.node(n.X)+")"), true
}

func (p *printer) rangeOverChannel(n *ast.RangeStmt) string {
	channel, value, ok, assign := p.temp("channel"), "_", p.temp("ok"), ""
	if n.Key != nil && n.Tok == token.DEFINE {
		value = p.node(n.Key)
	} else if n.Key != nil {
		value = p.temp("value")
		assign = p.node(n.Key) + " = " + value + ";"
	}
	return fmt.Sprintf("for %[1]s := %[2]s; ; { %[3]s, %[4]s := %[5]sReceiveOK(%[1]s); if !%[4]s { break }; %[6]s %[7]s }",
		channel, p.node(n.X), value, ok, cellrt, assign, p.source.LineComment(n.Body.Pos())+p.polled(n.Body))
}

func (p *printer) selectStatement(n *ast.SelectStmt) string {
	waits := true
	for _, clause := range n.Body.List {
		switch comm := clause.(*ast.CommClause).Comm.(type) {
		case nil:
			waits = false
		case *ast.SendStmt:
			p.verbatim[comm] = true
		case *ast.ExprStmt:
			p.verbatim[ast.Unparen(comm.X)] = true
		case *ast.AssignStmt:
			p.verbatim[ast.Unparen(comm.Rhs[0])] = true
		}
	}
	if waits {
		// The for keeps a select that ends its function a terminating statement.
		p.replaced[n.Body] = fmt.Sprintf("{case <-%[1]sDoom(): for { %[1]sPoll() };%s", host, p.node(n.Body)[1:])
	}
	return p.children(n)
}

// goStatement evaluates the function and its arguments first, as Go does.
func (p *printer) goStatement(n *ast.GoStmt) string {
	defer p.spawning()()
	var first strings.Builder
	operands := slices.Concat([]ast.Expr{n.Call.Fun}, n.Call.Args)
	if m := p.genericMethod(n.Call.Fun); m != nil {
		first.WriteString(p.bindReceiver(m))
		operands = operands[1:]
	}
	for _, operand := range slices.DeleteFunc(operands, p.isStatic) {
		names, declaration := []string{p.temp("operand")}, " = "
		if several, ok := p.info.TypeOf(operand).(*types.Tuple); ok {
			for range several.Len() - 1 {
				names = append(names, p.temp("operand"))
			}
		} else if spelled, ok := p.spell(p.info.TypeOf(operand)); ok && mayBeUntyped(operand) {
			declaration = " " + spelled + declaration
		}
		p.capture(p.info.TypeOf(operand))
		first.WriteString("var " + strings.Join(names, ", ") + declaration + p.source.LineComment(operand.Pos()) + p.node(operand) + ";")
		p.replaced[operand] = p.instead(operand, strings.Join(names, ", "))
	}
	call := p.node(n.Call)
	p.unit.captured = append(p.unit.captured, refsOf(call)...)
	if fn, ok := p.info.Uses[functionName(n.Call.Fun)].(*types.Func); ok && gotext.IsOwn(fn) {
		key := fn.Name()
		if receiver := notebook.ReceiverType(fn); receiver != nil {
			key = receiver.Obj().Name() + "." + key
		}
		p.unit.started = append(p.unit.started, key)
	}
	return p.instead(n, fmt.Sprintf("{%s%s%sGo(func() {%s%s})}", &first, p.source.LineComment(n.Pos()), host, p.source.LineComment(n.Call.Pos()), call))
}

// spawning notes that what is captured until done goes to another goroutine.
func (p *printer) spawning() (done func()) {
	from := len(p.unit.captured)
	return func() { p.unit.spawned = append(p.unit.spawned, p.unit.captured[from:]...) }
}

// mayBeUntyped reports whether an operand, such as a < b or 1 << n, may take
// its type from where it is used.
func mayBeUntyped(operand ast.Expr) bool {
	switch ast.Unparen(operand).(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr:
		return true
	}
	return false
}

// isStatic reports whether it makes no difference when an operand is evaluated.
func (p *printer) isStatic(operand ast.Expr) bool {
	recorded := p.info.Types[operand]
	if _, isClosure := ast.Unparen(operand).(*ast.FuncLit); isClosure || recorded.Value != nil || recorded.IsNil() || recorded.IsBuiltin() {
		return true
	}
	fn, isFunc := p.info.Uses[functionName(operand)].(*types.Func)
	return isFunc && fn.Signature().Recv() == nil
}

// pollBeforeWrite holds a goroutine that has just woken from writing to a map that the host is reading.
func (p *printer) pollBeforeWrite(target ast.Expr) {
	if entry, ok := ast.Unparen(target).(*ast.IndexExpr); ok {
		p.pollBeforeUse(entry.X)
	}
}

func (p *printer) pollBeforeUse(operand ast.Expr) {
	t := p.info.TypeOf(operand)
	if t == nil || p.isWitness {
		return
	}
	// The host reads no map of plain values that it does not hold the lock of.
	isPlain := func(t types.Type) bool { _, isBasic := types.Unalias(t).(*types.Basic); return isBasic }
	if m, ok := coreType(t).(*types.Map); ok && !(isPlain(m.Key()) && isPlain(m.Elem())) {
		p.wrap(operand, cellrt+"Polled")
	}
}
