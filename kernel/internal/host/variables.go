package host

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// maxPlainBytes is the size of the largest variable that gets a digest, apart from its strings.
const maxPlainBytes = 1 << 10

// digests tells apart the values of those variables of the cell that are plain.
func (e *execution) digests() map[string]string {
	digests := map[string]string{}
	for _, v := range slices.Concat(e.Sets, e.Reads) {
		value := e.host.values.Variable(v.Lineage)
		if value.IsValid() && value.Type().Size() <= maxPlainBytes {
			if digest, ok := digestOf(value); ok {
				digests[v.Name] = digest
			}
		}
	}
	return digests
}

// digestOf reports false for a value that refers to others, since two of those
// are different things even if they are equal.
func digestOf(value reflect.Value) (digest string, ok bool) {
	// An actor may be assigning a string, whose halves then do not belong together.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	hash := sha256.New()
	for queue := []reflect.Value{value}; len(queue) > 0; queue = queue[1:] {
		switch v := queue[0]; {
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				queue = append(queue, field)
			}
		case v.Kind() == reflect.Array && v.Type().Size() > 0:
			for _, element := range v.Seq2() {
				queue = append(queue, element)
			}
		case v.Kind() == reflect.String:
			fmt.Fprintln(hash, v.Len(), v.String())
		case v.Kind() == reflect.Bool:
			fmt.Fprintln(hash, v.Bool())
		case v.CanInt():
			fmt.Fprintln(hash, v.Int())
		case v.CanUint():
			fmt.Fprintln(hash, v.Uint())
		case v.CanFloat():
			fmt.Fprintln(hash, v.Float())
		default:
			return "", false
		}
	}
	return fmt.Sprintf("%v %x", value.Type(), hash.Sum(nil)), true
}

// Followed returns the variables that the outputs of the calling goroutine's cell follow.
func (h *Host) Followed() (cell string, life context.Context, pointers map[string]any) {
	e := h.executionOf(task.Current())
	pointers = map[string]any{}
	for _, v := range e.Follows {
		if value := h.values.Variable(v.Lineage); value.IsValid() {
			pointers[v.Name] = value.Addr().Interface()
		}
	}
	return e.Cell, e.life, pointers
}

// rebind has other cells' outputs follow the variables that this one has set.
func (e *execution) rebind(sets []protocol.Named) {
	for _, v := range sets {
		value := e.host.values.Variable(v.Lineage)
		if !value.IsValid() {
			continue
		}
		cells := e.host.widgets.Rebind(e.Cell, v.Name, value.Addr().Interface())
		e.mu.Lock()
		for _, cell := range cells {
			e.followed = append(e.followed, protocol.Followed{Cell: cell, Name: v.Name})
		}
		e.mu.Unlock()
	}
}

// services lists the kinds of service that each cell has running.
func (h *Host) services() map[string][]string {
	h.mu.Lock()
	defer h.mu.Unlock()
	kinds := map[string][]string{}
	for cell, e := range h.executions {
		for _, s := range e.running() {
			kinds[cell] = append(kinds[cell], s.kind)
		}
	}
	return kinds
}
