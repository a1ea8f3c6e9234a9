package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/cmd/tenon/internal/survey"
	"github.com/tenon-resolver/tenon/internal/text"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say what is stuck, broken or behind, on one cluster or a fleet",
		Long: `Say how each package of each cluster stands against the catalogs: stuck, not
working, stranded, behind or current. With no cluster named, it reads the one that
kubectl would. It changes nothing.

The exit status is 2 if a cluster cannot be read, else 1 if a package is worse
than Behind.`,
		Example: `  tenon status --catalog operatorhubio-catalog=oci://quay.io/operatorhubio/catalog:latest
  tenon status --catalog main=./catalog --context east --context west --helm
  tenon status --catalog main=./catalog --objects prod=./must-gather --fail-on Stuck,Stranded`,
		Args: arguments(0, 0),
	}
	var (
		clusters fleetFlags
		target   serviceFlags
	)
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	failOn := cmd.Flags().StringSlice("fail-on", nil, "exit with 1 for a package in this `STATE`, and for no other (repeatable)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(stateNames(), cobra.ShellCompDirectiveNoFileComp)))
	clusters.register(cmd.Flags())
	target.register(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		fails, err := failingStates(*failOn)
		if err != nil {
			return err
		}
		if err := clusters.check(cmd); err != nil {
			return err
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			report, err := clusters.survey(ctx, cmd, svc)
			if err != nil {
				return err
			}
			switch out := cmd.OutOrStdout(); output.value {
			case formatJSON:
				err = render.StatusJSON(out, report)
			case formatYAML:
				err = render.StatusYAML(out, report)
			default:
				page := &render.Page{Style: styleOf(out)}
				render.Status(page, report)
				err = page.Print(out)
			}
			hasState := func(is func(survey.State) bool) bool {
				return slices.ContainsFunc(report.Packages, func(row survey.Row) bool { return is(row.State) })
			}
			if len(clusters.clusters) > 0 && hasState(func(s survey.State) bool { return s == survey.NotInCatalog }) {
				printMessage(cmd.ErrOrStderr(), catalogAdvice(cmd))
			}
			switch {
			case err != nil:
				return err
			case len(report.Errors) > 0:
				return exitFailed
			}
			return unmetIf(hasState(fails))
		})
	}
	return cmd
}

// catalogAdvice says why the packages of a cluster may be in no catalog.
func catalogAdvice(cmd *cobra.Command) string {
	if !given(cmd.Flags(), "catalog") && !given(cmd.Flags(), "server") {
		return "only the demo catalog was searched: name yours with --catalog NAME=REF"
	}
	return "an operator is looked for in the catalog with the name of its source; --catalog-source SOURCE=NAME gives another"
}

func stateNames() (names []string) {
	for _, state := range survey.States {
		names = append(names, string(state))
	}
	return names
}

// failingStates reads --fail-on.
func failingStates(typed []string) (func(survey.State) bool, error) {
	if len(typed) == 0 {
		return survey.State.NeedsAttention, nil
	}
	failing := map[survey.State]bool{}
	for _, name := range typed {
		i := slices.IndexFunc(survey.States, func(s survey.State) bool { return strings.EqualFold(string(s), strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("--fail-on %q is not a state: it must be %s", name, text.List(stateNames(), "or", len(survey.States)))
		}
		failing[survey.States[i]] = true
	}
	return func(s survey.State) bool { return failing[s] }, nil
}
