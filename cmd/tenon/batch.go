package main

import (
	"bufio"
	"context"
	"errors"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	linesAhead   = 1024 // how far reading may run ahead of writing
	answersAhead = 16
)

func newBatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch",
		Short: "Plan a fleet: JSON Lines in, JSON Lines out",
		Long: `Plan a fleet. Each line of input is {"id": ..., "request": ...}. Each line of
output is {"id": ..., "response": ...} or {"id": ..., "error": ...}, in the same
order. A bad line fails only itself. The exit status is the worst of the items'.`,
		Example: `  echo '{"id": "east", "request": {"installs": [{"package": "storefront"}]}}' | tenon batch`,
		Args:    arguments(0, 0),
	}
	output := outputFlag(cmd, formatJSON, formatText)
	path := cmd.Flags().StringP("file", "f", stdinPath, "read the items from this `FILE`")
	var target serviceFlags
	target.register(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		file, err := (&inputs{stdin: cmd.InOrStdin()}).open(*path)
		if err != nil {
			return err
		}
		defer file.Close()
		return target.with(cmd, func(ctx context.Context, svc service) error {
			return runBatch(ctx, svc, newItemReader(*path, file), &answerWriter{out: bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10), format: output.value})
		})
	}
	return cmd
}

// runBatch sends the readable lines to the service, and writes its answers and
// the errors of the other lines in the order of the input.
func runBatch(ctx context.Context, svc service, items *itemReader, w *answerWriter) error {
	// Each line takes a turn: its own error, or nil for the service's next answer.
	turns := make(chan *tenonv1.ResolveBatchResponse, linesAhead)
	answers := make(chan *tenonv1.ResolveBatchResponse, answersAhead)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	recv := func() (*tenonv1.ResolveBatchRequest, error) {
		for {
			item, failure, err := items.next()
			if err == nil {
				err = put(ctx, turns, failure)
			}
			if err != nil || failure == nil {
				return item, err
			}
		}
	}
	finished := make(chan struct{})
	var group errgroup.Group
	group.Go(func() error {
		defer close(finished)
		return svc.ResolveBatch(ctx, recv, func(answer *tenonv1.ResolveBatchResponse) error { return put(ctx, answers, answer) })
	})

	unanswered, err := w.writeAll(turns, answers, finished)
	cancel()
	switch failure := group.Wait(); {
	case err != nil:
		return err
	case failure != nil:
		return failure
	case unanswered:
		return errors.New("the server ended the batch early")
	}
	return w.worst
}

func put(ctx context.Context, to chan<- *tenonv1.ResolveBatchResponse, m *tenonv1.ResolveBatchResponse) error {
	select {
	case to <- m:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// answerWriter prints answers, and keeps the worst of their exit statuses.
type answerWriter struct {
	out    *bufio.Writer
	format string
	worst  exitStatus
}

// writeAll writes a line for each turn until the service has finished, and
// reports whether that left a turn without its answer.
func (w *answerWriter) writeAll(turns, answers <-chan *tenonv1.ResolveBatchResponse, finished <-chan struct{}) (unanswered bool, err error) {
	for {
		answer, ok := w.take(turns, finished)
		if ok && answer == nil {
			answer, ok = w.take(answers, finished)
			unanswered = !ok
		}
		if !ok {
			return unanswered, w.out.Flush()
		}
		if err := w.write(answer); err != nil {
			return false, err
		}
	}
}

// take returns the next of from, unless there will be none. It flushes before
// it waits, so that a caller can send a line and wait for its answer.
func (w *answerWriter) take(from <-chan *tenonv1.ResolveBatchResponse, finished <-chan struct{}) (*tenonv1.ResolveBatchResponse, bool) {
	if len(from) == 0 && w.out.Flush() != nil {
		return nil, false // the writer keeps its error
	}
	select {
	case m := <-from:
		return m, true
	case <-finished:
		if len(from) == 0 {
			return nil, false
		}
		return <-from, true
	}
}

func (w *answerWriter) write(answer *tenonv1.ResolveBatchResponse) error {
	resp := answer.GetResponse()
	if resp == nil {
		w.worst = exitFailed
	} else if resp.Outcome != tenonv1.Outcome_OUTCOME_COMPLETE {
		w.worst = max(w.worst, exitUnmet)
	}
	if w.format == formatJSON {
		return render.JSONLine(w.out, answer)
	}
	return render.BatchLine(w.out, answer)
}
