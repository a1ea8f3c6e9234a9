package gcpace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestPaceFollowsTheHeap(t *testing.T) {
	await := func(want uint64) {
		t.Helper()
		pace := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			runtime.GC()
			if metrics.Read(pace); pace[0].Value.Uint64() == want {
				return
			}
		}
		t.Fatalf("the pace is %d, want %d", pace[0].Value.Uint64(), want)
	}
	t.Setenv("GOGC", "")
	Start()
	await(maxPercent)
	large := make([]byte, 2*headroom)
	await(minPercent)
	runtime.KeepAlive(large)
	await(maxPercent)
}
