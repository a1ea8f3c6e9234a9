package main

import (
	"strings"
	"testing"
	"time"
)

func TestMeterDrawsOneLineAndErasesIt(t *testing.T) {
	for ticks, want := range []string{"", clearLine + `load\u001b: 25 of 200 (12%), 1.5s` + clearLine} {
		var screen strings.Builder
		m := &meter{w: &screen, width: 80}
		m.report("load\x1b", 25, 200)
		start, clock, stop := time.Now(), make(chan time.Time), make(chan struct{})
		go func() {
			for range ticks {
				clock <- start.Add(1500 * time.Millisecond)
			}
			close(stop)
		}()
		if m.run(start, clock, stop); screen.String() != want {
			t.Errorf("after %d ticks: got %q, want %q", ticks, screen.String(), want)
		}
	}
}
