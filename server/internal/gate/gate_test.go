package gate

import (
	"context"
	"math/rand/v2"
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
	step    = 10 * time.Millisecond
	mib     = 1 << 20
	budget  = 640 * mib // of which 480 are for work, and 360 for one job
)

// job runs for a time, in steps. It holds the first of memory from its start, the
// second from its next step, and so on.
type job struct {
	time   time.Duration
	bytes  int
	memory []int64
	each   func() // is called at each step
}

func (j job) run(ctx context.Context, g *Gate) (took time.Duration, _ error) {
	start := time.Now()
	err := g.Do(ctx, Job{Bytes: j.bytes, Limit: limit}, func(ctx context.Context, turn *Turn) error {
		for i := range int(j.time / step) {
			var bytes int64
			if i < len(j.memory) {
				bytes = j.memory[i]
			}
			if turn.Pace(bytes); ctx.Err() != nil {
				return status.FromContextError(ctx.Err()).Err()
			}
			if j.each != nil {
				j.each()
			}
			time.Sleep(step)
		}
		return nil
	})
	return time.Since(start), err
}

func (j job) want(t *testing.T, g *Gate, code codes.Code, within time.Duration) (hinted bool) {
	t.Helper()
	took, err := j.run(t.Context(), g)
	if status.Code(err) != code || took > within {
		t.Errorf("%+v: got %v after %s, want %s within %s", j, err, took, code, within)
	}
	_, hinted = RetryDelay(err)
	return hinted
}

// withGate runs test on a fake clock, and checks that everything is given back.
func withGate(t *testing.T, maxQueue int, test func(*testing.T, *Gate, *sync.WaitGroup)) {
	synctest.Test(t, func(t *testing.T) {
		g := New(4, maxQueue, budget)
		var all sync.WaitGroup
		test(t, g, &all)
		all.Wait()
		if s := g.Stats(); s.Running != 0 || s.Queued != [Classes]int{} || s.Memory != 0 || len(g.short) != 0 {
			t.Errorf("not idle: %+v", s)
		}
	})
}

func TestHardWorkStarvesNothing(t *testing.T) {
	withGate(t, 100, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
		for range 10 {
			all.Go(func() {
				if took, err := (job{time: forever}).run(t.Context(), g); err == nil || took > limit+step {
					t.Errorf("hard work: %v after %s", err, took)
				}
			})
		}
		synctest.Wait()
		// At worst it waits while each that is ahead proves itself hard.
		job{}.want(t, g, codes.OK, 4*begins[Slow])
		for range 50 {
			time.Sleep(100 * time.Millisecond)
			job{}.want(t, g, codes.OK, 0)
		}
		job{time: 300 * time.Millisecond}.want(t, g, codes.OK, 300*time.Millisecond+step)
	})
}

func TestPausedWorkLosesNothing(t *testing.T) {
	withGate(t, 100, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
		var steps atomic.Int64
		for range 8 { // 16 s in two slots
			all.Go(func() { job{time: 2 * time.Second, each: func() { steps.Add(1) }}.want(t, g, codes.OK, 9*time.Second) })
		}
		all.Wait()
		if pauses := g.Stats().Pauses; steps.Load() != 8*200 || pauses == 0 {
			t.Errorf("%d steps and %d pauses, want 1600 and some", steps.Load(), pauses)
		}
	})
}

func TestOverloadKeepsThroughput(t *testing.T) {
	for name, c := range map[string]struct {
		job   job
		width int // how many can run at once
	}{
		"quick":          {job{time: 40 * time.Millisecond, bytes: 1 << 16}, 4},
		"slow":           {job{time: 100 * time.Millisecond, bytes: 1 << 16}, 2},
		"long":           {job{time: 2 * time.Second, bytes: 1 << 16}, 2},
		"small but long": {job{time: 2 * time.Second}, 2},
		"large":          {job{time: 200 * time.Millisecond, bytes: 1 << 20, memory: []int64{300 * mib}}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			withGate(t, 256, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
				const length = 30 * time.Second
				capacity := int(length/c.job.time) * c.width
				var answered, unhinted, refusedLate atomic.Int64
				end := time.Now().Add(length)
				for range 5 * capacity {
					all.Go(func() {
						took, err := c.job.run(t.Context(), g)
						switch _, hinted := RetryDelay(err); {
						case err == nil && !time.Now().After(end):
							answered.Add(1)
						case err != nil && !hinted:
							unhinted.Add(1)
						case err != nil && took > time.Second:
							refusedLate.Add(1)
						}
					})
					time.Sleep(length / time.Duration(5*capacity))
				}
				all.Wait()
				if n := int64(capacity); answered.Load() < n*8/10 || unhinted.Load() > n/10 || refusedLate.Load() > n {
					t.Errorf("with a capacity of %d: %d answered, %d failed with no hint, %d refused late", n, answered.Load(), unhinted.Load(), refusedLate.Load())
				}
			})
		})
	}
}

