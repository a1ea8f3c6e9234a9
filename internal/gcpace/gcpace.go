// Package gcpace makes the garbage collector run less often while the heap is small.
//
// Each collection marks the whole of the catalogs, and by default one starts
// whenever requests have allocated as much again: every few hundred requests.
// A high GOGC would mend that, but multiply a large heap too.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	headroom   = 64 << 20 // bytes of garbage to allow between collections
	minPercent = 100      // Go's default
	maxPercent = 400
)

// Start paces the collector for the rest of the process, unless GOGC is set.
// GOMEMLIMIT still applies.
func Start() {
	if os.Getenv("GOGC") == "" {
		adjust(0)
	}
}

// adjust sets the pace, and runs again after the next collection.
func adjust(current int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	next := percent(live[0].Value.Uint64())
	if next != current {
		debug.SetGCPercent(next)
	}
	runtime.AddCleanup(new(*byte), adjust, next)
}

// percent moves in steps, since each change stops the world.
func percent(live uint64) int {
	const step = 50
	return int(min(max(100*headroom/max(live, 1)/step*step, minPercent), maxPercent))
}
