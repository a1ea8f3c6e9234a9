package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestEachPieceIsDoneOnce(t *testing.T) {
	var workers atomic.Int64
	done := make([]int, 100)
	err := EachWith(t.Context(), "", len(done), 3, func() Work {
		workers.Add(1)
		return func(_ context.Context, i int) error {
			done[i]++
			return nil
		}
	})
	if err != nil || workers.Load() > 3 || !slices.Equal(done, slices.Repeat([]int{1}, len(done))) {
		t.Errorf("got %v, from %d workers that did %v", err, workers.Load(), done)
	}
}

func TestTheLowestFailureCounts(t *testing.T) {
	var started atomic.Int64
	err := Each(t.Context(), "", 100, 2, func(ctx context.Context, i int) error {
		if started.Add(1); i == 0 {
			<-ctx.Done() // so it fails last
		}
		return fmt.Errorf("piece %d", i)
	})
	if err == nil || err.Error() != "piece 0" || started.Load() != 2 {
		t.Errorf("got %v, after %d pieces", err, started.Load())
	}
}

func TestAnEndedContextStartsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Each(ctx, "", 1, 1, func(context.Context, int) error {
		t.Error("it was started")
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicIsAnError(t *testing.T) {
	err := Each(t.Context(), "", 2, 2, func(context.Context, int) error { panic("a secret") })
	if err == nil || !strings.HasPrefix(err.Error(), "internal error: a panic in parallel.") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, want the panic as an error", err)
	}
}
