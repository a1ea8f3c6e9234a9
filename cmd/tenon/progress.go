package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/progress"
	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	redrawEvery = 200 * time.Millisecond // so quick work shows nothing
	clearLine   = "\r\x1b[K"
)

// showProgress keeps one line of a terminal up to date with the work of the
// returned context, until done erases it. Anywhere else it shows nothing.
func showProgress(ctx context.Context, w io.Writer, what string) (_ context.Context, done func()) {
	width, ok := terminalWidth(w)
	if !ok {
		return ctx, func() {}
	}
	m := &meter{w: w, width: cmp.Or(width, 80), what: what}
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(redrawEvery)
		defer ticker.Stop()
		m.run(time.Now(), ticker.C, stop)
	})
	return progress.With(ctx, m.report), func() {
		close(stop)
		drawing.Wait()
	}
}

type meter struct {
	w     io.Writer
	width int

	mu          sync.Mutex
	what        string
	done, total int
}

func (m *meter) report(what string, done, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.what, m.done, m.total = what, done, total
}

func (m *meter) run(start time.Time, ticks <-chan time.Time, stop <-chan struct{}) {
	for drawn := false; ; drawn = true {
		select {
		case now := <-ticks:
			fmt.Fprint(m.w, clearLine, text.Clip(m.line(now.Sub(start)), m.width-1))
		case <-stop:
			if drawn {
				fmt.Fprint(m.w, clearLine)
			}
			return
		}
	}
}

func (m *meter) line(elapsed time.Duration) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	line := render.Line(m.what)
	if m.total > 0 {
		line += fmt.Sprintf(": %d of %d (%d%%)", m.done, m.total, 100*int64(m.done)/int64(m.total))
	} else if m.done > 0 {
		line += fmt.Sprintf(": %d", m.done)
	}
	return fmt.Sprintf("%s, %.1fs", line, elapsed.Seconds())
}
