// Package panics keeps a bug in one goroutine from ending a server. No caller
// can recover for a goroutine that it started.
package panics

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// AsError returns work, changed to return an error where it would panic. The error
// says where, and leaves out the panic's value, which could quote the input.
func AsError(work func() error) func() error {
	return func() (err error) {
		defer func() {
			if recover() != nil {
				err = fmt.Errorf("internal error: a panic in %s", origin())
			}
		}()
		return work()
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
