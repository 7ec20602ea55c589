package assist

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// Completions are the texts that can replace the code from Start to End.
type Completions struct {
	Start, End int
	Matches    []Match
}

// Match is one completion. Kind is in the words that JupyterLab has colours for.
type Match struct{ Text, Kind, Signature string }

// placeholder stands for the name that is being typed.
const placeholder = "gamebookCursor"

var (
	magicStart = regexp.MustCompile(`(?:^|\n)[ \t]*(%+\w*)$`)
	importPath = regexp.MustCompile(`(?:^|\n)[ \t]*import(?:\s*\([^)]*?(?:\n[ \t]*)?|[ \t]+)(?:[\w.]+[ \t]+)?"([^"\s()]*)$`)
)

// Complete lists what can stand at cursor, nearest scope first.
func (a *Assistant) Complete(code string, cursor int) Completions {
	start, end := nameAround(code, cursor)
	var all []Match
	if match := magicStart.FindStringSubmatch(code[:cursor]); match != nil {
		start = cursor - len(match[1])
		for _, m := range a.Magics {
			if m.IsSupported {
				all = append(all, Match{m.Name, "magic", m.Usage})
			}
		}
	} else if match := importPath.FindStringSubmatch(code[:cursor]); match != nil && strings.Count(match[0], `"`)%2 == 1 {
		start = cursor - len(match[1])
		for _, path := range a.Packages.Paths() {
			all = append(all, Match{path, "path", ""})
		}
	} else if p := a.explore(code, start, end, placeholder); p != nil {
		all = a.candidates(p)
	}

	typed, seen := code[start:cursor], map[string]bool{}
	matches := slices.DeleteFunc(all, func(m Match) bool {
		repeated := seen[m.Text]
		seen[m.Text] = true
		return repeated || !strings.HasPrefix(strings.ToLower(m.Text), strings.ToLower(typed))
	})
	// Another case is only offered where the one typed gives nothing.
	if exact := slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return !strings.HasPrefix(m.Text, typed) }); len(exact) > 0 {
		matches = exact
	}
	return Completions{start, cursor, matches}
}

func (a *Assistant) candidates(p *place) []Match {
	if selector, ok := p.parent(1).(*ast.SelectorExpr); ok && selector.Sel == p.ident {
		return a.selectable(p, selector.X)
	}
	keys, onlyKeys := p.literalKeys()
	if onlyKeys {
		return keys
	}
	return append(keys, a.inScope(p)...)
}

func (a *Assistant) selectable(p *place, operand ast.Expr) (matches []Match) {
	id, _ := operand.(*ast.Ident)
	if name, ok := p.Info.Uses[id].(*types.PkgName); ok {
		return scopeMatches(name.Imported().Scope())
	}
	if recorded := p.Info.Types[operand]; recorded.Type != nil {
		matches = members(recorded.Type, p.Package, !recorded.IsType())
	}
	// A notebook name may be a package's too.
	if obj := p.Info.Uses[id]; id != nil && (obj == nil || obj.Parent() == p.Package.Scope() || obj.Parent() == p.Info.Scopes[p.Roots[0].(*ast.FuncDecl).Type]) {
		if path := cmp.Or(p.Imports[id.Name], a.Packages.Known(id.Name)); path != "" {
			matches = append(matches, a.packageMatches(path)...)
		}
	}
	return matches
}

func (a *Assistant) packageMatches(path string) []Match {
	pkg, err := a.Packages.Import(path)
	if err != nil {
		return nil
	}
	return scopeMatches(pkg.Scope())
}

