// Package seam lets benchmarks and tests run the real server around a stand-in
// for the resolver, with nothing added to the server's public API.
package seam

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Resolve has the signature of (*resolver.Resolver).Resolve.
type Resolve func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

type key struct{}

// WithResolve returns a context for (*server.Server).Serve. That server calls
// resolve in place of its resolver, and does all else as usual.
func WithResolve(ctx context.Context, resolve Resolve) context.Context {
	return context.WithValue(ctx, key{}, resolve)
}

// ResolveFrom returns the stand-in, or nil.
func ResolveFrom(ctx context.Context) Resolve {
	resolve, _ := ctx.Value(key{}).(Resolve)
	return resolve
}
