// Package parallel spreads work over a few goroutines.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/internal/panics"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// Parsers is how many files to parse at once. Its cap bounds the memory that a
// load takes on a machine with many cores.
func Parsers() int { return min(runtime.GOMAXPROCS(0), 8) }

// Each starts work for 0 to n-1 in order, and reports its progress as what, unless that
// is empty. At the first failure it starts no more, and ends the context that work is
// given. Of several errors it returns that of the lowest number; if ctx has ended, its cause.
// So work that stops for its context must return context.Cause.
func Each(ctx context.Context, what string, n, atOnce int, work Work) error {
	return EachWith(ctx, what, n, atOnce, func() Work { return work })
}

// Work does the i-th piece of some work.
type Work func(ctx context.Context, i int) error

// EachWith is Each where every goroutine has a Work of its own.
func EachWith(ctx context.Context, what string, n, atOnce int, newWork func() Work) error {
	group, unfailed := errgroup.WithContext(ctx)
	errs, report := make([]error, n), progress.From(ctx)
	var started, done atomic.Int64
	for range min(atOnce, n) {
		work := sync.OnceValue(newWork)
		group.Go(func() error {
			for unfailed.Err() == nil {
				i := int(started.Add(1) - 1)
				if i >= n {
					break
				}
				if errs[i] = panics.AsError(func() error { return work()(unfailed, i) })(); errs[i] != nil {
					return errs[i]
				}
				if what != "" {
					report(what, int(done.Add(1)), n)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // its error is the first in time
	return cmp.Or(context.Cause(ctx), cmp.Or(errs...))
}
