package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newSolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "solve -f FILE",
		Short: "Solve a bare problem of variables and constraints",
		Long: `Solve a bare problem of variables and constraints, in deppy's terms. No catalog
is read. The exit status is 1 if there is no solution.`,
		Example: `  echo '{"variables": [{"id": "a", "constraints": [{"mandatory": {}}]}]}' | tenon solve -f -`,
		Args:    arguments(0, 0),
	}
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	file := cmd.Flags().StringP("file", "f", "", "read the problem from a JSON or YAML `FILE`, or - for standard input")
	target := serviceFlags{withoutCatalogs: true}
	target.register(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *file == "" {
			return errors.New("name a problem with -f FILE, or -f - for standard input")
		}
		req, in := &tenonv1.SolveRequest{}, &inputs{stdin: cmd.InOrStdin()}
		if err := in.decode(*file, req); err != nil {
			return err
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			resp, err := svc.Solve(ctx, req)
			if err != nil {
				return err
			}
			return cmp.Or(show(cmd.OutOrStdout(), output.value, resp, render.Solution), unmetIf(len(resp.Conflicts) > 0))
		})
	}
	return cmd
}
