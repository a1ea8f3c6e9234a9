package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/survey"
	"github.com/tenon-resolver/tenon/internal/kube"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

const (
	// parallelReads bounds the live clusters that are read at once.
	parallelReads = 16
	// surveyGCPercent is the default of GOGC while surveying. Plans are garbage at once,
	// and each collection marks the whole catalog.
	surveyGCPercent = 400
)

// fleetFlags name any number of clusters.
type fleetFlags struct {
	readFlags
	versionFlags
	contexts, objects []string
	file              string
	current           bool

	clusters []fleetCluster // all but those of file
	in       *inputs
}

// fleetCluster is a cluster that is yet to be read.
type fleetCluster struct {
	name string
	read func(context.Context) (*cluster.Snapshot, error)
	live bool
}

func (f *fleetFlags) register(all *pflag.FlagSet) {
	flags := new(pflag.FlagSet)
	defer addGroup(all, "Cluster flags", flags)
	flags.BoolVar(&f.current, "live", false, "read the live cluster that kubectl would (default: if no other is named)")
	flags.StringArrayVar(&f.contexts, "context", nil, "read the live cluster of this kubeconfig context `NAME` (repeatable)")
	flags.StringArrayVar(&f.objects, "objects", nil, "read the objects that kubectl or a must-gather saved in a file or a folder, as `PATH` or NAME=PATH (repeatable)")
	flags.StringVarP(&f.file, "file", "f", "", "read clusters from a `FILE` of lines, as 'tenon batch' does, or - for standard input")
	f.readFlags.register(flags)
	f.versionFlags.register(flags)
}

// check finds the faults of the flags, before any catalog is loaded.
func (f *fleetFlags) check(cmd *cobra.Command) error {
	if err := f.parse(cmd.Flags()); err != nil {
		return err
	}
	if _, err := model.NewCluster(f.withVersions(nil)); err != nil {
		return err
	}
	f.in = &inputs{stdin: cmd.InOrStdin()}
	if slices.Contains(f.contexts, "") {
		return errors.New("--context is empty")
	}
	addLive := func(name, kubeContext string) {
		f.clusters = append(f.clusters, fleetCluster{name, func(ctx context.Context) (*cluster.Snapshot, error) { return f.readLive(ctx, kubeContext) }, true})
	}
	if f.current || len(f.contexts) == 0 && (cmd.Flags().Changed("kubeconfig") || len(f.objects) == 0 && f.file == "") {
		addLive(cmp.Or(kube.CurrentContext(f.kubeconfig), "this cluster"), "")
	}
	for _, name := range f.contexts {
		addLive(name, name)
	}
	for _, value := range f.objects {
		name, path, err := parseObjects(value)
		if err != nil {
			return err
		}
		in := &inputs{}
		if path == stdinPath {
			in.stdin, f.in.stdin = f.in.stdin, nil
		}
		f.clusters = append(f.clusters, fleetCluster{name: name, read: func(ctx context.Context) (*cluster.Snapshot, error) { return f.readSaved(ctx, in, path) }})
	}
	named := map[string]bool{}
	for _, c := range f.clusters {
		if named[c.name] {
			return fmt.Errorf("two clusters are named %q", c.name)
		}
		named[c.name] = true
	}
	if len(f.clusters) == 0 {
		return needs(cmd.Flags(), "--context or --objects", "namespace", "helm", "catalog-source", "ignore-group")
	}
	return nil
}

// surveyed is what one cluster came to.
type surveyed struct {
	name     string
	rows     []survey.Row
	failures []string
	warnings []string
}

// survey reads and judges the clusters in parallel, and reports them in their order.
func (f *fleetFlags) survey(ctx context.Context, cmd *cobra.Command, svc service) (*survey.Report, error) {
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(surveyGCPercent))
	}
	results, err := f.surveyAll(ctx, cmd, svc)
	if err != nil {
		return nil, err
	}
	report := &survey.Report{Packages: []survey.Row{}, Clusters: len(results)}
	for _, c := range results {
		report.Packages = append(report.Packages, c.rows...)
		for _, message := range c.failures {
			report.Errors = append(report.Errors, survey.Failure{Cluster: c.name, Message: message})
		}
		slices.Sort(c.warnings)
		for _, message := range slices.Compact(c.warnings) {
			printMessage(cmd.ErrOrStderr(), "warning: "+c.name+": "+message)
		}
	}
	return report, nil
}

