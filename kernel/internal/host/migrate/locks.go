package migrate

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/gamebook/gamebook/internal/opaque"
	"github.com/gamebook/gamebook/internal/shape"
)

// The copy of a value gets a lock of its own. If old code goes on with the
// original, the two must then have nothing in common that the lock guards.

type tryLocker interface {
	TryLock() bool
	Unlock()
}

// A lock lies in a value that is copied.
type lock struct {
	tryLocker
	place string
}

func isLock(t reflect.Type) bool {
	return t == reflect.TypeFor[sync.Mutex]() || t == reflect.TypeFor[sync.RWMutex]()
}

// isWaitedOn reports whether goroutines wait on a t at its address.
func isWaitedOn(t reflect.Type) bool {
	return isLock(t) || t == reflect.TypeFor[sync.WaitGroup]() || t == reflect.TypeFor[sync.Cond]()
}

// hasLock reports whether a lock lies within a value of type t.
func hasLock(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return hasLock(t.Elem())
	}
	if t.Kind() != reflect.Struct || t.PkgPath() == "sync" {
		return isLock(t)
	}
	for field := range t.Fields() {
		if hasLock(field.Type) {
			return true
		}
	}
	return false
}

// hasReferences reports whether a copy of a value would share anything with it.
func (m *mover) hasReferences(t reflect.Type) bool {
	if t.Kind() == reflect.Array || t.Kind() == reflect.Struct && !isSpecial(t) {
		return slices.ContainsFunc(shape.Parts(t), m.hasReferences)
	}
	return !isWaitedOn(t) && !m.scalars.only(t)
}

// moveWaitedOn leaves dst as it is: whoever holds src will release that one.
func (m *mover) moveWaitedOn(dst, src reflect.Value, place string) {
	switch locker, isCond := src.Type().FieldByName("L"); {
	case isCond:
		m.move(field(dst, locker.Index[0]), field(src, locker.Index[0]), place)
	case addressOf(dst) == addressOf(src):
	case m.underLock && isLock(src.Type()):
		m.locks[addressOf(src)] = lock{src.Addr().Interface().(tryLocker), place}
	case !src.IsZero():
		m.losses[place] = "was in use, and starts afresh"
	}
}

// isGuarded reports whether the value at address, which keeps its layout, must be copied all the
// same. Not so one that is safe for concurrent use by itself, or whose address is its meaning.
func (m *mover) isGuarded(address unsafe.Pointer, t reflect.Type) bool {
	if !m.underLock || !m.surveying || m.isVariable(address) {
		return false
	}
	return opaque.Of(reflect.PointerTo(t)) == opaque.Data && !hasLock(t) && !isActive(t) && t.PkgPath() != "sync" &&
		!reflect.PointerTo(t).Implements(reflect.TypeFor[error]())
}

// takeAll takes every lock or none, and then returns the place of one that is held.
func takeAll(locks map[unsafe.Pointer]lock) (release func(), held string) {
	var taken []lock
	release = func() {
		for _, l := range taken {
			l.Unlock()
		}
	}
	for _, l := range locks {
		if !l.TryLock() {
			release()
			return nil, l.place
		}
		taken = append(taken, l)
	}
	return release, ""
}
