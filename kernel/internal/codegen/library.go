package codegen

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// standIns replace the functions that assume a program of its own: they would
// print to whichever cell is running, or end the host, or not wake on an interrupt.
var standIns = map[string]string{
	"fmt.Print":   host + "Print",
	"fmt.Printf":  host + "Printf",
	"fmt.Println": host + "Println",
	"flag.Parse":  host + "ParseFlags",
	"os.Exit":     host + "Exit",
	"log.Fatal":   defaultFatals + "Fatal",
	"log.Fatalf":  defaultFatals + "Fatalf",
	"log.Fatalln": defaultFatals + "Fatalln",
	"time.Sleep":  cellrt + "Sleep[" + mark.Import("time", "time") + ".Duration]",

	"iter.Pull":                        standin + "Pull",
	"iter.Pull2":                       standin + "Pull2",
	"runtime.AddCleanup":               standin + "AddCleanup",
	"runtime.SetFinalizer":             standin + "SetFinalizer",
	"runtime/pprof.Do":                 standin + "Do",
	"runtime/pprof.SetGoroutineLabels": standin + "SetGoroutineLabels",
	"time.AfterFunc":                   standin + "AfterFunc",
}

var defaultFatals = host + "Fatals(" + mark.Import("log", "log") + ".Default())."

// guards wrap the last argument of functions that run it on a new goroutine,
// where a panic would end the host.
var guards = map[string]string{
	"(*sync.WaitGroup).Go":  host + "Guard",
	"testing/synctest.Test": celltest + "Guard",
	"context.AfterFunc":     host + "Guard",
	"(*testing.T).Run":      celltest + "Guard",
	"(*testing.B).Run":      celltest + "Guard",
	"testing.Benchmark":     celltest + "Guard",
}

// libraryName returns the full name of the function or method that expr
// names, if that is a package's, or else "".
func (p *printer) libraryName(expr ast.Expr) string {
	selector, ok := ast.Unparen(expr).(*ast.SelectorExpr)
	if !ok || p.isWitness || p.info.Types[selector.X].IsType() {
		return ""
	}
	if fn, ok := p.info.Uses[selector.Sel].(*types.Func); ok {
		return fn.FullName()
	}
	return ""
}

func (p *printer) selector(n *ast.SelectorExpr) string {
	if fn, ok := p.info.Uses[n.Sel].(*types.Func); ok && fn.Signature().Recv() != nil && !p.called[n] {
		p.capture(p.info.TypeOf(n.X)) // A method value is a closure.
	}
	name := p.libraryName(n)
	if standIn := standIns[name]; standIn != "" {
		return p.instead(n, standIn)
	}
	switch name {
	case "(*log.Logger).Fatal", "(*log.Logger).Fatalf", "(*log.Logger).Fatalln":
		if types.NewMethodSet(p.info.TypeOf(n.X)).Lookup(nil, "Output") != nil {
			p.wrap(n.X, host+"Fatals")
		}
	case "(*os.File).Write", "(*os.File).WriteString":
		if p.isStandardStream(n.X) {
			p.wrap(n.X, host+"Route")
		}
	case "(*testing.common).Cleanup", "(testing.TB).Cleanup":
		return p.instead(n, celltest+"Cleanup("+p.node(n.X)+")")
	}
	return p.children(n)
}

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path && named.Obj().Name() == name
}

func (p *printer) wrap(expr ast.Expr, function string) {
	p.replaced[expr] = function + "(" + p.node(expr) + ")"
}

func (p *printer) isStandardStream(expr ast.Expr) bool {
	selector, ok := ast.Unparen(expr).(*ast.SelectorExpr)
	if !ok {
		return false
	}
	v, ok := p.info.Uses[selector.Sel].(*types.Var)
	return ok && !v.IsField() && v.Pkg().Path() == "os" && (v.Name() == "Stdout" || v.Name() == "Stderr")
}

func (p *printer) call(n *ast.CallExpr) string {
	if p.callsCopies && p.calleeKey(n) != "" {
		return p.callOfCopy(n, p.calleeKey(n))
	}
	p.called[ast.Unparen(n.Fun)] = true
	p.noteType(p.info.TypeOf(n))
	p.noteHandovers(n)
	if builtin, ok := p.info.Uses[functionName(n.Fun)].(*types.Builtin); ok && (builtin.Name() == "delete" || builtin.Name() == "clear") {
		p.pollBeforeUse(n.Args[0])
	}
	if text, ok := p.linkedMethodCall(n); ok {
		return text
	}
	signature, isFunc := p.info.TypeOf(n.Fun).(*types.Signature)
	if name := p.libraryName(n.Fun); name != "" && isFunc {
		for i, argument := range n.Args[:min(len(n.Args), signature.Params().Len())] {
			if p.isStandardStream(argument) && isNamed(signature.Params().At(i).Type(), "io", "Writer") {
				p.wrap(argument, host+"Route")
			} else if strings.HasPrefix(name, "flag.") && name != "flag.Lookup" && name != "flag.Set" && name != "flag.NewFlagSet" && signature.Params().At(i).Name() == "name" {
				p.wrap(argument, host+"ForgetFlag")
			} else if guards[name] != "" && i == signature.Params().Len()-1 && !p.info.Types[argument].IsNil() {
				done := p.spawning()
				p.wrap(argument, guards[name])
				done()
			}
		}
	}
	return p.children(n)
}

// assignment gives a child process a file that leads to the cell that starts it.
func (p *printer) assignment(n *ast.AssignStmt) string {
	for _, target := range n.Lhs {
		p.pollBeforeWrite(target)
	}
	for i, value := range n.Rhs {
		if target, ok := n.Lhs[i].(*ast.SelectorExpr); ok && p.isStandardStream(value) && !p.isWitness {
			if field := p.info.Uses[target.Sel]; field.Pkg() != nil && field.Pkg().Path() == "os/exec" && target.Sel.Name != "Stdin" {
				p.wrap(value, host+"RouteChild")
			}
		}
	}
	return p.children(n)
}
