package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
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
	return drawProgress(ctx, w, cmp.Or(width, 80), what)
}

func drawProgress(ctx context.Context, w io.Writer, width int, what string) (_ context.Context, done func()) {
	var latest atomic.Pointer[stage]
	latest.Store(&stage{what: what})
	start, ticks, stop := time.Now(), time.Tick(redrawEvery), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for erase := ""; ; erase = clearLine {
			select {
			case <-ticks:
				fmt.Fprint(w, clearLine, text.Clip(latest.Load().line(time.Since(start)), width-1))
			case <-stop:
				fmt.Fprint(w, erase)
				return
			}
		}
	})
	return progress.With(ctx, func(what string, done, total int) { latest.Store(&stage{what, done, total}) }), func() {
		close(stop)
		drawing.Wait()
	}
}

// stage is how far some work is.
type stage struct {
	what        string
	done, total int
}

func (s stage) line(elapsed time.Duration) string {
	line := render.Line(s.what)
	if s.total > 0 {
		line += fmt.Sprintf(": %d of %d (%d%%)", s.done, s.total, 100*int64(s.done)/int64(s.total))
	} else if s.done > 0 {
		line += fmt.Sprintf(": %d", s.done)
	}
	return fmt.Sprintf("%s, %.1fs", line, elapsed.Seconds())
}
