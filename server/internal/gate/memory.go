package gate

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// leastPaused is what a job is taken to hold once it has outlasted a class, whatever
// it has asked for. It bounds how many can be paused.
const leastPaused = 4 << 20

// pool counts bytes. Only small amounts may take its last eighth, so large
// requests cannot shut out ordinary ones.
type pool struct{ size, small, used int64 }

// fits reports whether there is room to go from holding held bytes to holding want.
func (p *pool) fits(held, want int64) bool {
	room := p.size - p.used
	if want > p.small {
		room -= p.size / 8
	}
	return want-held <= room
}

// memory is a gate's budget.
type memory struct {
	requests pool    // as they came, until they start
	work     pool    // jobs that have started, and responses until they are sent
	unsent   int64   // those responses
	short    []*Turn // jobs that wait for room in work, oldest first
}

func newMemory(bytes int64) memory {
	return memory{requests: pool{size: bytes / 4, small: 32 << 10}, work: pool{size: bytes - bytes/4, small: leastPaused}}
}

// Reserve counts a request that is yet to start, or refuses it. release may be called again.
func (g *Gate) Reserve(bytes int64) (release func(), _ error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.requests.fits(0, bytes) {
		g.refused[Quick]++
		return nil, Busy(time.Second, "the requests that wait have filled their memory")
	}
	g.requests.used += bytes
	return g.releasing(func() { g.requests.used -= bytes }), nil
}

// Hold counts a response until it is sent. The work is done, so it never refuses.
// release may be called again.
func (g *Gate) Hold(bytes int64) (release func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.work.used += bytes
	g.unsent += bytes
	return g.releasing(func() {
		g.work.used -= bytes
		g.unsent -= bytes
		g.dispatch()
	})
}

func (g *Gate) releasing(release func()) func() {
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		release()
	})
}

// ask raises what t holds to bytes, or puts it in line for that, or refuses it.
//
// A job may want three quarters of the pool, and those in line may hold an
// eighth between them. So the first in line fits once the others have finished.
func (g *Gate) ask(t *Turn, bytes int64) error {
	if bytes <= t.held {
		return nil
	}
	if most := g.work.size / 4 * 3; bytes > most {
		return status.Errorf(codes.ResourceExhausted,
			"the request needs about %d MiB of memory, and the server allows one request %d MiB: split it, or raise the server's --max-memory", bytes>>20, most>>20)
	}
	t.want, g.short = bytes, insertByAge(g.short, t)
	if g.grant(); t.held == t.want {
		return nil
	}
	var idle int64
	for _, waiter := range g.short {
		idle += waiter.held
		if waiter.Ran() >= begins[Slow] {
			idle += leastPaused
		}
	}
	if idle > g.work.size/8 {
		g.withdraw(t)
		g.refused[t.class]++
		return Busy(time.Second, "other requests hold the memory that this one needs")
	}
	return nil
}

// grant gives memory in order of arrival, but lets small amounts pass.
func (m *memory) grant() {
	blocked := false
	m.short = slices.DeleteFunc(m.short, func(t *Turn) bool {
		if blocked && t.want > m.work.small || !m.work.fits(t.held, t.want) {
			blocked = true
			return false
		}
		m.work.used += t.want - t.held
		t.held = t.want
		return true
	})
}

// withdraw takes t out of the line for memory.
func (m *memory) withdraw(t *Turn) {
	if t.want > t.held {
		t.want, m.short = t.held, remove(m.short, t)
	}
}
