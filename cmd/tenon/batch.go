package main

import (
	"bufio"
	"cmp"
	"context"

	"github.com/spf13/cobra"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	linesAhead   = 1024 // how far reading may run ahead of writing
	answersAhead = 32   // how many answers may be encoded at once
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
	turns := make(chan *outputLine, linesAhead)
	answers := make(chan *outputLine, answersAhead)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	recv := func() (*tenonv1.ResolveBatchRequest, error) {
		for {
			item, failure, err := items.next()
			if err == nil {
				err = put(ctx, turns, w.start(failure))
			}
			if err != nil || failure == nil {
				return item, err
			}
		}
	}
	var failure error
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		failure = svc.ResolveBatch(ctx, recv, func(answer *tenonv1.ResolveBatchResponse) error { return put(ctx, answers, w.start(answer)) })
	}()

	err := w.writeAll(turns, answers, finished)
	cancel()
	<-finished
	return cmp.Or(err, failure, error(w.worst))
}

func put(ctx context.Context, to chan<- *outputLine, line *outputLine) error {
	select {
	case to <- line:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
