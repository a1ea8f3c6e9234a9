package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenon-resolver/tenon/internal/progress"
)

func TestMeterDrawsOneLineAndErasesIt(t *testing.T) {
	for ticks, want := range []string{"", clearLine + `load\u001b: 25 of 200 (12%), 0.2s` + clearLine} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			ctx, done := drawProgress(t.Context(), &screen, 80, "start")
			progress.From(ctx)("load\x1b", 25, 200)
			time.Sleep(time.Duration(ticks)*redrawEvery + redrawEvery/2)
			if done(); screen.String() != want {
				t.Errorf("after %d ticks: got %q, want %q", ticks, screen.String(), want)
			}
		})
	}
}
