package main

import (
	"bufio"
	"bytes"
	"sync"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// outputLine is an answer on its way out. Its text and err are set once encoding is done.
type outputLine struct {
	status   exitStatus
	encoding sync.WaitGroup
	text     bytes.Buffer
	err      error
}

// answerWriter prints answers, and keeps the worst of their exit statuses.
type answerWriter struct {
	out    *bufio.Writer
	format string
	worst  exitStatus
}

// start begins to encode an answer, if there is one. That can cost as much as
// resolving did, so it must not wait for the answer's turn.
func (w *answerWriter) start(answer *tenonv1.ResolveBatchResponse) *outputLine {
	if answer == nil {
		return nil
	}
	line := &outputLine{}
	if resp := answer.GetResponse(); resp == nil {
		line.status = exitFailed
	} else if resp.Outcome != tenonv1.Outcome_OUTCOME_COMPLETE {
		line.status = exitUnmet
	}
	line.encoding.Go(func() {
		if w.format == formatJSON {
			line.err = render.JSONLine(&line.text, answer)
		} else {
			line.err = render.BatchLine(&line.text, answer)
		}
	})
	return line
}

// writeAll writes a line for each turn until the service has finished.
func (w *answerWriter) writeAll(turns, answers <-chan *outputLine, finished <-chan struct{}) error {
	for {
		line, ok := w.take(turns, finished)
		if ok && line == nil {
			line, ok = w.take(answers, finished)
		}
		if !ok {
			return w.out.Flush()
		}
		line.encoding.Wait()
		if line.err != nil {
			return line.err
		}
		w.worst = max(w.worst, line.status)
		if _, err := line.text.WriteTo(w.out); err != nil {
			return err
		}
	}
}

// take returns the next of from, unless there will be none. It flushes before
// it waits, so that a caller can send a line and wait for its answer.
func (w *answerWriter) take(from <-chan *outputLine, finished <-chan struct{}) (*outputLine, bool) {
	if len(from) == 0 && w.out.Flush() != nil {
		return nil, false // the writer keeps its error
	}
	select {
	case line := <-from:
		return line, true
	case <-finished:
		if len(from) == 0 {
			return nil, false
		}
		return <-from, true
	}
}
