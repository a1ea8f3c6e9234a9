package gate

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/status"
)

// tellingBytes is the size below which a request says nothing about its cost, and starts as Quick.
const tellingBytes = 1 << 10

// Turn is one job's passage through the gate.
type Turn struct {
	gate     *Gate
	ctx      context.Context
	cancel   context.CancelFunc
	deadline time.Time
	finished bool

	pacing sync.Mutex // a job's goroutines pause together

	// These change under the gate's lock, and only while the job is inside a call of the gate.
	arrival    int64
	history    *history
	class      Class
	ran        time.Duration // until resumed
	resumed    time.Time     // zero while it has no slot
	held, want int64         // memory
	woken      chan struct{} // closed when it leaves its queue
	refusal    error
}

func (t *Turn) begin(job Job) error {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.arrivals++
	t.arrival, t.history = g.arrivals, g.historyOf(job)
	if job.Bytes >= tellingBytes {
		t.class = t.history.bound(Quick)
	}
	t.awaitSlot(true)
	return status.FromContextError(t.ctx.Err()).Err()
}

// Pace says that the job is about to hold that many bytes in all. It blocks
// until the job has them, and a slot in the class that it has come to. If the
// job is refused instead, Pace ends its context.
func (t *Turn) Pace(bytes int64) {
	t.pacing.Lock()
	defer t.pacing.Unlock()
	class := max(t.class, classOf(t.Ran()))
	if t.ctx.Err() != nil || class == t.class && class != Long && bytes <= t.held {
		return
	}
	if class != t.class {
		bytes = max(bytes, leastPaused)
	}
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.refusal = g.ask(t, bytes); t.refusal != nil {
		t.cancel()
		return
	}
	if class == t.class && t.held == t.want && (class != Long || !g.slotIsDue()) {
		return
	}
	g.vacate(t)
	moves := class != t.class
	if moves {
		t.class = t.history.bound(class)
	}
	t.awaitSlot(moves)
}

// Ran returns how long the job has had a slot. It must not be called during Pace.
func (t *Turn) Ran() time.Duration {
	if t.resumed.IsZero() {
		return t.ran
	}
	return t.ran + time.Since(t.resumed)
}

// awaitSlot returns with a slot, or with the context ended. It lets go of the
// gate's lock while it waits.
func (t *Turn) awaitSlot(newcomer bool) {
	g := t.gate
	g.enqueue(t, newcomer)
	if woken := t.woken; woken != nil {
		if t.ran > 0 {
			g.pauses++
		}
		g.mu.Unlock()
		select {
		case <-woken:
		case <-t.ctx.Done():
		}
		g.mu.Lock()
	}
	if t.resumed.IsZero() {
		g.dequeue(t)
		t.cancel()
	}
}

func (t *Turn) end() {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.vacate(t)
	g.work.used -= t.held
	t.history.record(t.ran, t.finished)
	// Only this class has news, and a walk of its queue must cost far less than the job did.
	if t.ran > time.Millisecond {
		g.shed(t.class, nil)
	}
	g.dispatch()
}
