// Package progress lets long work tell a terminal how far it is, without a
// callback in any public signature.
package progress

import "context"

// Func receives progress. It may be called from several goroutines at once.
// A total of 0 means that the total is not known.
type Func func(what string, done, total int)

type key struct{}

// With returns a context whose work reports to f.
func With(ctx context.Context, f Func) context.Context {
	return context.WithValue(ctx, key{}, f)
}

// From returns the function to report to. It is never nil.
func From(ctx context.Context) Func {
	if f, ok := ctx.Value(key{}).(Func); ok {
		return f
	}
	return func(string, int, int) {}
}
