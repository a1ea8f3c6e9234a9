//go:build unix

package catalog_test

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func BenchmarkLoad(b *testing.B) {
	for _, c := range []struct{ name, path string }{
		{"JSON", "community"}, {"YAML", "catalogs/v4.20"}, {"YAMLWithManifests", "catalogs/v4.16"}, {"BundleDirectories", "bundles"},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkLoad(b, testfiles.Real(b, c.path)) })
	}
}

func BenchmarkLoadUnchanged(b *testing.B) {
	source := catalog.NewSource("main", testfiles.Real(b, "community"))
	first, err := source.Load(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if c, err := source.Load(b.Context()); c != first {
			b.Fatalf("got another catalog, and the error %v", err)
		}
	}
}

// benchmarkLoad also reports CPU time, and the heap that the catalog keeps.
func benchmarkLoad(b *testing.B, path string) *catalog.Catalog {
	b.ReportAllocs()
	before := liveHeap()
	var c *catalog.Catalog
	start := cpuTime(b)
	for b.Loop() {
		var err error
		if c, err = catalog.Load(b.Context(), "main", path); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(liveHeap()-before, "kept-MiB")
	return c
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the first only ages what is pooled
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}
