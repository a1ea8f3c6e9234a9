// Package panics keeps a bug in one goroutine from ending a server. No caller
// can recover for a goroutine that it started.
package panics

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// ErrPanic is wrapped by each error that stands for a panic.
var ErrPanic = errors.New("internal error: a panic")

// AsError returns work, changed to return an error where it would panic. The error
// says where, and leaves out the panic's value, which could quote the input.
func AsError(work func() error) func() error {
	return func() (err error) {
		defer func() {
			if recover() != nil {
				err = fmt.Errorf("%w in %s", ErrPanic, origin())
			}
		}()
		return work()
	}
}

// Background starts work that cannot be interrupted, and returns a function that
// waits for its result, or for a context to end. A panic is an error, as in AsError.
func Background[T any](work func() (T, error)) func(context.Context) (T, error) {
	var result, none T
	var failure error
	done := make(chan struct{})
	go func() {
		defer close(done)
		failure = AsError(func() (err error) {
			result, err = work()
			return err
		})()
	}()
	return func(ctx context.Context) (T, error) {
		select {
		case <-done:
			return result, failure
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// origin returns the function and line that panicked, to a deferred function.
func origin() string {
	const own = 3 // the frames of Callers, origin and the deferred function
	var stack [16]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(own, stack[:])])
	frame, more := frames.Next()
	for more && (strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")) {
		frame, more = frames.Next()
	}
	return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
}
