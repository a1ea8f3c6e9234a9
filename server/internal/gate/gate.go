// Package gate shares solve slots so that hard work cannot starve easy work.
//
// Nobody can tell a hard request before running it, so all work starts as Quick
// and moves down a class each time that it outlasts one. Slow and Long work
// together may hold half of the slots, and Long work a quarter. Work that
// outlasts its class when the next is full is cancelled, waits there without a
// slot, and runs again from the start. It must therefore be free of effects.
package gate

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Class says how long work has been seen to run.
type Class int

// The classes, in the order that work passes through them.
const (
	Quick Class = iota
	Slow
	Long
	Classes = iota
)

func (c Class) String() string { return [Classes]string{"quick", "slow", "long"}[c] }

// stay is how long work runs in a class before it must move to the next.
var stay = [Long]time.Duration{Quick: 50 * time.Millisecond, Slow: 500 * time.Millisecond}

var errTimeLimit = errors.New("the time limit has passed")

// Gate admits work. It is safe for concurrent use.
type Gate struct {
	// Running work holds a token of its own class and of each quicker one, so a
	// Quick token is a slot. Tokens are awaited slowest first, which rules out deadlock.
	tokens   [Classes]*semaphore.Weighted
	maxQueue int64

	running  atomic.Int64
	queued   [Classes]atomic.Int64
	refused  [Classes]atomic.Int64
	restarts atomic.Int64
}

// New returns a gate with that many slots, and room for maxQueue to wait in each class.
func New(slots, maxQueue int) *Gate {
	g := &Gate{maxQueue: int64(maxQueue)}
	for class := range g.tokens {
		g.tokens[class] = semaphore.NewWeighted(int64(max(slots>>class, 1)))
	}
	return g
}

// Running returns how many slots are in use.
func (g *Gate) Running() int64 { return g.running.Load() }

// Queued returns how much work waits in a class.
func (g *Gate) Queued(class Class) int64 { return g.queued[class].Load() }

// Refused returns how often a class's queue has been full.
func (g *Gate) Refused(class Class) int64 { return g.refused[class].Load() }

// Restarts returns how often work has had to give up its slot.
func (g *Gate) Restarts() int64 { return g.restarts.Load() }

// Do runs work in a slot, perhaps more than once, and returns its last result.
// work must return soon after its context ends. Waiting and running together
// take at most limit. The gate's own errors are gRPC status errors.
func (g *Gate) Do(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	deadline := time.Now().Add(limit)
	for class := Quick; ; class++ {
		t := &turn{gate: g, class: class}
		err := t.take(ctx, deadline, work)
		switch {
		case err == nil:
			return nil
		case t.expired && ctx.Err() == nil:
			return status.Errorf(codes.DeadlineExceeded, "no answer within the server's time limit of %s", limit)
		case !t.evicted || ctx.Err() != nil:
			return err
		}
		g.restarts.Add(1)
		class = t.class
	}
}

// enter takes the tokens of a class, and waits for them if it must.
func (g *Gate) enter(ctx context.Context, class Class) error {
	queued := false
	for c := class; c >= Quick; c-- {
		if g.tokens[c].TryAcquire(1) {
			continue
		}
		if !queued {
			queued = true
			if !g.join(class) {
				g.release(c+1, class)
				return status.Errorf(codes.ResourceExhausted, "the server is busy: its queue of %d for %s requests is full", g.maxQueue, class)
			}
			defer g.queued[class].Add(-1)
		}
		if err := g.tokens[c].Acquire(ctx, 1); err != nil {
			g.release(c+1, class)
			return status.FromContextError(err).Err()
		}
	}
	return nil
}

func (g *Gate) join(class Class) bool {
	if g.queued[class].Add(1) <= g.maxQueue {
		return true
	}
	g.queued[class].Add(-1)
	g.refused[class].Add(1)
	return false
}

func (g *Gate) release(from, to Class) {
	for c := from; c <= to; c++ {
		g.tokens[c].Release(1)
	}
}

// turn is one wait for a slot and one run in it.
type turn struct {
	gate    *Gate
	cancel  context.CancelFunc
	expired bool // it ended at the deadline

	mu      sync.Mutex
	class   Class
	timer   *time.Timer // calls reclassify; nil if it started as Long
	evicted bool        // it was cancelled to free its slot
	over    bool
}

func (t *turn) take(ctx context.Context, deadline time.Time, work func(context.Context) error) error {
	ctx, t.cancel = context.WithDeadlineCause(ctx, deadline, errTimeLimit)
	defer t.cancel()
	err := t.gate.enter(ctx, t.class)
	if err == nil {
		t.begin()
		defer t.end()
		err = work(ctx)
	}
	t.expired = err != nil && errors.Is(context.Cause(ctx), errTimeLimit)
	return err
}

func (t *turn) begin() {
	t.gate.running.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.class < Long {
		t.timer = time.AfterFunc(stay[t.class], t.reclassify)
	}
}

func (t *turn) reclassify() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over {
		return
	}
	if !t.gate.tokens[t.class+1].TryAcquire(1) {
		t.evicted = true
		t.cancel()
		return
	}
	if t.class++; t.class < Long {
		t.timer.Reset(stay[t.class])
	}
}

func (t *turn) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.over = true
	if t.timer != nil {
		t.timer.Stop()
	}
	t.gate.running.Add(-1)
	t.gate.release(Quick, t.class)
}
