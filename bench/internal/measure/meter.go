package measure

import (
	"runtime"
	"runtime/metrics"
	"syscall"
	"time"
)

// collectionWait ends the wait for a garbage collection, for work that
// allocates too little to cause one.
const collectionWait = 10 * time.Second

// Meter counts what the whole process uses, the garbage collector included.
type Meter struct {
	began          time.Time
	cpu            time.Duration
	bytes, objects uint64
}

// Start returns a meter that counts from now.
func Start() Meter {
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)
	return Meter{began: time.Now(), cpu: cpuTime(), bytes: mem.TotalAlloc, objects: mem.Mallocs}
}

// CPU returns the user and system time so far, for each of calls.
func (m Meter) CPU(calls int) Sample { return m.sample(cpuTime()-m.cpu, calls) }

// Wall returns the time by the clock so far, for each of calls.
func (m Meter) Wall(calls int) Sample { return m.sample(time.Since(m.began), calls) }

func (m Meter) sample(took time.Duration, calls int) Sample {
	now, n := Start(), float64(calls)
	return Sample{
		Value:   took.Seconds() / n,
		Bytes:   float64(now.bytes-m.bytes) / n,
		Objects: float64(now.objects-m.objects) / n,
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err) // It fails only for bad arguments.
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// LiveHeap collects garbage and returns the bytes that are still in use.
func LiveHeap() float64 {
	runtime.GC()
	runtime.GC() // A sync.Pool lets go only in the second cycle.
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)
	return float64(mem.HeapAlloc)
}

// Repeat returns count samples of the CPU time of one call. Each is the mean
// over a window of at least the given length, which runs from the end of one
// garbage collection to the end of another. A window of fixed length would
// mostly miss the collector, and so would a median of such windows.
func Repeat(count int, window time.Duration, call func() error) ([]Sample, error) {
	if _, err := untilCollected(0, call); err != nil {
		return nil, err
	}
	samples := make([]Sample, count)
	for i := range samples {
		meter := Start()
		calls, err := untilCollected(window, call)
		if err != nil {
			return nil, err
		}
		samples[i] = meter.CPU(calls)
	}
	return samples, nil
}

// untilCollected repeats call for the window, and on until a collection ends.
func untilCollected(window time.Duration, call func() error) (calls int, err error) {
	cycles := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(cycles)
	for began, batch := time.Now(), 1; ; {
		before := cycles[0].Value.Uint64()
		for range batch {
			if err := call(); err != nil {
				return 0, err
			}
		}
		calls += batch
		metrics.Read(cycles)
		took := time.Since(began)
		if took >= window && cycles[0].Value.Uint64() > before || took >= window+collectionWait {
			return calls, nil
		}
		// Look about once a millisecond, so that looking costs nothing.
		batch = max(1, int(float64(calls)*float64(time.Millisecond)/float64(max(took, time.Microsecond))))
	}
}
