package main

import (
	"context"
	"sync"
	"time"
)

// watchdog ends a stream whose server keeps it waiting too long for one answer.
// A stream as a whole may take any time, and so may its input and its output.
type watchdog struct {
	timeout time.Duration
	cancel  context.CancelCauseFunc

	mu        sync.Mutex
	timer     *time.Timer
	owed      int  // answers
	listening bool // the client is waiting for the server, not for its own output
}

// newWatchdog returns a context that ends with cause if the watchdog fires.
// The server starts out owing one answer.
func newWatchdog(ctx context.Context, timeout time.Duration, cause error) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watchdog{timeout: timeout, cancel: cancel, owed: 1, listening: true}
	w.timer = time.AfterFunc(timeout, func() { cancel(cause) })
	return ctx, w
}

// owe adds to the number of answers that the server owes.
func (w *watchdog) owe(answers int) {
	w.update(func() { w.owed += answers })
}

// pause stops the clock while f runs, and starts it afresh afterwards.
func (w *watchdog) pause(f func() error) error {
	w.update(func() { w.listening = false })
	defer w.update(func() { w.listening = true })
	return f()
}

func (w *watchdog) stop() {
	w.update(func() { w.listening = false })
	w.cancel(nil)
}

func (w *watchdog) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	waited := w.listening && w.owed > 0
	change()
	if waits := w.listening && w.owed > 0; !waits {
		w.timer.Stop()
	} else if !waited {
		w.timer.Reset(w.timeout)
	}
}
