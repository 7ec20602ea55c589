package notebook

import "go/ast"

// hasValueKeys reports whether the keys of the composite literal that ends path
// are values and not fields, as far as the text of the notebook tells.
func (r *resolver) hasValueKeys(path []ast.Node) bool {
	switch r.literalType(path).(type) {
	case *ast.MapType, *ast.ArrayType:
		return true
	}
	return false
}

func (r *resolver) literalType(path []ast.Node) ast.Expr {
	literal, ok := path[len(path)-1].(*ast.CompositeLit)
	if !ok {
		return nil
	} else if literal.Type != nil {
		return r.underlying(literal.Type)
	}
	path = path[:len(path)-1]
	pair, isPair := path[len(path)-1].(*ast.KeyValueExpr)
	if isPair {
		path = path[:len(path)-1]
	}
	switch outer := r.literalType(path).(type) {
	case *ast.ArrayType:
		return r.underlying(outer.Elt)
	case *ast.MapType:
		if isPair && pair.Key == literal {
			return r.underlying(outer.Key)
		}
		return r.underlying(outer.Value)
	}
	return nil
}

// underlying follows the names of the notebook's types, and pointers.
func (r *resolver) underlying(t ast.Expr) ast.Expr {
	for range 100 { // Bounded, since a cycle is not reported until later.
		switch named := ast.Unparen(t).(type) {
		case *ast.StarExpr:
			t = named.X
		case *ast.IndexExpr:
			t = named.X
		case *ast.IndexListExpr:
			t = named.X
		case *ast.Ident:
			t = r.definition(named)
		default:
			return named
		}
	}
	return nil
}

func (r *resolver) definition(name *ast.Ident) ast.Expr {
	if by := r.scope.declaredBy[name]; by != nil {
		if spec, ok := by.(*ast.TypeSpec); ok {
			return spec.Type
		}
	} else if r.earlier != nil {
		if d := r.earlier.decls.Get(internalName(name.Name)); d != nil && d.Kind == Type {
			return d.Node.(*ast.GenDecl).Specs[0].(*ast.TypeSpec).Type
		}
	}
	return nil
}
