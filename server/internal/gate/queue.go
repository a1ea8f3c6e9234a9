package gate

import (
	"cmp"
	"slices"
	"time"
)

// Every function in this file needs the gate's lock.

func (g *Gate) busySlots() int { return g.running[Quick] + g.running[Slow] + g.running[Long] }

// width returns how many slots a class can have. Slow and Long share theirs.
func (g *Gate) width(class Class) int {
	if class == Quick {
		return g.slots
	}
	return max(g.slots/2, 1)
}

// longShare is how many slots Long work keeps however much Slow work waits.
func (g *Gate) longShare() int { return max(g.slots/4, 1) }

// slotIsDue reports whether Long work has a slot that Slow work should get.
func (g *Gate) slotIsDue() bool { return g.running[Long] > g.longShare() && g.first(Slow) != nil }

func insertByAge(turns []*Turn, t *Turn) []*Turn {
	i, _ := slices.BinarySearchFunc(turns, t, func(a, b *Turn) int { return cmp.Compare(a.arrival, b.arrival) })
	return slices.Insert(turns, i, t)
}

func remove(turns []*Turn, t *Turn) []*Turn {
	if i := slices.Index(turns, t); i >= 0 {
		return slices.Delete(turns, i, i+1)
	}
	return turns
}

// enqueue gives t a slot, a refusal, or a place in its queue and a channel to wait
// on. Only a newcomer to its class is refused here.
func (g *Gate) enqueue(t *Turn, newcomer bool) {
	g.queues[t.class] = insertByAge(g.queues[t.class], t)
	if g.dispatch(); !t.resumed.IsZero() {
		return
	}
	t.woken = make(chan struct{})
	if newcomer {
		g.shed(t.class, t)
	}
}

func (g *Gate) dequeue(t *Turn) {
	g.queues[t.class] = remove(g.queues[t.class], t)
	g.withdraw(t)
	if t.woken != nil {
		close(t.woken)
		t.woken = nil
	}
}

func (g *Gate) vacate(t *Turn) {
	if !t.resumed.IsZero() {
		g.running[t.class]--
		t.ran, t.resumed = t.Ran(), time.Time{}
	}
}

// dispatch hands out the memory and the slots that are free.
func (g *Gate) dispatch() {
	g.grant()
	for g.busySlots() < g.slots {
		t := g.next()
		if t == nil {
			return
		}
		g.dequeue(t)
		g.running[t.class]++
		t.resumed = time.Now()
	}
}

// next puts hard work first, since it cannot take more than its half.
func (g *Gate) next() *Turn {
	switch {
	case g.running[Slow]+g.running[Long] >= g.width(Slow):
		return g.first(Quick)
	case g.running[Long] < g.longShare():
		return cmp.Or(g.first(Long), g.first(Slow), g.first(Quick))
	}
	return cmp.Or(g.first(Slow), g.first(Long), g.first(Quick))
}

// first returns the oldest of a class that lacks only a slot, or nil.
func (g *Gate) first(class Class) *Turn {
	for _, t := range g.queues[class] {
		if t.held == t.want {
			return t
		}
	}
	return nil
}

// shed refuses those of a class that are not expected to finish in time. The
// newcomer, if there is one, needs time to spare as well, so that an estimate
// that was a little low does not refuse it after a long wait.
func (g *Gate) shed(class Class, newcomer *Turn) {
	var wait time.Duration
	now := time.Now()
	for i := 0; i < len(g.queues[class]); {
		t := g.queues[class][i]
		remaining := t.history.remaining(class, t.ran)
		needs := wait + remaining
		if t == newcomer {
			needs += wait / 2
		}
		switch {
		case t == newcomer && len(g.queues[class]) > g.maxQueue:
			t.refusal = Busy(wait/2, "its queue of %d for %s requests is full", g.maxQueue, class)
		case needs > t.deadline.Sub(now):
			t.refusal = Busy(wait/2, "it could not answer this %s request in time", class)
		default:
			share := max(1/float64(g.width(class)), float64(t.want)/float64(g.work.size))
			wait += time.Duration(share * float64(remaining))
			i++
			continue
		}
		g.refused[class]++
		g.dequeue(t)
	}
}
