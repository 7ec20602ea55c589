package codegen

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

// lower turns a declaration into a unit.
func (p *printer) lower(d *notebook.Decl) *unit {
	u := p.unit
	p.isLink = d.Link
	u.key, u.name, u.kind, u.receiver, u.lineage = d.Key(), d.Name, d.Kind, d.Receiver, d.Lineage
	switch obj := p.info.Defs[d.Ident].(type) {
	case *types.Const:
		u.head = p.lowerConst(d, obj)
	case *types.TypeName:
		p.lowerType(d, obj)
	case *types.Var:
		p.lowerVar(d, obj)
	case *types.Func:
		p.lowerFunc(d, obj)
	}
	return p.finish()
}

func (p *printer) finish() *unit {
	u := p.unit
	u.headRefs, u.bodyRefs = refsOf(u.head), refsOf(u.body)
	u.made, u.captured = unique(u.made), unique(u.captured)
	p.unlinked = append(p.unlinked, u)
	return u
}

func lastSpec(d *notebook.Decl) ast.Spec {
	specs := d.Node.(*ast.GenDecl).Specs
	return specs[len(specs)-1]
}

// lowerConst writes the value, which frees a constant from its group.
func (p *printer) lowerConst(d *notebook.Decl, obj *types.Const) string {
	start := generatedLines + "const " + ref(d.Key())
	value := gotext.Constant(obj.Val(), obj.Type())
	if isUntyped(obj.Type()) {
		return start + " = " + value
	}
	if spelled, ok := p.spell(obj.Type()); ok {
		return start + " " + spelled + " = " + value
	}
	// Its type has no name here, so only its own expression can give it.
	blanks := strings.Repeat("_ = 0;", len(d.Node.(*ast.GenDecl).Specs)-1)
	return generatedLines + "const (" + blanks + ref(d.Key()) + " = " + p.node(lastSpec(d).(*ast.ValueSpec).Values[0]) + ")"
}

func isUntyped(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Info()&types.IsUntyped != 0
}

func (p *printer) lowerType(d *notebook.Decl, obj *types.TypeName) {
	spec := lastSpec(d).(*ast.TypeSpec)
	p.unit.head = p.source.LineComment(spec.Pos()) + "type " + p.node(spec)
	p.unit.numbering = p.numbering(d.Name)
	p.unit.layout = p.layoutOf(obj.Type())
	p.unit.isAlias = obj.IsAlias() && !d.Link
	constraint, isInterface := obj.Type().Underlying().(*types.Interface)
	p.unit.registers = spec.TypeParams == nil && (!isInterface || constraint.IsMethodSet())
}

func (p *printer) lowerVar(d *notebook.Decl, obj *types.Var) {
	u := p.unit
	u.layout = p.layoutOf(obj.Type())
	u.shared = mark.Prefix("var"+mark.Hash(d.Lineage, u.layout), mark.Clean(d.Name))
	u.symbol = u.shared
	if spelled, ok := p.spell(obj.Type()); ok {
		u.head = generatedLines + "var " + u.symbol + " " + spelled
		return
	}
	p.replaced[d.Ident], p.isWitness = u.symbol, true
	u.head = generatedLines + "var " + p.node(lastSpec(d))
}

func (p *printer) lowerFunc(d *notebook.Decl, obj *types.Func) {
	u, fn, signature := p.unit, d.Node.(*ast.FuncDecl), obj.Signature()
	u.isGeneric = signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0
	p.bodyAt = fn.Body.Pos()
	// A constant inside a generic would give its callers' types new versions.
	p.isLive = !d.Link && (u.isGeneric || p.mayWait(fn.Body))
	start := p.source.LineComment(fn.Pos()) + "func "
	rest := func() string { return p.source.LineComment(fn.Body.Pos()) + p.functionBody(fn.Body) }

	if u.isGeneric {
		p.typeParameters = slices.AppendSeq(slices.Collect(signature.RecvTypeParams().TypeParams()), signature.TypeParams().TypeParams())
		name := ref(u.key)
		if fn.Recv != nil {
			name = p.node(fn.Recv) + " " + d.Name
			u.hasOwnParameters = fn.Type.TypeParams != nil
		}
		u.head = start + name + p.optional(fn.Type.TypeParams) + p.node(fn.Type.Params) + p.optional(fn.Type.Results) + rest()
		return
	}
	u.signature = mark.Clean(notebook.Identify(signature))
	title := d.Name
	if fn.Recv != nil {
		_, isPointer := types.Unalias(signature.Recv().Type()).(*types.Pointer)
		title = mark.Method(d.Receiver, isPointer, d.Name)
	}
	u.implementation = mark.Prefix(ownTag, title)
	header := p.parameters(fn.Recv, fn.Type.Params) + p.optional(fn.Type.Results)
	u.body = start + u.implementation + header + rest()
	if p.isBrief(fn.Body) {
		u.copy, u.copySymbol = new(p.brief(fn.Body)), mark.Prefix("copy"+mark.Hash(u.key), title)
		u.copy.text = start + ref(copyPrefix+u.key) + header + u.copy.text
	}
	p.stub(signature)
}

