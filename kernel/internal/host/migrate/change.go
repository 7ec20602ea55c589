package migrate

import (
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// A Holder is something other than a variable that holds the user's values, such as an actor.
type Holder struct {
	// Name is how the user knows it.
	Name string
	// Roots passes move a pointer to each of its variables that may hold such values.
	Roots func(move func(pointer any))
	// IsBusy says that old code is at work on them, so that they must stay for now.
	IsBusy bool
	// IsLibrary says that it is a variable of a package.
	IsLibrary bool
}

// A Change gives types and variables new versions, once its Move has succeeded.
type Change struct {
	values  *Values
	types   *versions
	moves   map[string]reflect.Value // by lineage: pointers to the variables' new places
	remarks []string
}

// Circumstances are what a Move has to know of the process.
type Circumstances struct {
	Holders []Holder
	// SetAside are the methods, as "Type.Method", that do not compile just now. A value in an
	// interface is held back while its type lacks an exported one, and so is all of a holder
	// with such a value: running code keeps its last good version.
	SetAside []string
	// Affected has the types, functions and cells whose code uses what changes. It is true for
	// those that use a variable which gets a new place.
	Affected map[string]bool
	// OldCodeRuns says that a goroutine may go on with old values.
	OldCodeRuns bool
	// Aside, unless it is nil, is called now and then, with work that touches no value of the user's.
	Aside func(work func())
}

// Report is what a Move has to tell.
type Report struct {
	Notices []string
	// ClosureFiles are the cells whose closures were met, and LibraryClosures the functions
	// of packages that made others. Neither can move.
	ClosureFiles, LibraryClosures []string
}

// An Obstacle is why nothing has moved. It may pass.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

// Move moves all that the variables and holders reach, or else changes nothing.
// No other goroutine may use those values meanwhile.
func (c *Change) Move(now Circumstances) (Report, error) {
	v := c.values
	v.moving.Lock()
	defer v.moving.Unlock()
	holders := slices.DeleteFunc(slices.Clone(now.Holders), func(h Holder) bool { return h.IsBusy })
	for _, p := range v.parked {
		holders = append(holders, Holder{Roots: func(move func(any)) { move(&p.value); move(&p.at) }})
	}

	// The first pass finds what has to be copied, so that the second knows
	// where a pointer into the middle of it must lead.
	survey := c.survey(now, holders, now.OldCodeRuns)
	if !now.OldCodeRuns && survey.metLock && survey.reaches(now.Affected, isClosureFile) {
		survey = c.survey(now, holders, true)
	}
	if err := c.checkBusy(now, survey); err != nil {
		return Report{}, err
	}
	release, held := takeAll(survey.locks)
	if release == nil {
		return Report{}, Obstacle(fmt.Sprintf("the lock %s stays held while a goroutine or a closure has the old value. End that first", held))
	}
	defer release()

	m := c.newMover(now)
	m.regions, m.separates, m.replaced = survey.regions, survey.separates, survey.replaced
	c.moveRoots(m, holders)
	if m.hasPool {
		m.aside(func() { // It takes two collections to empty a pool.
			runtime.GC()
			runtime.GC()
		})
	}
	c.commit(m, len(now.SetAside) > 0)
	return Report{slices.Concat(c.remarks, m.losses.notices()), slices.Sorted(maps.Keys(m.closureFiles)), slices.Sorted(maps.Keys(m.libraryClosures))}, nil
}

func (c *Change) newMover(now Circumstances) *mover {
	m := newMover(c.types)
	m.originals, m.runAside, m.oldCodeRuns = c.values.originals, now.Aside, now.OldCodeRuns
	for _, method := range now.SetAside {
		if typeName, name, _ := strings.Cut(method, "."); token.IsExported(name) {
			m.incomplete[typeName] = true
		}
	}
	return m
}

func (c *Change) survey(now Circumstances, holders []Holder, separates bool) *mover {
	m := c.newMover(now)
	m.surveying, m.separates = true, separates
	if separates {
		for _, variable := range c.values.variables {
			m.variables = append(m.variables, &region{start: variable.at.UnsafePointer(), count: 1, from: variable.at.Type().Elem()})
		}
		m.variables = merge(m.variables)
	}
	c.moveRoots(m, holders)
	m.aside(func() { m.regions = merge(m.noted) })
	return m
}

// surveyAlone looks at one holder.
func (c *Change) surveyAlone(h Holder) *mover {
	m := c.newMover(Circumstances{})
	m.surveying = true
	m.moveHolder(h)
	m.finish()
	return m
}

// checkBusy makes sure that each busy holder can move later by itself.
func (c *Change) checkBusy(now Circumstances, survey *mover) error {
	if survey.obstacle != "" {
		return Obstacle(survey.obstacle)
	}
	for _, h := range now.Holders {
		if !h.IsBusy {
			continue
		}
		alone := c.surveyAlone(h)
		isShared := func(r *region) bool { return survey.regionAt(r.start, r.end()-r.begin()) != nil }
		usesVariable := func(name string) bool { return now.Affected[name] }
		if slices.ContainsFunc(alone.noted, isShared) || usesVariable(h.Name) || alone.reaches(now.Affected, usesVariable) {
			return Obstacle(fmt.Sprintf("what %s started is still in one message, and shares values that would move. "+
				"Wait for it, or run that cell again to replace it", h.Name))
		}
	}
	return nil
}

// Concerns reports whether a holder has values, or code, of which some are affected.
// Only Circumstances.Aside may call it.
func (c *Change) Concerns(h Holder, affected map[string]bool) bool {
	alone := c.surveyAlone(h)
	_, isAffected := affected[h.Name]
	return isAffected && len(alone.names) == 0 || alone.writes > 0 || alone.reaches(affected, func(string) bool { return true })
}

func isClosureFile(name string) bool { return strings.Contains(name, "[") }

func (c *Change) moveRoots(m *mover, holders []Holder) {
	variables := c.values.variables
	stays := func(lineage string) bool {
		next, moves := c.moves[lineage]
		return !moves || next.UnsafePointer() == variables[lineage].at.UnsafePointer()
	}
	lineages := slices.Sorted(maps.Keys(variables))
	for _, lineage := range lineages {
		if !stays(lineage) {
			m.relocate(variables[lineage].at, c.moves[lineage], variables[lineage].name)
		}
	}
	for _, lineage := range lineages {
		if v := variables[lineage]; stays(lineage) {
			as := v.at
			if next, moves := c.moves[lineage]; moves {
				as = next
			}
			m.visit(v.at.Elem(), as.Type().Elem(), v.name)
		}
	}
	m.finish()
	for _, h := range holders {
		m.moveHolder(h)
	}
	m.finish()
}

func (m *mover) moveHolder(h Holder) {
	m.inHolder = true
	defer func() { m.inHolder = false }()
	held := false
	h.Roots(func(pointer any) { held = m.holdsBack(reflect.ValueOf(pointer).Elem()) || held })
	if held {
		return
	}
	h.Roots(func(pointer any) {
		root := reflect.ValueOf(pointer).Elem()
		place := "a message"
		if h.IsLibrary {
			place = h.Name
		}
		m.guarded(func() { m.move(root, root, place) })
	})
}

func (c *Change) commit(m *mover, isMending bool) {
	v := c.values
	v.mu.Lock()
	defer v.mu.Unlock()
	c.types.commit()
	v.isMending, v.incomplete = isMending, m.incomplete
	for lineage, next := range c.moves {
		if known := v.variables[lineage]; known != nil {
			known.at = next
		}
	}
	v.parked = append(slices.DeleteFunc(v.parked, (*parked).restore), m.parked...)
	v.originals = map[unsafe.Pointer]reflect.Value{}
	for _, original := range m.heldBack {
		if copied, ok := m.copies[identity{original.UnsafePointer(), v.types.successor(original.Type()), 0}]; ok {
			v.originals[copied.UnsafePointer()] = original
		}
	}
}
