package export

import (
	"cmp"
	"go/types"
	"regexp"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// qualified matches the name of a type, with a mark for its package.
var qualified = regexp.MustCompile(mark.Open + `[\pL\pN_]+\.[\pL\pN_]+`)

// spell writes the type of a variable.
func (s *symbol) spell() (string, error) {
	if _, ok := notebook.Spell(s.typ); !ok {
		return "", s.step.refuse("the variable %s must be declared apart from its value, and its type, %s, has no name here. Give it a type, as in var %[1]s T = ...",
			s, mark.Clean(types.TypeString(s.typ, (*types.Package).Name)))
	}
	text := types.TypeString(s.typ, func(pkg *types.Package) string { return mark.Import(pkg.Path(), pkg.Name()) })
	return qualified.ReplaceAllStringFunc(text, func(match string) string {
		alias, name, _ := strings.Cut(match, ".")
		switch path, _ := mark.ImportPath(alias); {
		case path != "main":
			return cmp.Or(publicName(s.step.program.packages, path, name), match)
		case s.state.symbol(name) != nil:
			return s.state.symbol(name).mark()
		}
		return name
	}), nil
}

// publicName finds the alias that a package has for a type of its internal ones, as
// widgets has for events, or returns "". A program cannot import those, though a plugin can.
func publicName(packages types.Importer, path, name string) string {
	parent, _, isInternal := strings.Cut(path, "/internal/")
	if !isInternal {
		return ""
	}
	pkg, err := packages.Import(parent)
	if err != nil {
		return ""
	}
	for _, candidate := range pkg.Scope().Names() {
		alias, isType := pkg.Scope().Lookup(candidate).(*types.TypeName)
		if !isType || !alias.Exported() {
			continue
		}
		named, ok := types.Unalias(alias.Type()).(*types.Named)
		if ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path {
			return mark.Import(parent, pkg.Name()) + "." + candidate
		}
	}
	return ""
}

func (s *symbol) zero() (string, error) {
	switch t := s.typ.Underlying().(type) {
	case *types.Struct, *types.Array:
		text, err := s.spell()
		return text + "{}", err
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return "false", nil
		case t.Info()&types.IsString != 0:
			return `""`, nil
		case t.Info()&types.IsNumeric != 0:
			return "0", nil
		}
	}
	return "nil", nil
}
