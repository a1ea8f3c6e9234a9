package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// clusterFlags take a cluster's facts from a file, from its objects or from a live cluster.
type clusterFlags struct {
	file string
	live scopeFlags
	versionFlags

	scope cluster.Scope // what read has read, if anything
}

func (c *clusterFlags) register(all *pflag.FlagSet) {
	flags := new(pflag.FlagSet)
	defer addGroup(all, "Cluster flags", flags)
	flags.StringVar(&c.file, "cluster", "", "read the cluster's facts from a `FILE`, such as 'tenon cluster' prints")
	flags.Bool("live", false, "read the live cluster that kubectl would")
	c.live.register(flags)
	c.versionFlags.register(flags)
}

// read returns the cluster that the flags name, or nil. The flags in readOnly are
// refused unless it is read from objects, live or saved.
func (c *clusterFlags) read(cmd *cobra.Command, in *inputs, readOnly ...string) (*tenonv1.Cluster, error) {
	hasObjects, err := rivalWins(cmd.Flags(), "cluster", "live", "kubeconfig", "context", "objects")
	if err != nil {
		return nil, err
	}
	if hasObjects {
		scope, err := c.live.read(cmd, in)
		if err != nil {
			return nil, err
		}
		c.scope = *scope
		return scope.Cluster, nil
	}
	if err := needs(cmd.Flags(), "--live, --kubeconfig or --context, or else --objects", append(readOnly, "ignore-group", "helm")...); err != nil || c.file == "" {
		return nil, err
	}
	data, err := in.read(c.file)
	if err != nil {
		return nil, err
	}
	facts, err := decodeCluster(inputName(c.file), data)
	if slices.ContainsFunc(facts.GetInstalled(), func(p *tenonv1.InstalledPackage) bool { return p.Installer == tenonv1.Installer_INSTALLER_OLM_V0 }) {
		c.scope.Policy = &tenonv1.Policy{Installer: tenonv1.Installer_INSTALLER_OLM_V0}
	}
	return facts, err
}

// versionFlags win over what a cluster or a file says.
type versionFlags struct{ kubernetes, openShift string }

func (v *versionFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&v.kubernetes, "kubernetes-version", "", "take the cluster to run this `VERSION` of Kubernetes")
	flags.StringVar(&v.openShift, "openshift-version", "", "take the cluster to run this `VERSION` of OpenShift")
}

// withVersions lays the versions that the flags give over facts, which may be nil.
func (v *versionFlags) withVersions(facts *tenonv1.Cluster) *tenonv1.Cluster {
	if v.kubernetes+v.openShift == "" {
		return facts
	}
	return overlay(facts, &tenonv1.Cluster{KubernetesVersion: v.kubernetes, OpenshiftVersion: v.openShift})
}

// complete gives a request the flags' versions, and the policy of the scope that was
// read where it has none of its own.
func (c *clusterFlags) complete(req *tenonv1.ResolveRequest, upgradesAll bool) error {
	upgradesAll = upgradesAll || req.GetPolicy().GetUpgrades() == tenonv1.Upgrades_UPGRADES_ALL
	if c.scope.NoNamespace && (upgradesAll || len(req.Removes) > 0) {
		return noNamespace(c.scope.Namespace)
	}
	req.Cluster, req.Policy = c.withVersions(req.Cluster), cmp.Or(req.Policy, &tenonv1.Policy{})
	req.Policy.Dependencies = cmp.Or(req.Policy.Dependencies, c.scope.Policy.GetDependencies())
	// That a cluster has ClusterExtensions does not say how a new package gets there.
	if installer := c.scope.Policy.GetInstaller(); installer != tenonv1.Installer_INSTALLER_OLM_V1 || upgradesAll && len(req.Installs) == 0 {
		req.Policy.Installer = cmp.Or(req.Policy.Installer, installer)
	}
	return nil
}

func noNamespace(name string) error { return fmt.Errorf("the cluster has no namespace %q", name) }

// warn shows the warnings of the read on standard error.
func (c *clusterFlags) warn(cmd *cobra.Command) { printWarnings(cmd, c.scope.Warnings) }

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

// overlay lays the facts of top over those of base. Labels, and what is installed
// or requested, merge by name. It changes both.
func overlay(base, top *tenonv1.Cluster) *tenonv1.Cluster {
	if base == nil || top == nil {
		return cmp.Or(top, base)
	}
	top.Labels = labels.Merge(base.Labels, top.Labels)
	top.Installed, top.Requested = mergeByPackage(base.Installed, top.Installed), mergeByPackage(base.Requested, top.Requested)
	for field, value := range top.ProtoReflect().Range {
		base.ProtoReflect().Set(field, value)
	}
	return base
}

func mergeByPackage[T interface{ GetPackage() string }](base, top []T) []T {
	replaced := map[string]bool{}
	for _, p := range top {
		replaced[p.GetPackage()] = true
	}
	return append(slices.DeleteFunc(base, func(p T) bool { return replaced[p.GetPackage()] }), top...)
}
