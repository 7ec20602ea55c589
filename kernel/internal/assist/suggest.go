package assist

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"
)

// Suggest advises on the unknown name at an offset, or returns "".
func (a *Assistant) Suggest(code string, offset int) string {
	start, end := nameAround(code, offset)
	name := code[start:end]
	p := a.explore(code, start, end, placeholder)
	if name == "" || p == nil {
		return ""
	}
	selector, _ := p.parent(1).(*ast.SelectorExpr)
	mayBePackage := selector != nil && selector.X == p.ident
	if mayBePackage {
		if found := a.packageWith(name, selector.Sel.Name); found != "" {
			return fmt.Sprintf("Add import %q", found)
		}
	} else if selector != nil {
		operand, _ := nameAround(code, max(start-1, 0))
		if found := a.packageWith(code[operand:max(start-1, operand)], name); found != "" {
			return fmt.Sprintf("It is in another package of that name: add import %q", found)
		}
	}
	switch near := nearest(name, a.candidates(p)); {
	case near != "":
		return "Did you mean " + near + "?"
	case mayBePackage && ast.IsExported(selector.Sel.Name):
		return "If it is a package, import it by its full path"
	}
	return ""
}

// packageWith returns the path of a package at hand that has this name and member.
func (a *Assistant) packageWith(name, member string) string {
	for _, candidate := range a.Packages.Paths() {
		if path.Base(candidate) == name && slices.ContainsFunc(a.packageMatches(candidate), func(m Match) bool { return m.Text == member }) {
			return candidate
		}
	}
	return ""
}

// nearest returns the first candidate that is a slip of the hand away from name.
func nearest(name string, candidates []Match) (best string) {
	least := len(name)/4 + 1
	if len(name) == 3 {
		least = 2
	}
	for _, m := range candidates {
		if d := distance(strings.ToLower(name), strings.ToLower(m.Text)); d < least && m.Text != name {
			best, least = m.Text, d
		}
	}
	return best
}

// distance counts the letters to add, drop, change or swap to turn a into b.
func distance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			rows[i][j] = i + j
			if i == 0 || j == 0 {
				continue
			}
			rows[i][j] = 1 + min(rows[i-1][j], rows[i][j-1], rows[i-1][j-1])
			if a[i-1] == b[j-1] {
				rows[i][j] = rows[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], 1+rows[i-2][j-2])
			}
		}
	}
	return rows[len(a)][len(b)]
}
