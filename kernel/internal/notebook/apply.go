package notebook

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// Update is a cell that compiles.
type Update struct {
	// Next is the notebook with the cell in it.
	Next *Notebook
	// Checked has the cell's declarations, and the older ones that they affect.
	*Checked
	// Declared are the cell's own declarations, apart from variables.
	Declared []*Decl
	Entry    *Entry
	// Imports are the packages that the cell asks for, used or not.
	Imports []string
	Notices []string
	// IsProgram says that the cell is a whole program, which compiles alone.
	IsProgram bool
	// Gone are the keys that no longer have a declaration that compiles, and Retired the
	// lineages of variables that are no more. Both count from the last cell.
	Gone, Retired []string
}

// Apply checks a cell against the notebook. Its error is a cell.Errors.
func (n *Notebook) Apply(c *cell.Cell, cellID string, packages Packages) (*Update, error) {
	source, err := gotext.Parse(n.fset, c.Source)
	if err != nil {
		return nil, err
	}
	if err := refuseOutsideHelp(source); err != nil {
		return nil, err
	}
	a := application{before: n, source: source, cellID: cellID, packages: packages}
	if c.Package == "main" && slices.ContainsFunc(declsOf(source), func(d *Decl) bool { return d.Key() == "main" }) {
		trial := a
		trial.before, trial.alone = New(n.fset), true
		_, err := trial.run()
		a.alone = err == nil
	}
	update, err := a.run()
	if err == nil && c.Package != "" && c.Package != "main" {
		update.Notices = append(update.Notices, fmt.Sprintf("All cells are one package, so \"package %s\" is left out. Use this cell's names without \"%[1]s.\" in front.", c.Package))
	}
	return update, err
}

// refuseOutsideHelp names what needs more than the compiler, and a cell would otherwise lose silently.
func refuseOutsideHelp(source *gotext.Source) error {
	for _, group := range source.File.Comments {
		for _, comment := range group.List {
			switch directive, _, _ := strings.Cut(comment.Text, " "); directive {
			case "//go:embed":
				return cell.Errorf(source.Position(comment.Pos()), "a cell cannot use go:embed: read the file with os.ReadFile")
			case "//go:linkname":
				return cell.Errorf(source.Position(comment.Pos()), "a cell cannot use go:linkname: put that code in a package")
			}
		}
	}
	for _, decl := range source.File.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body == nil {
			return cell.Errorf(source.Position(fn.Name.Pos()), "missing function body: a cell cannot use assembly")
		}
	}
	return nil
}

// An application is one cell on its way into a notebook.
type application struct {
	before     *Notebook
	source     *gotext.Source
	cellID     string
	packages   Packages
	early      []*Decl  // variables of the cell that its constants and types use
	renumbered []string // enumerations whose constants it gives other values
	alone      bool     // it is a whole program, which sees no earlier name
}

// run checks the cell in two steps. The statements come first, because they
// give the variables their types; then the functions, which may use those
// variables. Either step can show that the first must be done again.
func (a application) run() (*Update, error) {
	earlier := a.before
	if a.alone {
		earlier = nil
	}
	names, err := newResolver(a.source, a.packages, earlier)
	if err != nil {
		return nil, err
	}
	knownAside := map[string]*Decl{}
	for {
		resolved, err := names.resolve(a.before.fset)
		if err != nil {
			return nil, err
		}
		d, err := a.draft(resolved, knownAside)
		if err != nil {
			return nil, err
		}
		entry, errs := d.checkEntry()
		if names.settle(resolved, entry.lookup) {
			continue
		}
		if len(errs) > 0 {
			if early := d.earlyVariables(entry); len(early) > len(a.early) {
				a.early = early
				continue
			}
			return nil, errs
		}
		checked, err := d.checkDeclarations(entry)
		if err != nil {
			return nil, err
		}
		if d.setAsideUnder(entry, knownAside) {
			continue
		}
		if err := d.refuseMissing(entry); err != nil {
			return nil, err
		}
		known := len(a.renumbered)
		for _, name := range d.next.renumber(checked) {
			if !slices.Contains(a.renumbered, name) {
				a.renumbered = append(a.renumbered, name)
			}
		}
		if len(a.renumbered) > known {
			continue
		}
		d.next.imports = a.before.imports.plus(names.own)
		notices := slices.Concat(describeChanges(a.before, d.next, d.affected), lostChanges(d.declared, checked.Info))
		update := &Update{Next: d.next, Checked: checked, Declared: d.declared, Entry: entry, Imports: names.paths, Notices: notices, IsProgram: a.alone}
		update.noteDisplaced()
		return update, nil
	}
}

func (u *Update) noteDisplaced() {
	displaced, mayReturn := u.Next.displaced, map[string]bool{}
	u.Next.displaced = nil
	for _, v := range u.Entry.Declared {
		if v.Before != nil { // It comes back if the cell stops before its successor.
			mayReturn[v.Before.Lineage] = true
		}
	}
	for _, old := range displaced {
		if u.Next.Lookup(old.Key()) == nil {
			u.Gone = append(u.Gone, old.Key())
		}
		switch now := u.Next.decls.Get(old.Key()); {
		case old.Lineage == "" || now != nil && now.Lineage == old.Lineage:
		case mayReturn[old.Lineage]:
			u.Next.displaced = append(u.Next.displaced, old)
		default:
			u.Retired = append(u.Retired, old.Lineage)
		}
	}
}

