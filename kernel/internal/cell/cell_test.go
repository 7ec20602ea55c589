package cell

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

var samples = []string{
	"x := 1", "import \"fmt\"\nfunc f() {}\nf();", "%%\nfor i := 0; i < 1; i++ {}", "package main\nfunc main() {}",
	"func() {}()", "func (b *B) M() {} // c", "type T[P any] struct{}\nvar (a = 1; b int)", "%test -run X\ns := `a\n%b`",
	"if x := 1; x > 0 {\n} else {\n}", "L:\ngoto L", "x := 5\n% 2", "/* open", "\uFEFFx := 1\r\n", ";", "x /*\n*/ y", "func (", "!ls \\\n -l", "%%writefile a\nb",
}

// FuzzParse checks that any text gives an error inside the cell, or source in
// which each name is where the user wrote it.
func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		status, _ := IsComplete(text)
		c, err := Parse("cell[1]", text)
		if status == Complete && err != nil {
			t.Errorf("complete, but %v", err)
		}
		lines := strings.Split(Normalize(text), "\n")
		if strings.Contains(text, "line ") || strings.Contains(text, "%exec") {
			return // It may move positions itself.
		}
		if err != nil {
			list, ok := errors.AsType[Errors](err)
			if !ok || len(list) == 0 || list[0].Pos.Filename != "cell[1]" || list[0].Pos.Line > len(lines) {
				t.Fatalf("the error is not in the cell: %v", err)
			}
			return
		}
		if _, isWhole := wholeCellMagic(Normalize(text)); !isWhole {
			_, _ = Format(text, "%fmt") // It may refuse, but not panic.
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", c.Source, 0)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && id.Name != Entry && id.Name != "main" {
				at := fset.Position(id.Pos())
				if at.Line > len(lines) || at.Column > len(lines[at.Line-1]) || !strings.HasPrefix(lines[at.Line-1][at.Column-1:], id.Name) {
					t.Fatalf("%s is not at %v", id.Name, at)
				}
			}
		}
	})
}

func TestIsComplete(t *testing.T) {
	for text, want := range map[string]Completeness{
		"": Complete, "x := 1": Complete, "%test": Complete, "func f() {\n}": Complete,
		"func f() {": Incomplete, "x := 1 +": Incomplete, "s := `a": Incomplete, "/* a": Incomplete,
		"x := )": Invalid, "x := := 1": Invalid, `s := "a`: Invalid,
	} {
		if got, _ := IsComplete(text); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestPastedText(t *testing.T) {
	clean, err := Parse("c", "x := 1\n%test\nx")
	if err != nil {
		t.Fatal(err)
	}
	if pasted, err := Parse("c", "\uFEFFx := 1\r\n%test\r\nx"); err != nil || pasted.Source != clean.Source || pasted.Magics[0] != clean.Magics[0] {
		t.Errorf("with a BOM and CRLF: %+v, %v", pasted, err)
	}
	for text, want := range map[string]string{
		"x := ‘a’": "c:1:6: curly quote ‘", "x\u00A0:= 1": "c:1:2: non-breaking space", "x := \u200B1": "c:1:6: invisible character (U+200B)",
	} {
		if _, err := Parse("c", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestMagics(t *testing.T) {
	for text, want := range map[string][]Magic{
		"x := 1\n  !ls -l 'it\\\ns'\nx":         {{Name: "!", Args: "ls -l 'it\\\ns'", Line: 2}},
		"!*pwd\n//gonb:%% -a \\\n-b\n":          {{Name: "!*", Args: "pwd", Line: 1}, {Name: "%%", Args: "-a  -b", Line: 2}},
		"\n%%writefile a\n{ not Go\n%test":      {{Name: "%%writefile", Args: "a", Line: 2, Body: "{ not Go\n%test"}},
		"ok := true &&\n!false\ns := `\n%test`": nil,
	} {
		if c, err := Parse("c", text); err != nil || !slices.Equal(c.Magics, want) {
			t.Errorf("%q: got %+v, %v", text, c, err)
		}
	}
	words, err := Magic{Args: `a "b \"c\"" '' -run='x\d y' "\d"`}.Words()
	if want := []string{"a", `b "c"`, "", `-run=x\d y`, `\d`}; err != nil || !slices.Equal(words, want) {
		t.Errorf("got %q, %v", words, err)
	}
}

func TestFormat(t *testing.T) {
	for text, want := range map[string]string{
		"%fmt\nx:=1 // one\n\n\n// F is.\nfunc F( ){\nreturn}\n!ls  -l\nx+1; // quiet\n": "x := 1 // one\n\n// F is.\nfunc F() {\n\treturn\n}\n!ls  -l\nx + 1; // quiet",
		"import \"fmt\"\n%%\n  if true{fmt.Println( )}\n%fmt":                            "import \"fmt\"\n%%\nif true {\n\tfmt.Println()\n}",
		"package main\nvar  a=1\nfunc main(){}":                                          "package main\nvar a = 1\nfunc main() {}",
		"%fmt\n// alone":                                                                 "// alone",
	} {
		if got, err := Format(text, "%fmt"); err != nil || got != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}
