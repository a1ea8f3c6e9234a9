package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/internal/cluster"
	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// liveFlags say which live cluster to read.
type liveFlags struct {
	options cluster.Options
	sources []string
}

func (l *liveFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&l.options.Kubeconfig, "kubeconfig", "", "read the live cluster of this kubeconfig `FILE`")
	flags.StringVar(&l.options.Context, "context", "", "read the live cluster of this kubeconfig context `NAME`")
	flags.StringVarP(&l.options.Namespace, "namespace", "n", "", "count as installed only what is in this `NAMESPACE` (default: all)")
	flags.StringSliceVar(&l.sources, "catalog-source", nil, "say which catalog an OLM CatalogSource is, as `SOURCE=NAME` or NAMESPACE/SOURCE=NAME (repeatable; default: the one of its name)")
	flags.StringSliceVar(&l.options.IgnoreGroups, "ignore-group", nil, "go on without this API `GROUP` if its discovery fails (repeatable)")
}

func (l *liveFlags) read(cmd *cobra.Command) (*tenonv1.Cluster, error) {
	l.options.Catalogs = map[string]string{}
	sources, err := parseCatalogSources(l.sources)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		l.options.Catalogs[source.Name] = source.Catalog
	}
	ctx, done := showProgress(cmd.Context(), cmd.ErrOrStderr(), "reading the cluster")
	defer done()
	facts, err := cluster.Read(ctx, l.options)
	if _, ok := errors.AsType[*cluster.DiscoveryError](err); ok {
		err = fmt.Errorf("%w\nTo go on without a group, name it with --ignore-group", err)
	}
	return facts, err
}

// clusterFlags take a cluster's facts from a file or from a live cluster.
type clusterFlags struct {
	file    string
	current bool
	live    liveFlags
	// noOperatorGroup is set by a read that shows none in the namespace.
	noOperatorGroup bool
}

func (c *clusterFlags) register(all *pflag.FlagSet) {
	flags := new(pflag.FlagSet)
	defer addGroup(all, "Cluster flags", flags)
	flags.StringVar(&c.file, "cluster", "", "read the cluster's facts from a `FILE`, such as 'tenon cluster' prints")
	flags.BoolVar(&c.current, "live", false, "read the live cluster that kubectl would")
	c.live.register(flags)
}

// read returns the cluster that the flags name, or nil. The flags in liveOnly
// are refused unless that is a live cluster.
func (c *clusterFlags) read(cmd *cobra.Command, in *inputs, liveOnly ...string) (*tenonv1.Cluster, error) {
	isLive := false
	for _, name := range []string{"live", "kubeconfig", "context"} {
		chosen, err := either(cmd.Flags(), "cluster", name)
		if err != nil {
			return nil, err
		}
		isLive = isLive || chosen == name
	}
	if isLive {
		return c.live.read(cmd)
	}
	if err := needs(cmd.Flags(), "--live, --kubeconfig or --context", append(liveOnly, "ignore-group")...); err != nil || c.file == "" {
		return nil, err
	}
	data, err := in.read(c.file)
	if err != nil {
		return nil, err
	}
	return decodeCluster(inputName(c.file), data)
}

// decodeCluster reads a bare cluster block, or the one of a request.
func decodeCluster(name string, data []byte) (*tenonv1.Cluster, error) {
	facts, req := &tenonv1.Cluster{}, &tenonv1.ResolveRequest{}
	bareErr := decode.Message(name, data, facts)
	if bareErr == nil {
		return facts, nil
	}
	err := decode.Message(name, data, req)
	if err == nil && req.Cluster != nil {
		return req.Cluster, nil
	}
	// Only the error for the form that was meant is of any help.
	if top, _ := decode.Values(name, data); err != nil && top.GetFields()["cluster"] != nil {
		return nil, err
	}
	return nil, bareErr
}

// overlay lays the facts of top over those of base. Labels and installed
// packages merge by name.
func overlay(base, top *tenonv1.Cluster) *tenonv1.Cluster {
	if base == nil || top == nil {
		return cmp.Or(top, base)
	}
	base.KubernetesVersion = cmp.Or(top.KubernetesVersion, base.KubernetesVersion)
	base.OpenshiftVersion = cmp.Or(top.OpenshiftVersion, base.OpenshiftVersion)
	if len(top.Apis) > 0 {
		base.Apis = top.Apis
	}
	if len(top.UnbackedApis) > 0 {
		base.UnbackedApis = top.UnbackedApis
	}
	if base.Labels == nil {
		base.Labels = map[string]string{}
	}
	maps.Copy(base.Labels, top.Labels)
	replaced := map[string]bool{}
	for _, p := range top.Installed {
		replaced[p.Package] = true
	}
	base.Installed = append(slices.DeleteFunc(base.Installed, func(p *tenonv1.InstalledPackage) bool { return replaced[p.Package] }), top.Installed...)
	return base
}
