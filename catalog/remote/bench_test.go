package remote

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

// BenchmarkRepository loads 1,000 archives with 200 KB of values each. Its peak is of all
// the memory that the process has from the system, the server's included.
func BenchmarkRepository(b *testing.B) {
	s := newSite(b, false)
	for i := range 1000 {
		s.publish(fmt.Sprint("chart", i/20), fmt.Sprint("1.0.", i%20), manyValues(200_000, i))
	}
	debug.FreeOSMemory()
	stop := watchMemory()
	var loaded *source
	for b.Loop() {
		loaded = open(b, s.url+"/index.yaml", Options{})
		load(b, loaded)
	}
	b.ReportMetric(stop(), "peak-MiB")

	s.publish("chart0", "2.0.0", manyValues(200_000, 0))
	start := time.Now()
	load(b, loaded)
	b.ReportMetric(time.Since(start).Seconds(), "s/new-version")
}

// watchMemory returns a function that ends the watch, and gives the peak in MiB.
func watchMemory() (stop func() float64) {
	result := make(chan float64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for peak := 0.0; ; {
			metrics.Read(samples)
			peak = max(peak, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/(1<<20))
			select {
			case result <- peak:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() float64 { return <-result }
}
