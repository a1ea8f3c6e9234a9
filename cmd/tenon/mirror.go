package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/mirror"
	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const formatImages = "images"

func newMirrorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mirror [PACKAGE[@RANGE]...]",
		Short: "Print the catalog or the images that a disconnected site needs",
		Long: `Plan as resolve does, and print a file-based catalog with only the bundles of the
plan and of what is installed, and those that join their channels. On it, the same
request gives the same steps. The exit status is 1 unless every plan is complete.`,
		Example: `  tenon mirror storefront > catalog/catalog.json
  tenon mirror --upgrade-all --cluster cluster.yaml --catalog main=./catalog -o images
  tenon mirror --fleet fleet.jsonl --catalog main=./catalog`,
	}
	var (
		request requestFlags
		target  serviceFlags
	)
	output := outputFlag(cmd, formatJSON, formatImages)
	fleet := cmd.Flags().String("fleet", "", "cover every request in this `FILE` of batch lines")
	only := cmd.Flags().String("only", "", "print only what comes from this `CATALOG`")
	own := flagNames(cmd.Flags())
	request.register(cmd)
	requestFlagNames := slices.DeleteFunc(flagNames(cmd.Flags()), func(name string) bool { return slices.Contains(own, name) })
	target.register(cmd.Flags())
	cmd.ValidArgsFunction = target.completePackages

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmpty(cmd.Flags(), "fleet", "only"); err != nil {
			return err
		}
		var items []*tenonv1.ResolveBatchRequest
		var err error
		if *fleet == "" {
			items = []*tenonv1.ResolveBatchRequest{{}}
			items[0].Request, err = request.build(cmd, args, output.value)
		} else if len(args) > 0 || slices.ContainsFunc(requestFlagNames, cmd.Flags().Changed) {
			err = errors.New("--fleet has whole requests, so it takes no package, and no flag of a request or a cluster")
		} else {
			items, err = readFleet(&inputs{stdin: cmd.InOrStdin()}, *fleet)
		}
		if err != nil {
			return err
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			if *only != "" {
				if _, err := svc.ListPackages(ctx, &tenonv1.ListPackagesRequest{Catalog: *only}); err != nil {
					return fmt.Errorf("--only: %s", sentence(err))
				}
			}
			result, complete, err := mirrorAll(ctx, svc, items, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if err := request.noteIdleVia(ctx, cmd.ErrOrStderr(), svc, items[0].Request); err != nil {
				return err
			}
			if *only != "" {
				result.Catalogs = slices.DeleteFunc(result.Catalogs, func(c *mirror.Catalog) bool { return c.Name != *only })
			}
			return cmp.Or(showMirror(cmd, output.value, result.Catalogs), unmetIf(!complete || !result.Faithful))
		})
	}
	return cmd
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

// readFleet fails on any bad line: a mirror that quietly lacks a cluster is of no use there.
func readFleet(in *inputs, path string) (items []*tenonv1.ResolveBatchRequest, _ error) {
	err := eachRequest(in, path, func(id string, req *tenonv1.ResolveRequest, fault error) error {
		items = append(items, &tenonv1.ResolveBatchRequest{Id: id, Request: req})
		return fault
	})
	if err == nil && items == nil {
		err = fmt.Errorf("%s has no request", inputName(path))
	}
	return items, err
}

// mirrorAll mirrors some requests, and writes its notes to stderr.
func mirrorAll(ctx context.Context, svc service, items []*tenonv1.ResolveBatchRequest, stderr io.Writer) (_ *mirror.Result, complete bool, _ error) {
	m, complete := mirror.New(svc), true
	for _, item := range items {
		prefix := ""
		if item.Id != "" {
			prefix = text.Printable(item.Id) + ": "
		}
		item.Request.Explain = tenonv1.Explain_EXPLAIN_NONE
		resp, err := m.Add(ctx, item.Id, item.Request)
		if err != nil {
			return nil, false, errors.New(prefix + sentence(err))
		}
		if resp.Outcome == tenonv1.Outcome_OUTCOME_COMPLETE {
			continue
		}
		complete = false
		var unmet []string
		for _, p := range resp.Packages {
			if p.State == tenonv1.State_STATE_BLOCKED || p.Reason == tenonv1.ReasonHeldBack {
				unmet = append(unmet, fmt.Sprintf("%s (%s)", text.Printable(p.Package), p.Reason))
			}
		}
		printMessage(stderr, prefix+"the plan is not complete; 'tenon resolve' explains "+cmp.Or(text.List(unmet, "and", 8), "why"))
	}
	result, err := m.Finish(ctx)
	if err != nil {
		return nil, false, err
	}
	for _, note := range result.Notes {
		printMessage(stderr, note)
	}
	return result, complete, nil
}

// showMirror prints catalogs as one.
func showMirror(cmd *cobra.Command, format string, catalogs []*mirror.Catalog) error {
	var documents []json.RawMessage
	var names []string
	homes := map[string]string{}
	for _, c := range catalogs {
		documents, names = append(documents, c.Documents...), append(names, c.Name)
		for _, name := range c.Packages {
			if homes[name] != "" && format == formatJSON {
				return fmt.Errorf("%s is needed from both catalog %s and catalog %s: mirror each by itself, with --only", text.Printable(name), homes[name], c.Name)
			}
			homes[name] = c.Name
		}
	}
	if format == formatJSON {
		if len(names) > 1 {
			printMessage(cmd.ErrOrStderr(), "the catalogs "+text.List(names, "and", len(names))+" are printed as one; --only keeps them apart")
		}
		return render.JSONDocuments(cmd.OutOrStdout(), documents)
	}
	images, err := mirror.Images(documents)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, image := range images {
		fmt.Fprintln(out, render.Line(image))
	}
	return out.Flush()
}
