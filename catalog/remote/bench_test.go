package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"strings"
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

// BenchmarkLargeIndex takes one chart from an index of 60 MiB.
func BenchmarkLargeIndex(b *testing.B) {
	path := filepath.Join(b.TempDir(), indexFile)
	index := []byte("entries:\n")
	for i := 0; len(index) < 60<<20; i++ {
		if i%500 == 0 {
			index = fmt.Appendf(index, "  chart%d:\n", i/500)
		}
		index = fmt.Appendf(index, "  - digest: %064x\n    keywords:\n%s    urls:\n    - a.tgz\n    version: 1.0.%d\n", i, strings.Repeat("    - some keyword\n", 40), i)
	}
	if err := os.WriteFile(path, index, 0o600); err != nil {
		b.Fatal(err)
	}
	debug.FreeOSMemory()
	stop := watchMemory()
	for b.Loop() {
		if entries, err := readIndex(b.Context(), path, []selector{{chart: "chart7"}}); err != nil || len(entries) != 500 {
			b.Fatalf("got %d entries and %v", len(entries), err)
		}
	}
	b.ReportMetric(stop(), "peak-MiB")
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
