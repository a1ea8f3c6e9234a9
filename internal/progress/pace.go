package progress

import "context"

type paceKey struct{}

// WithPace returns a context whose work calls pace at each Pace. pace may block,
// may end the context, and may be called from several goroutines at once.
func WithPace(ctx context.Context, pace func(bytes int64)) context.Context {
	return context.WithValue(ctx, paceKey{}, pace)
}

// Pace marks a point where a server may pause the call, which is about to hold
// that many bytes in all (0: no more than before). It returns the context's error.
// The caller must hold nothing that another call could wait for.
func Pace(ctx context.Context, bytes int64) error {
	if pace, ok := ctx.Value(paceKey{}).(func(int64)); ok {
		pace(bytes)
	}
	return ctx.Err()
}