// A draft is the notebook with a cell's declarations in it, not yet checked.
type draft struct {
	application
	resolved *gotext.Source
	next     *Notebook
	declared []*Decl
	affected []*Decl // older declarations to check again
}

func (a application) draft(resolved *gotext.Source, knownAside map[string]*Decl) (*draft, error) {
	d := &draft{application: a, resolved: resolved, next: a.before.clone()}
	d.declared = slices.DeleteFunc(declsOf(resolved), func(d *Decl) bool { return d.Name == cell.Entry })
	d.next.number(d.declared, a.cellID)
	d.placeMain()
	changed, err := d.declare()
	if err != nil {
		return nil, err
	}
	for _, older := range d.next.affectedBy(slices.Concat(changed, d.next.stale, a.renumbered)) {
		if !d.isNew(older) {
			d.next.put(older.with(func(d *Decl) { d.setAside = "" }))
			if known := knownAside[older.Key()]; known != nil {
				d.next.put(known)
			}
			d.affected = append(d.affected, d.next.decls.Get(older.Key()))
		}
	}
	for _, variable := range a.early {
		d.next.put(variable)
	}
	d.next.stale = nil
	return d, nil
}

// earlyVariables finds the new variables that the cell's other declarations need
// for their own types, as in const n = len(table). It spoils the draft.
func (d *draft) earlyVariables(entry *Entry) (early []*Decl) {
	d.declareValid(entry)
	for _, v := range entry.Declared {
		if v.Before == nil && slices.ContainsFunc(d.declared, func(other *Decl) bool { return slices.Contains(other.header, v.Name) }) {
			early = append(early, v.Decl)
		}
	}
	return early
}

func (d *draft) isNew(decl *Decl) bool { return decl.order > d.before.count }

// declare puts the cell's declarations in, and returns the names that change.
func (d *draft) declare() (changed []string, err error) {
	firstAt := map[string]*ast.Ident{}
	claim := func(key string, id *ast.Ident) {
		if first := firstAt[key]; first != nil && err == nil {
			err = redeclared(d.resolved, id, first)
		}
		changed = append(changed, key)
	}
	for _, decl := range d.declared {
		if decl.Kind == Type {
			d.next.put(decl)
		}
	}
	touched, redefined := map[string]bool{}, map[string]bool{}
	for _, decl := range d.declared {
		if decl.Kind == Method {
			decl.Receiver = d.next.unalias(decl.Receiver)
			touched[decl.Receiver] = true
		} else if decl.Kind == Type {
			touched[decl.Name], redefined[decl.Name] = true, true
		}
		claim(decl.Key(), decl.Ident)
		firstAt[decl.Key()] = decl.Ident
	}
	for _, stmt := range entryOf(d.resolved.File).Body.List {
		for _, id := range DeclaredBy(stmt) {
			claim(id.Name, id)
		}
	}
	for receiver := range touched {
		for _, older := range d.before.methodsOf(receiver) {
			if older.CellID == d.cellID || d.alone && redefined[receiver] {
				d.next.remove(older.Key())
				changed = append(changed, receiver)
			}
		}
	}
	for _, decl := range d.declared {
		d.next.remove(decl.Key())
		if !decl.Once {
			d.next.put(decl)
		}
	}
	return changed, err
}

func redeclared(source *gotext.Source, id, first *ast.Ident) error {
	return cell.Errorf(source.Position(id.Pos()), "%s is declared twice in this cell, also on line %d",
		(&Decl{Name: id.Name}).Title(), source.Position(first.Pos()).Line)
}

// unalias follows aliases from one notebook type to another.
func (n *Notebook) unalias(name string) string {
	for range n.count { // Bounded, since a cycle is not reported until later.
		d := n.decls.Get(name)
		if d == nil || d.Kind != Type {
			break
		}
		spec := d.Node.(*ast.GenDecl).Specs[0].(*ast.TypeSpec)
		if !spec.Assign.IsValid() || n.decls.Get(baseName(spec.Type)) == nil {
			break
		}
		name = baseName(spec.Type)
	}
	return name
}

// checkDeclarations adds the cell's variables, and checks all but its statements.
func (d *draft) checkDeclarations(entry *Entry) (*Checked, error) {
	variables, err := d.declareVariables(entry)
	if err != nil {
		return nil, err
	}
	d.affected = slices.DeleteFunc(d.affected, func(older *Decl) bool {
		now := d.next.decls.Get(older.Key())
		return now == nil || d.isNew(now)
	})
	checked, errs := d.next.check(checkRequest{full: slices.Concat(d.affected, d.declared, variables), isNew: d.isNew, packages: d.packages})
	if len(errs) > 0 {
		return nil, errs
	}
	return checked, nil
}

// setAsideUnder reports whether entry was checked against a declaration that
// has been set aside since, and notes those.
func (d *draft) setAsideUnder(entry *Entry, known map[string]*Decl) (found bool) {
	for _, older := range d.affected {
		key := older.Key()
		if now := d.next.decls.Get(key); now.setAside != "" && !now.Link && known[key] == nil && entry.relies(older) {
			known[key], found = now, true
		}
	}
	return found
}
