// Package standin has what cells call in place of functions of the standard library that
// would end the host, or lose track of the cell that a goroutine works for.
package standin

import (
	"context"
	"iter"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

// SetGoroutineLabels is that of runtime/pprof.
func SetGoroutineLabels(ctx context.Context) { scope.Relabel(ctx) }

// Do is that of runtime/pprof.
func Do(ctx context.Context, labels pprof.LabelSet, f func(context.Context)) {
	defer SetGoroutineLabels(ctx)
	ctx = pprof.WithLabels(ctx, labels)
	SetGoroutineLabels(ctx)
	f(ctx)
}

// Pull is that of package iter. The iterator works for whoever asks it for a value.
func Pull[V any](seq iter.Seq[V]) (next func() (V, bool), stop func()) {
	next2, stop := Pull2(func(yield func(V, struct{}) bool) {
		seq(func(v V) bool { return yield(v, struct{}{}) })
	})
	return func() (V, bool) {
		v, _, ok := next2()
		return v, ok
	}, stop
}

// Pull2 is like Pull.
func Pull2[K, V any](seq iter.Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	var caller *scope.Scope
	pull, end := iter.Pull2(func(yield func(K, V) bool) {
		caller.Enter()
		seq(func(k K, v V) bool {
			goesOn := yield(k, v)
			caller.Enter()
			return goesOn
		})
	})
	next = func() (K, V, bool) {
		caller = scope.Current()
		return pull()
	}
	return next, func() {
		caller = scope.Current()
		end()
	}
}

// apart returns a function that runs work on a guarded goroutine of the caller's cell, and
// waits for it. The runtime's own goroutines must neither panic nor end.
func apart() func(work func()) {
	owner := scope.Current()
	return func(work func()) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			owner.Enter()
			cellrt.Host.Guard(work)()
		}()
		<-done
	}
}

// SetFinalizer is that of package runtime.
func SetFinalizer(object, finalizer any) {
	f, run := reflect.ValueOf(finalizer), apart()
	if f.Kind() == reflect.Func && !f.IsNil() && !f.Type().IsVariadic() {
		withoutResults := reflect.FuncOf(slices.Collect(f.Type().Ins()), nil, false)
		finalizer = reflect.MakeFunc(withoutResults, func(arguments []reflect.Value) []reflect.Value {
			run(func() { f.Call(arguments) })
			return nil
		}).Interface()
	}
	runtime.SetFinalizer(object, finalizer)
}

// AddCleanup is that of package runtime.
func AddCleanup[T, S any](pointer *T, cleanup func(S), argument S) runtime.Cleanup {
	run := apart()
	return runtime.AddCleanup(pointer, func(argument S) { run(func() { cleanup(argument) }) }, argument)
}

// AfterFunc is that of package time.
func AfterFunc(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, cellrt.Host.Guard(f)) }