func members(t types.Type, from *types.Package, withFields bool) []Match {
	var found []types.Object
	for _, method := range typeutil.IntuitiveMethodSet(t, nil) {
		found = append(found, method.Obj())
	}
	seen := map[*types.Struct]bool{}
	for queue := []types.Type{t}; len(queue) > 0 && withFields; queue = queue[1:] {
		if fields := structOf(queue[0]); fields != nil && !seen[fields] && len(seen) < 100 {
			seen[fields] = true
			for field := range fields.Fields() {
				// Another of the same name may hide it.
				if obj, _, _ := types.LookupFieldOrMethod(t, true, from, field.Name()); obj != nil {
					found = append(found, obj)
				}
				if field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b types.Object) int { return cmp.Compare(a.Name(), b.Name()) })
	return describeAll(found)
}

func structOf(t types.Type) *types.Struct {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}

// literalKeys lists the fields that a struct literal has yet to set, if the
// name could be a key. only says that it can be nothing else.
func (p *place) literalKeys() (keys []Match, only bool) {
	literal, ok := p.parent(1).(*ast.CompositeLit)
	if pair, isPair := p.parent(1).(*ast.KeyValueExpr); isPair && pair.Key == p.ident {
		literal, ok = p.parent(2).(*ast.CompositeLit)
	}
	if !ok || literal.Type == p.ident || p.Info.TypeOf(literal) == nil || structOf(p.Info.TypeOf(literal)) == nil {
		return nil, false
	}
	set := map[string]bool{}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			set[types.ExprString(pair.Key)] = true
		}
	}
	fields, _ := p.unsetFields(p.Info.TypeOf(literal), structOf(p.Info.TypeOf(literal)), set)
	return describeAll(fields), len(set) > 0
}

// promotesKeys says that a struct literal can set the fields of an embedded struct.
var promotesKeys = version.Compare(toolchain.Running(), "go1.27") >= 0

// unsetFields lists the keys that part, which is a literal's struct or one
// embedded in it, still offers. A struct is set whole or by its fields, not both.
func (p *place) unsetFields(literal types.Type, part *types.Struct, set map[string]bool) (fields []types.Object, isAnySet bool) {
	var promoted []types.Object
	for field := range part.Fields() {
		selected, _, _ := types.LookupFieldOrMethod(literal, true, p.Package, field.Name())
		isKey := selected == field // Another of the same name may hide it.
		isSet := isKey && set[field.Name()]
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() && promotesKeys && !isSet {
			var more []types.Object
			more, isSet = p.unsetFields(literal, inner, set)
			promoted = append(promoted, more...)
		}
		if isKey && !isSet {
			fields = append(fields, field)
		}
		isAnySet = isAnySet || isSet
	}
	return append(fields, promoted...), isAnySet
}

func (a *Assistant) inScope(p *place) (matches []Match) {
	for _, n := range slices.Backward(p.path) {
		if fn, ok := n.(*ast.FuncDecl); ok {
			n = fn.Type
		} else if fn, ok := n.(*ast.FuncLit); ok {
			n = fn.Type
		}
		if scope := p.Info.Scopes[n]; scope != nil {
			for _, name := range scope.Names() {
				if _, obj := scope.LookupParent(name, p.ident.Pos()); obj == scope.Lookup(name) {
					matches = append(matches, describeAll([]types.Object{obj})...)
				}
			}
		}
	}
	matches = append(matches, scopeMatches(p.Package.Scope())...)
	for _, path := range p.Dots {
		matches = append(matches, a.packageMatches(path)...)
	}
	for _, names := range []map[string]string{p.Imports, a.Packages.Names()} {
		for _, name := range slices.Sorted(maps.Keys(names)) {
			matches = append(matches, Match{name, "module", names[name]})
		}
	}
	matches = append(matches, scopeMatches(types.Universe)...)
	for keyword := token.BREAK; keyword.IsKeyword(); keyword++ {
		matches = append(matches, Match{keyword.String(), "keyword", ""})
	}
	return matches
}

func scopeMatches(scope *types.Scope) []Match {
	var objects []types.Object
	for _, name := range scope.Names() {
		objects = append(objects, scope.Lookup(name))
	}
	return describeAll(objects)
}

func describeAll(objects []types.Object) (matches []Match) {
	for _, obj := range objects {
		if !isVisible(obj) || obj.Name() == placeholder {
			continue
		}
		m := Match{mark.Clean(obj.Name()), "variable", typeString(obj.Type())}
		switch obj := obj.(type) {
		case *types.Const:
			m.Kind, m.Signature = "constant", m.Signature+" = "+obj.Val().String()
		case *types.TypeName:
			m.Kind, m.Signature = "type", typeString(obj.Type().Underlying())
			if strings.Contains(m.Signature, "{") {
				m.Signature, _, _ = strings.Cut(m.Signature, "{")
			}
		case *types.Func:
			m.Kind = "function"
			if obj.Signature().Recv() != nil {
				m.Kind = "method"
			}
		case *types.Builtin:
			m.Kind, m.Signature = "function", "built in"
		case *types.Var:
			if obj.IsField() {
				m.Kind = "field"
			}
		}
		matches = append(matches, m)
	}
	return matches
}