func (f *fleetFlags) surveyAll(ctx context.Context, cmd *cobra.Command, svc service) (results []*surveyed, err error) {
	const what = "surveying clusters"
	ctx, done := showProgress(ctx, cmd.ErrOrStderr(), what)
	defer done()
	total, finished := len(f.clusters), atomic.Int64{}
	if f.file != "" {
		total = 0 // not known
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	start := func(name string, work func(*surveyed) error) {
		c := &surveyed{name: name}
		results = append(results, c)
		group.Go(func() error {
			err := work(c)
			progress.From(ctx)(what, int(finished.Add(1)), total)
			return cmp.Or(ctx.Err(), err)
		})
	}
	resolve := func(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		cores <- struct{}{} // or a solve would spend its time waiting for one
		defer func() { <-cores }()
		return svc.Resolve(ctx, req)
	}
	for _, one := range f.clusters {
		start(one.name, func(c *surveyed) error {
			snapshot, err := readOne(ctx, one, cores)
			if err != nil {
				c.failures = append(c.failures, err.Error())
				return nil
			}
			return f.addScopes(ctx, c, resolve, snapshot)
		})
	}
	if f.file != "" {
		err = eachRequest(f.in, f.file, func(id string, req *tenonv1.ResolveRequest, fault error) error {
			start(id, func(c *surveyed) error {
				if fault != nil {
					c.failures = append(c.failures, fault.Error())
					return nil //nolint:nilerr // a bad line fails only its own cluster
				}
				return f.add(ctx, c, resolve, "", req)
			})
			return ctx.Err()
		})
	}
	return results, cmp.Or(group.Wait(), err)
}

// readOne takes a core for saved objects. A live read mostly waits.
func readOne(ctx context.Context, c fleetCluster, cores chan struct{}) (*cluster.Snapshot, error) {
	if !c.live {
		cores <- struct{}{}
		defer func() { <-cores }()
	}
	return c.read(ctx)
}

// addScopes surveys a cluster's scopes in parallel, since a hub has one for each of its fleet.
func (f *fleetFlags) addScopes(ctx context.Context, c *surveyed, resolve survey.Resolve, snapshot *cluster.Snapshot) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var parts []*surveyed
	for scope, err := range snapshot.Scopes() {
		if ctx.Err() != nil {
			break
		}
		part := &surveyed{name: c.name}
		if parts = append(parts, part); err == nil && scope.NoNamespace {
			err = noNamespace(scope.Namespace)
		}
		if err != nil {
			part.failures = []string{err.Error()}
			continue
		}
		for _, w := range scope.Warnings {
			c.warnings = append(c.warnings, w.Message)
		}
		scope.Cluster.Neighbors = survey.DistinctNeighbors(scope.Cluster.Neighbors)
		group.Go(func() error {
			return f.add(ctx, part, resolve, scope.Namespace, &tenonv1.ResolveRequest{Cluster: scope.Cluster, Policy: scope.Policy})
		})
	}
	err := group.Wait()
	for _, part := range parts {
		c.rows, c.failures = append(c.rows, part.rows...), append(c.failures, part.failures...)
	}
	return err
}

// add surveys one scope. It fails only if no other would fare better.
func (f *fleetFlags) add(ctx context.Context, c *surveyed, resolve survey.Resolve, namespace string, req *tenonv1.ResolveRequest) error {
	req.Cluster = f.withVersions(req.Cluster)
	rows, err := survey.Rows(ctx, resolve, req)
	switch {
	case ctx.Err() != nil || errors.Is(err, errUnavailable):
		return cmp.Or(ctx.Err(), err)
	case err != nil && namespace != "":
		c.failures = append(c.failures, "namespace "+namespace+": "+sentence(err))
	case err != nil:
		c.failures = append(c.failures, sentence(err))
	}
	for _, row := range rows {
		row.Cluster, row.Namespace = c.name, namespace
		c.rows = append(c.rows, row)
	}
	return nil
}
