package engine

import (
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// standardImporter asks the go command, as a test built with -trimpath does not know GOROOT.
var standardImporter = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
	export, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(export)))
})

// dependencies lists, for each declaration, those that must come no later. To
// use a type is to need its methods, which an interface may ask for.
func dependencies(t *testing.T, fset *token.FileSet, file *ast.File) [][]int {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	if _, err := (&types.Config{Importer: standardImporter}).Check("main", fset, []*ast.File{file}, info); err != nil {
		t.Fatal(err)
	}
	declaring := func(obj types.Object) int {
		return slices.IndexFunc(file.Decls, func(d ast.Decl) bool {
			return obj.Pkg() != nil && obj.Pkg().Path() == "main" && d.Pos() <= obj.Pos() && obj.Pos() < d.End()
		})
	}
	needs := make([][]int, len(file.Decls))
	for i, decl := range file.Decls {
		var receiver ast.Node
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
			receiver = fn.Recv
		} else if ok && fn.Name.Name == "init" {
			for j, other := range file.Decls {
				if _, isGroup := other.(*ast.GenDecl); isGroup {
					needs[i] = append(needs[i], j)
				}
			}
		}
		for n := range ast.Preorder(decl) {
			id, _ := n.(*ast.Ident)
			obj := info.Uses[id]
			if obj == nil || declaring(obj) < 0 {
				continue
			}
			needs[i] = append(needs[i], declaring(obj))
			named, isNamed := types.Unalias(obj.Type()).(*types.Named)
			_, isType := obj.(*types.TypeName)
			if isNamed && isType && (receiver == nil || id.Pos() > receiver.End()) {
				for method := range named.Methods() {
					needs[i] = append(needs[i], declaring(method))
				}
			}
		}
		needs[i] = slices.DeleteFunc(needs[i], func(j int) bool { return j < 0 })
	}
	return needs
}

// components groups the nodes that reach each other, each group after those that it needs.
func components(needs [][]int) (groups [][]int) {
	order, low, stack, count := make([]int, len(needs)), make([]int, len(needs)), []int{}, 0
	var visit func(int)
	visit = func(n int) {
		count++
		order[n], low[n], stack = count, count, append(stack, n)
		for _, next := range needs[n] {
			if order[next] == 0 {
				visit(next)
			}
			if slices.Contains(stack, next) {
				low[n] = min(low[n], low[next])
			}
		}
		if low[n] == order[n] {
			at := slices.Index(stack, n)
			groups, stack = append(groups, slices.Sorted(slices.Values(stack[at:]))), stack[:at]
		}
	}
	for n := range needs {
		if order[n] == 0 {
			visit(n)
		}
	}
	return groups
}