func (p *printer) optional(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	return " " + p.node(list) + " "
}

// parameters joins lists into one, in which each has a name.
func (p *printer) parameters(lists ...*ast.FieldList) string {
	var fields []string
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			if len(field.Names) == 0 {
				fields = append(fields, "_ "+p.node(field))
			} else {
				fields = append(fields, p.node(field))
			}
		}
	}
	return "(" + strings.Join(fields, ", ") + ")"
}

// stub writes the slot of a function or method, and the stub that calls through it.
func (p *printer) stub(signature *types.Signature) {
	u := p.unit
	variables := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		variables = slices.Insert(variables, 0, signature.Recv())
	}
	var parameters, arguments, results []string
	for i, v := range variables {
		t, dots := v.Type(), ""
		if signature.Variadic() && i == len(variables)-1 {
			t, dots = t.(*types.Slice).Elem(), "..."
		}
		spelled, _ := p.spell(t) // The user has written it.
		parameters, arguments = append(parameters, fmt.Sprint("p", i, " ", dots, spelled)), append(arguments, fmt.Sprint("p", i, dots))
	}
	for v := range signature.Results().Variables() {
		spelled, _ := p.spell(v.Type())
		results = append(results, spelled)
	}
	flat := types.NewSignatureType(nil, nil, nil, types.NewTuple(variables...), signature.Results(), signature.Variadic())
	u.layout = p.layoutOf(flat)
	tag := mark.Hash(u.key, u.layout)
	u.shared, u.symbol = mark.Prefix("slot"+tag, u.name), mark.Prefix(objfile.StubTag+tag, u.name)

	header := u.symbol + "(" + strings.Join(parameters, ", ") + ")"
	if signature.Recv() != nil {
		receiver := ref(u.receiver)
		u.stubMethod = "main." + receiver + "." + u.name
		if _, isPointer := types.Unalias(signature.Recv().Type()).(*types.Pointer); isPointer {
			receiver = "*" + receiver
			u.stubMethod = "main.(" + receiver + ")." + u.name
		}
		header = "(p0 " + receiver + ") " + u.name + "(" + strings.Join(parameters[1:], ", ") + ")"
	}
	call, resultList := u.shared+"("+strings.Join(arguments, ", ")+")", "("+strings.Join(results, ", ")+")"
	if len(results) > 0 {
		call = "return " + call
	}
	u.head = fmt.Sprintf("%svar %s func(%s) %s\nfunc %s %s { %s }",
		generatedLines, u.shared, strings.Join(parameters, ", "), resultList, header, resultList, call)
}

// numbering tells apart the versions of an enumeration whose constants have other values.
func (g *generation) numbering(typeName string) string {
	return strings.Repeat("#", g.notebook.Numbering(typeName))
}

// layoutOf describes the memory of t and of all that it points to. Methods are
// no part of it.
func (g *generation) layoutOf(t types.Type) string {
	var reached []*types.TypeName
	printer := gotext.TypePrinter{Canonical: true, Own: func(obj *types.TypeName) (string, bool) {
		if _, isNamed := obj.Type().(*types.Named); isNamed && !slices.Contains(reached, obj) {
			reached = append(reached, obj)
		}
		return obj.Name(), true
	}}
	layout, _ := printer.Print(t)
	for i := 0; i < len(reached); i++ {
		underlying, _ := printer.Print(reached[i].Type().Underlying())
		layout += "\n" + reached[i].Name()
		for parameter := range reached[i].Type().(*types.Named).TypeParams().TypeParams() {
			layout += " " + parameter.Obj().Name()
		}
		layout += " = " + underlying + g.numbering(reached[i].Name())
	}
	return layout
}