func TestOneStallMarksNoOtherJob(t *testing.T) {
	withGate(t, 100, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
		job{time: 150 * time.Millisecond, bytes: 1 << 16}.want(t, g, codes.OK, limit)
		for range 2 {
			all.Go(func() { job{time: 500 * time.Millisecond}.want(t, g, codes.OK, limit) })
		}
		time.Sleep(100 * time.Millisecond)
		job{time: step, bytes: 1 << 16}.want(t, g, codes.OK, step)
	})
}

func TestQueuesAreBoundedApart(t *testing.T) {
	withGate(t, 1, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for range 3 { // two run, and one waits
			all.Go(func() {
				if _, err := (job{time: forever}).run(ctx, g); status.Code(err) != codes.Canceled {
					t.Errorf("got %v, want Canceled", err)
				}
			})
			time.Sleep(time.Second)
		}
		job{time: forever}.want(t, g, codes.ResourceExhausted, time.Second)
		if s := g.Stats(); s.Refused[Long] != 1 || s.Queued[Long] != 1 {
			t.Errorf("%+v, want one long job refused and one queued", s)
		}
		job{}.want(t, g, codes.OK, 0)
	})
}

func TestMemoryIsAwaitedInOrder(t *testing.T) {
	withGate(t, 100, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
		if (job{time: step, memory: []int64{361 * mib}}).want(t, g, codes.ResourceExhausted, 0) {
			t.Error("a job that can never fit has a retry hint")
		}
		sent := g.Hold(200 * mib)
		time.AfterFunc(time.Second, sent)
		all.Go(func() { job{time: step, memory: []int64{360 * mib}}.want(t, g, codes.OK, time.Second+step) })
		synctest.Wait()
		job{time: step, memory: []int64{mib}}.want(t, g, codes.OK, step)
		if took, err := (job{time: step, memory: []int64{100 * mib}}).run(t.Context(), g); err != nil || took < time.Second {
			t.Errorf("a large job passed a larger: %v after %s", err, took)
		}
		sent()
	})
}

func TestLargeRequestsLeaveRoomForSmall(t *testing.T) {
	withGate(t, 1, func(t *testing.T, g *Gate, _ *sync.WaitGroup) {
		for _, c := range []struct {
			bytes int64
			fits  bool
		}{{140 * mib, true}, {mib, false}, {1000, true}} {
			release, err := g.Reserve(c.bytes)
			if (err == nil) != c.fits {
				t.Errorf("%d bytes: %v", c.bytes, err)
			}
			if err == nil {
				defer release()
			}
		}
	})
}

// Jobs that hold memory and want more could wait for each other until their time is up.
func TestRandomJobsNeitherDeadlockNorOverdraw(t *testing.T) {
	for seed := range uint64(50) {
		withGate(t, 100, func(t *testing.T, g *Gate, all *sync.WaitGroup) {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 25 {
				j := job{time: time.Duration(2+random.IntN(20)) * step, memory: []int64{random.Int64N(80 * mib), random.Int64N(360 * mib)}, each: func() {
					if s := g.Stats(); s.Running > 4 || s.Memory > 480*mib {
						t.Errorf("seed %d: %+v", seed, s)
					}
				}}
				all.Go(func() {
					took, err := j.run(t.Context(), g)
					if _, hinted := RetryDelay(err); err != nil && !hinted || took > 6*time.Second {
						t.Errorf("seed %d: %v after %s", seed, err, took)
					}
				})
				time.Sleep(time.Duration(random.IntN(3)) * step)
			}
		})
	}
}

func TestPanicFreesItsSlot(t *testing.T) {
	withGate(t, 1, func(t *testing.T, g *Gate, _ *sync.WaitGroup) {
		defer func() {
			if recover() == nil {
				t.Error("the panic was lost")
			}
		}()
		t.Error(job{time: step, memory: []int64{mib}, each: func() { panic("oops") }}.run(t.Context(), g))
	})
}
