package progress

import "context"

// Size counts the work of one call. It belongs to that call alone.
type Size struct {
	Variables   int // encoded for the solver, over all hops and fixes
	SolverCalls int
}

type sizeKey struct{}

// WithSize returns a context whose resolve or solve adds its work to size.
func WithSize(ctx context.Context, size *Size) context.Context {
	return context.WithValue(ctx, sizeKey{}, size)
}

// SizeFrom returns the Size to add to, or nil.
func SizeFrom(ctx context.Context) *Size {
	size, _ := ctx.Value(sizeKey{}).(*Size)
	return size
}
