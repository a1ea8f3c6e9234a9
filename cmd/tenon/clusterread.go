package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/internal/kube"
	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// readFlags say how to read any number of clusters.
type readFlags struct {
	kubeconfig string
	options    cluster.Options
	sources    []string
}

func (r *readFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&r.kubeconfig, "kubeconfig", "", "read the live cluster of this kubeconfig `FILE`")
	flags.StringVarP(&r.options.Namespace, "namespace", "n", "", "count as installed only what is in this `NAMESPACE`, or on a hub's managed cluster of that name (default: all)")
	flags.BoolVar(&r.options.Helm, "helm", false, "also read a live cluster's Helm releases, from their Secrets")
	flags.StringSliceVar(&r.sources, "catalog-source", nil, "say which catalog an OLM CatalogSource is, as `SOURCE=NAME` or NAMESPACE/SOURCE=NAME (repeatable; default: the one of its name)")
	flags.StringSliceVar(&r.options.IgnoreGroups, "ignore-group", nil, "go on without this API `GROUP` if its discovery fails (repeatable)")
}

// parse completes the options, before any cluster is read.
func (r *readFlags) parse(flags *pflag.FlagSet) error {
	// Where --timeout is for answers, it may lengthen a read, but does not shorten one.
	if timeout, _ := flags.GetDuration("timeout"); timeout > limits.ReadTime {
		r.options.Timeout = timeout
	}
	sources, err := parseCatalogSources(r.sources)
	r.options.Catalogs = map[string]string{}
	for _, source := range sources {
		r.options.Catalogs[path.Join(source.Namespace, source.Name)] = source.Catalog
	}
	return err
}

// readLive reads the cluster of a kubeconfig context, or of the current one.
func (r *readFlags) readLive(ctx context.Context, name string) (*cluster.Snapshot, error) {
	config, err := kube.LoadConfig(r.kubeconfig, name)
	if err != nil {
		return nil, err
	}
	snapshot, err := cluster.Read(ctx, config, r.options)
	if _, ok := errors.AsType[*kube.DiscoveryError](err); ok {
		err = fmt.Errorf("%w\nTo go on without a group, name it with --ignore-group", err)
	}
	return snapshot, err
}

func (r *readFlags) readSaved(ctx context.Context, in *inputs, path string) (*cluster.Snapshot, error) {
	if path != stdinPath {
		return cluster.ReadFiles(ctx, path, r.options)
	}
	stdin, err := in.open(path)
	if err != nil {
		return nil, err
	}
	return cluster.ReadStream(ctx, inputName(path), stdin, r.options)
}

// parseObjects reads [NAME=]PATH. A path that exists may have an equals sign.
func parseObjects(value string) (name, path string, _ error) {
	name, path, named := strings.Cut(value, "=")
	if _, err := os.Stat(value); err == nil || !named {
		name, path = inputName(value), value
	}
	if name == "" || path == "" {
		return "", "", fmt.Errorf("--objects %q is not PATH or NAME=PATH", value)
	}
	return name, path, nil
}

// scopeFlags say which one scope to read.
type scopeFlags struct {
	readFlags
	context, objects string
}

func (s *scopeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.context, "context", "", "read the live cluster of this kubeconfig context `NAME`")
	flags.StringVar(&s.objects, "objects", "", "read the objects that kubectl or a must-gather saved in this `PATH`, a file or a folder")
	s.readFlags.register(flags)
}

func (s *scopeFlags) read(cmd *cobra.Command, in *inputs) (*cluster.Scope, error) {
	if err := s.parse(cmd.Flags()); err != nil {
		return nil, err
	}
	snapshot, err := s.snapshot(cmd, in)
	if err != nil {
		return nil, err
	}
	scope, err := snapshot.Scope()
	if errors.Is(err, cluster.ErrSeveralScopes) {
		err = fmt.Errorf("%w\nName one with --namespace, or see them all with 'tenon status'", err)
	}
	return scope, err
}

func (s *scopeFlags) snapshot(cmd *cobra.Command, in *inputs) (*cluster.Snapshot, error) {
	live, err := rivalWins(cmd.Flags(), "objects", "live", "kubeconfig", "context")
	if err != nil {
		return nil, err
	}
	ctx, done := showProgress(cmd.Context(), cmd.ErrOrStderr(), "reading the cluster")
	defer done()
	if live || s.objects == "" {
		return s.readLive(ctx, s.context)
	}
	_, path, err := parseObjects(s.objects)
	if err != nil {
		return nil, err
	}
	return s.readSaved(ctx, in, path)
}

func printWarnings(cmd *cobra.Command, warnings []*tenonv1.Warning) {
	for _, w := range warnings {
		printMessage(cmd.ErrOrStderr(), "warning: "+w.Message)
	}
}
