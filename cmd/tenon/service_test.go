package main

import (
	"context"
	"strings"
	"testing"
)

// stuckWriter interrupts the command at its first output, and never takes that.
type stuckWriter struct {
	interrupt func()
	released  <-chan struct{}
}

func (w stuckWriter) Write([]byte) (int, error) {
	w.interrupt()
	<-w.released
	return 0, context.Canceled
}

func TestInterruptStopsOutput(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stderr strings.Builder
	status := run(ctx, []string{"resolve", "nothing", "-o", "yaml"}, strings.NewReader(""), stuckWriter{interrupt, t.Context().Done()}, &stderr)
	if status != exitFailed || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("status %d, with %q", status, stderr.String())
	}
}
