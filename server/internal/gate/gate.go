// Package gate shares a server's solve slots and memory, so that hard work cannot
// starve easy work, and work that is let in can finish.
//
// Work moves down a class each time that it outlasts one. Slow and Long work
// together may hold half of the slots. Work that finds no slot in its new class,
// or not the memory that it needs, pauses and keeps what it has done. Whatever
// would wait until it is too late is refused instead.
package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Class says how long work has run, or is expected to.
type Class int

// The classes, in the order that work passes through them.
const (
	Quick Class = iota
	Slow
	Long
	Classes = iota
)

func (c Class) String() string { return [Classes]string{"quick", "slow", "long"}[c] }

// begins is the running time from which work is in each class.
var begins = [Classes]time.Duration{Slow: 50 * time.Millisecond, Long: 550 * time.Millisecond}

func classOf(ran time.Duration) Class {
	class := Long
	for ran < begins[class] {
		class--
	}
	return class
}

var errTimeLimit = errors.New("the time limit has passed")

// Gate admits work. It is safe for concurrent use. Its errors are gRPC status errors.
type Gate struct {
	slots, maxQueue int

	mu        sync.Mutex
	arrivals  int64
	running   [Classes]int
	queues    [Classes][]*Turn // each oldest first
	refused   [Classes]int
	pauses    int
	histories map[likeness]*history
	memory
}

// New returns a gate with that many slots, room for maxQueue to wait in each
// class, and that many bytes of memory.
func New(slots, maxQueue int, bytes int64) *Gate {
	return &Gate{slots: slots, maxQueue: maxQueue, histories: map[likeness]*history{}, memory: newMemory(bytes)}
}

// Stats are a gate's state, and its counts of events.
type Stats struct {
	Running, Pauses int
	Queued, Refused [Classes]int
	Memory, Unsent  int64 // the bytes in use, and those of them that are responses
}

// Stats returns the state of this moment.
func (g *Gate) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := Stats{Running: g.busySlots(), Pauses: g.pauses, Refused: g.refused, Memory: g.requests.used + g.work.used, Unsent: g.unsent}
	for class, queue := range g.queues {
		s.Queued[class] = len(queue)
	}
	return s
}

// Job describes work before it has run.
type Job struct {
	Kind  string // one of a few, such as a method's name
	Bytes int    // of its request
	Limit time.Duration
}

// Do runs work once, in a slot. work must call Turn.Pace often, and return soon
// after its context ends. Waiting and running together take at most job.Limit.
func (g *Gate) Do(ctx context.Context, job Job, work func(context.Context, *Turn) error) error {
	limited, cancel := context.WithTimeoutCause(ctx, job.Limit, errTimeLimit)
	defer cancel()
	t := &Turn{gate: g, ctx: limited, cancel: cancel}
	t.deadline, _ = limited.Deadline()
	defer t.end()
	err := t.begin(job)
	if err == nil {
		err = work(limited, t)
	}
	t.finished = err == nil
	switch {
	case t.refusal != nil:
		return t.refusal
	case err != nil && ctx.Err() == nil && errors.Is(context.Cause(limited), errTimeLimit):
		return status.Errorf(codes.DeadlineExceeded, "no answer within the server's time limit of %s", job.Limit)
	}
	return err
}
