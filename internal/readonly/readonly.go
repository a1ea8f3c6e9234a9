// Package readonly lets a caller promise to change neither a request nor its response.
// The response may then share configuration values with the request, and not copy them.
package readonly

import "context"

type key struct{}

// Promise returns a context whose calls make that promise.
func Promise(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// Promised reports whether a call makes it.
func Promised(ctx context.Context) bool { return ctx.Value(key{}) != nil }
