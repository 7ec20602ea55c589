package host

import (
	"reflect"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// runAccess does what a compiled cell would. userFrames knows it by name.
func (r cellRuntime) runAccess(access *protocol.Access) {
	r.Release()
	variable := r.values.Variable(access.Lineage)
	switch {
	case access.Value != nil:
		variable.Set(reflect.ValueOf(access.Value).Convert(variable.Type()))
	case access.IsError:
		r.Result(1)(variable.Interface())
	default:
		r.Result(0)(variable.Interface())
	}
}
