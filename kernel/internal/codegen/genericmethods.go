package codegen

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A method with type parameters of its own, which Go 1.27 allows, has no slot.
// Like a generic function, it is compiled into each plugin that uses it, and
// code that may be waiting reaches it through a link.

// methodSet lists the keys of the methods on which a type's version depends. No
// method table holds a generic method, so that counts only by its name, and
// a new body moves no value.
func (p *Program) methodSet(receiver string) []string {
	keys := slices.Clone(p.methods.Get(receiver))
	for i, key := range keys {
		if p.units.Get(key).hasOwnParameters {
			keys[i] = mark.Prefix("named", key)
		}
	}
	return keys
}

// A methodInstance is a use of such a method.
type methodInstance struct {
	selector *ast.SelectorExpr
	method   *types.Func
	types.Instance
}

// genericMethod returns the instance that x.M or x.M[T] means, or nil.
func (p *printer) genericMethod(expr ast.Expr) *methodInstance {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.IndexExpr:
		return p.genericMethod(expr.X)
	case *ast.IndexListExpr:
		return p.genericMethod(expr.X)
	case *ast.SelectorExpr:
		instance, isInstance := p.info.Instances[expr.Sel]
		if fn, ok := p.info.Uses[expr.Sel].(*types.Func); ok && isInstance && fn.Signature().Recv() != nil {
			return &methodInstance{expr, fn, instance}
		}
	}
	return nil
}

// linkable spells the instance after its receiver, as in ".M[T]", if it is to have a link.
func (p *printer) linkable(m *methodInstance) (suffix string, ok bool) {
	if m == nil || !p.isLive || !gotext.IsOwn(m.method) || p.replaced[m.selector] != "" {
		return "", false
	}
	suffix = "." + m.method.Name() + "["
	for argument := range m.TypeArgs.Types() {
		spelled, ok := notebook.Spell(argument)
		if !ok {
			return "", false
		}
		suffix += spelled + ","
	}
	return suffix + "]", true
}

// linkedMethod returns what stands for a method value or a method expression.
func (p *printer) linkedMethod(expr ast.Expr) (text string, ok bool) {
	m := p.genericMethod(expr)
	suffix, ok := p.linkable(m)
	if !ok {
		return "", false
	}
	operand, receiverType := p.info.Types[m.selector.X], m.method.Signature().Recv().Type()
	if operand.IsType() {
		receiverType = operand.Type
	}
	receiver, hasReceiver := notebook.Spell(receiverType)
	result, hasResult := notebook.Spell(m.Type)
	switch {
	case !hasReceiver || !hasResult:
		return "", false
	case operand.IsType():
		return p.link(expr, result, "("+receiver+")"+suffix), true
	}
	p.capture(operand.Type)
	key, name := mark.Prefix("link"+mark.Hash(receiver, suffix, result), "value"), mark.Prefix("link", "receiver")
	p.links[key] = "func " + key + "(" + name + " " + receiver + ") " + result + " { return " + name + suffix + " }"
	return p.instead(expr, ref(key)+"("+p.receiver(m.selector)+")"), true
}

// linkedMethodCall passes the receiver as an argument, which spares a call the method value's allocation.
func (p *printer) linkedMethodCall(call *ast.CallExpr) (text string, ok bool) {
	m := p.genericMethod(call.Fun)
	suffix, ok := p.linkable(m)
	if !ok || p.info.Types[m.selector.X].IsType() || slices.ContainsFunc(call.Args, p.isSpread) {
		return "", false
	}
	recv, signature := m.method.Signature().Recv(), m.Type.(*types.Signature)
	parameters := types.NewTuple(slices.Insert(slices.Collect(signature.Params().Variables()), 0, recv)...)
	receiver, _ := notebook.Spell(recv.Type()) // It is part of the next.
	flat, ok := notebook.Spell(types.NewSignatureType(nil, nil, nil, parameters, signature.Results(), signature.Variadic()))
	if !ok {
		return "", false
	}
	arguments := []string{p.receiver(m.selector)}
	for _, argument := range call.Args {
		arguments = append(arguments, p.source.LineComment(argument.Pos())+p.node(argument))
	}
	if call.Ellipsis.IsValid() {
		arguments[len(arguments)-1] += "..."
	}
	function := p.link(m.selector.Sel, flat, "("+receiver+")"+suffix)
	return p.instead(call, function+p.source.LineComment(call.Lparen)+"("+strings.Join(arguments, ", ")+")"), true
}

func (p *printer) isSpread(argument ast.Expr) bool {
	_, isTuple := p.info.TypeOf(argument).(*types.Tuple)
	return isTuple
}

// bindReceiver declares the receiver of a go statement's generic method, and
// has the call use it. The method is no value until the call has instantiated it.
func (p *printer) bindReceiver(m *methodInstance) (declaration string) {
	if p.info.Types[m.selector.X].IsType() {
		return ""
	}
	name := p.temp("operand")
	p.capture(p.info.TypeOf(m.selector.X))
	declaration = "var " + name + " = " + p.receiver(m.selector) + ";"
	p.replaced[m.selector] = p.instead(m.selector, name+"."+p.ident(m.selector.Sel))
	return declaration
}

// parameterIndex numbers a method's type parameters after those of its receiver.
func (p *printer) parameterIndex(parameter *types.TypeParam) int {
	if i := slices.Index(p.typeParameters, parameter); i >= 0 {
		return i
	}
	return parameter.Index()
}
