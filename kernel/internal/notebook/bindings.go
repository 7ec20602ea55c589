package notebook

import (
	"go/ast"
	"go/token"
)

// bindings tell, from the text alone, what each name under some node refers to. The type
// checker knows better, but cannot run until it is known which names are packages.
type bindings struct {
	// declaredBy has each name that declares or refers to something, with the node that declares
	// it, or nil if none in the text does. Fields, methods and labels are left out.
	declaredBy map[*ast.Ident]ast.Node
	// keys are those of composite literals, which may be fields.
	keys   map[*ast.Ident]bool
	blocks []map[string]ast.Node
}

func bind(root ast.Node) *bindings {
	b := &bindings{declaredBy: map[*ast.Ident]ast.Node{}, keys: map[*ast.Ident]bool{}, blocks: []map[string]ast.Node{{}}}
	if file, ok := root.(*ast.File); ok {
		b.declareTopLevel(file)
	}
	b.walk(root)
	return b
}

func (b *bindings) declareTopLevel(file *ast.File) {
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name != "init" {
			b.declare(fn, fn.Name)
		} else if group, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					b.declare(spec, spec.Name)
				case *ast.ValueSpec:
					b.declare(spec, spec.Names...)
				}
			}
		}
	}
}

func (b *bindings) isTopLevel(id *ast.Ident) bool {
	return b.declaredBy[id] != nil && b.blocks[0][id.Name] == b.declaredBy[id]
}

func (b *bindings) declare(by ast.Node, names ...*ast.Ident) {
	for _, id := range names {
		if id.Name != "_" {
			b.blocks[len(b.blocks)-1][id.Name], b.declaredBy[id] = by, by
		}
	}
}

func (b *bindings) use(id *ast.Ident) {
	if id.Name == "_" {
		return
	}
	b.declaredBy[id] = nil
	for i := len(b.blocks) - 1; i >= 0 && b.declaredBy[id] == nil; i-- {
		b.declaredBy[id] = b.blocks[i][id.Name]
	}
}

func (b *bindings) inBlock(walk func()) {
	b.blocks = append(b.blocks, map[string]ast.Node{})
	walk()
	b.blocks = b.blocks[:len(b.blocks)-1]
}

func (b *bindings) children(n ast.Node) {
	ast.Inspect(n, func(child ast.Node) bool {
		if child != n && child != nil {
			b.walk(child)
		}
		return child == n
	})
}

func walkAll[Node ast.Node](b *bindings, nodes ...Node) {
	for _, n := range nodes {
		b.walk(n)
	}
}

func (b *bindings) walk(n ast.Node) {
	switch n := n.(type) {
	case nil, *ast.ImportSpec, *ast.BranchStmt:
	case *ast.File:
		walkAll(b, n.Decls...)
	case *ast.Ident:
		b.use(n)
	case *ast.SelectorExpr:
		b.walk(n.X)
	case *ast.LabeledStmt:
		b.walk(n.Stmt)
	case *ast.Field:
		b.walk(n.Type)
	case *ast.KeyValueExpr:
		if key, ok := n.Key.(*ast.Ident); ok {
			b.keys[key] = true
		}
		b.children(n)
	case *ast.FuncDecl:
		b.function(n.Recv, n.Type, n.Body)
	case *ast.FuncLit:
		b.function(nil, n.Type, n.Body)
	case *ast.TypeSpec:
		b.declare(n, n.Name)
		b.inBlock(func() {
			b.declareFields(n.TypeParams)
			b.children(n)
		})
	case *ast.ValueSpec:
		b.walk(n.Type)
		walkAll(b, n.Values...)
		b.declare(n, n.Names...)
	case *ast.AssignStmt:
		walkAll(b, n.Rhs...)
		b.assign(n, n.Tok, n.Lhs...)
	case *ast.RangeStmt:
		b.walk(n.X)
		b.inBlock(func() {
			b.assign(n, n.Tok, n.Key, n.Value)
			b.walk(n.Body)
		})
	case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.CaseClause, *ast.CommClause:
		b.inBlock(func() { b.children(n) })
	default:
		b.children(n)
	}
}

func (b *bindings) assign(by ast.Node, operator token.Token, targets ...ast.Expr) {
	for _, target := range targets {
		if id, ok := target.(*ast.Ident); ok && operator == token.DEFINE && b.blocks[len(b.blocks)-1][id.Name] == nil {
			b.declare(by, id)
		} else {
			b.walk(target)
		}
	}
}

func (b *bindings) declareFields(lists ...*ast.FieldList) {
	for _, list := range lists {
		for i := 0; list != nil && i < len(list.List); i++ {
			b.declare(list.List[i], list.List[i].Names...)
		}
	}
}

func (b *bindings) function(receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	b.inBlock(func() {
		b.declareFields(signature.TypeParams)
		if receiver != nil && len(receiver.List) > 0 {
			for n := range ast.Preorder(receiver.List[0].Type) {
				switch generic := n.(type) {
				case *ast.IndexExpr:
					b.assign(n, token.DEFINE, generic.Index)
				case *ast.IndexListExpr:
					b.assign(n, token.DEFINE, generic.Indices...)
				}
			}
			b.walk(receiver)
		}
		b.walk(signature)
		b.declareFields(receiver, signature.Params, signature.Results)
		if body != nil {
			walkAll(b, body.List...)
		}
	})
}
