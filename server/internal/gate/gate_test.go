package gate

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	limit   = 10 * time.Second
	forever = time.Hour
)

// needs returns work that must run for d without a break.
func needs(d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		}
	}
}

func timed(ctx context.Context, g *Gate, work func(context.Context) error) (time.Duration, codes.Code) {
	start := time.Now()
	err := g.Do(ctx, limit, work)
	return time.Since(start), status.Code(err)
}

// checkIdle fails unless every token has come back.
func checkIdle(t *testing.T, g *Gate, slots int64) {
	t.Helper()
	for class := range Class(Classes) {
		if g.Running() != 0 || g.Queued(class) != 0 || !g.tokens[class].TryAcquire(max(slots>>class, 1)) {
			t.Errorf("class %s is not idle", class)
		}
	}
}

func TestHardWorkStarvesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(4, 100)
		var running atomic.Int64
		var hard sync.WaitGroup
		for range 10 {
			hard.Go(func() {
				took, code := timed(t.Context(), g, func(ctx context.Context) error {
					defer running.Add(-1)
					if running.Add(1) > 4 {
						t.Error("more work runs than there are slots")
					}
					return needs(forever)(ctx)
				})
				if took != limit || code != codes.DeadlineExceeded {
					t.Errorf("hard work: %s after %s, want DeadlineExceeded after %s", code, took, limit)
				}
			})
		}
		synctest.Wait()
		// At worst it waits while each that is ahead proves itself hard.
		if took, code := timed(t.Context(), g, needs(0)); code != codes.OK || took > 4*stay[Quick] {
			t.Errorf("easy work just behind: %s after %s", code, took)
		}
		for range 50 {
			time.Sleep(100 * time.Millisecond)
			if took, code := timed(t.Context(), g, needs(0)); code != codes.OK || took != 0 {
				t.Errorf("easy work: %s after %s", code, took)
			}
		}
		const middling = 300 * time.Millisecond
		if took, code := timed(t.Context(), g, needs(middling)); code != codes.OK || took != middling {
			t.Errorf("middling work: %s after %s", code, took)
		}
		hard.Wait()
		checkIdle(t, g, 4)
	})
}

func TestLongWorkTakesTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(4, 100)
		start := time.Now()
		var all sync.WaitGroup
		for range 2 {
			all.Go(func() {
				if _, code := timed(t.Context(), g, needs(2*time.Second)); code != codes.OK {
					t.Errorf("got %s", code)
				}
			})
		}
		all.Wait()
		if took := time.Since(start); took != 4*time.Second || g.Restarts() != 1 {
			t.Errorf("took %s with %d restarts, want 4s with 1", took, g.Restarts())
		}
		checkIdle(t, g, 4)
	})
}

func TestQueuesAreBoundedApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(4, 1)
		ctx, cancel := context.WithCancel(t.Context())
		ends := make(chan codes.Code, 3)
		for range 3 { // one runs, one waits, one is refused
			go func() { _, code := timed(ctx, g, needs(forever)); ends <- code }()
			time.Sleep(time.Second)
		}
		if code := <-ends; code != codes.ResourceExhausted || g.Refused(Long) != 1 || g.Queued(Long) != 1 {
			t.Errorf("got %s, with %d refused and %d queued", code, g.Refused(Long), g.Queued(Long))
		}
		if took, code := timed(ctx, g, needs(0)); code != codes.OK || took != 0 {
			t.Errorf("easy work: %s after %s", code, took)
		}
		cancel()
		if a, b := <-ends, <-ends; a != codes.Canceled || b != codes.Canceled {
			t.Errorf("cancelled work ended %s and %s", a, b)
		}
		checkIdle(t, g, 4)
	})
}

func TestPanicFreesItsSlot(t *testing.T) {
	g := New(1, 1)
	defer func() {
		if recover() == nil {
			t.Error("the panic was lost")
		}
		checkIdle(t, g, 1)
	}()
	t.Error(g.Do(t.Context(), limit, func(context.Context) error { panic("oops") }))
}
