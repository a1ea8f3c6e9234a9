package cluster

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Apply returns the cluster that a caller reports once it has carried out a step of
// a plan. It changes none of its arguments.
//
// The bundle is the step's, as GetPackage gives it, or nil for a removal. Its facts
// are stored with the package. The APIs that it provides are then served, if the
// cluster lists any, and those that only the package's earlier stored facts provide
// are unbacked.
func Apply(before *tenonv1.Cluster, plan *tenonv1.ResolveResponse, step *tenonv1.Step, bundle *tenonv1.Bundle) *tenonv1.Cluster {
	c := proto.CloneOf(cmp.Or(before, &tenonv1.Cluster{}))
	isStepped := func(p *tenonv1.InstalledPackage) bool { return p.Package == step.Package }
	old := find(c.Installed, isStepped)
	if step.Action == tenonv1.Action_ACTION_REMOVE {
		c.Installed = slices.DeleteFunc(c.Installed, isStepped)
		c.Requested = slices.DeleteFunc(c.Requested, func(i *tenonv1.Install) bool { return i.Package == step.Package })
	} else if next := installedBy(plan, step, bundle, old); old == nil {
		c.Installed = append(c.Installed, next)
	} else {
		c.Installed[slices.Index(c.Installed, old)] = next
	}
	if len(c.Apis) > 0 {
		var backed []string
		for _, p := range c.Installed {
			backed = append(backed, providedAPIs(p)...)
		}
		c.Apis = union(c.Apis, providedAPIs(old), providedAPIs(find(c.Installed, isStepped)))
		c.UnbackedApis = slices.DeleteFunc(union(c.UnbackedApis, providedAPIs(old)), func(api string) bool { return slices.Contains(backed, api) })
	}
	return c
}

// installedBy returns the record of what a step installs in the place of old, which may be nil.
func installedBy(plan *tenonv1.ResolveResponse, step *tenonv1.Step, bundle *tenonv1.Bundle, old *tenonv1.InstalledPackage) *tenonv1.InstalledPackage {
	p := &tenonv1.InstalledPackage{
		Package: step.Package, Bundle: step.Bundle, Version: step.Version, Catalog: step.Catalog, Channel: step.Channel, Origin: step.Origin,
		Properties: bundle.GetProperties(), Constraints: bundle.GetConstraints(), Installer: old.GetInstaller(), ObjectName: old.GetObjectName(),
	}
	if step.Action == tenonv1.Action_ACTION_RECONFIGURE && bundle == nil {
		p.Properties, p.Constraints = old.GetProperties(), old.GetConstraints()
	}
	if step.ConfigHash != "" {
		status := find(plan.GetPackages(), func(s *tenonv1.PackageStatus) bool { return s.Package == step.Package })
		p.Config = &tenonv1.AppliedConfig{Hash: step.ConfigHash, Layers: cmp.Or(step.Config, status.GetConfig()).GetLayers()}
	}
	p = proto.CloneOf(p)
	for _, layer := range p.Config.GetLayers() {
		layer.LastAppliedHash = layer.Hash
	}
	return p
}

func providedAPIs(p *tenonv1.InstalledPackage) (apis []string) {
	for _, property := range p.GetProperties() {
		if gvk := property.GetValue().GetStructValue().GetFields(); property.GetType() == model.TypeGVK {
			apis = append(apis, string(model.NewAPI(gvk["group"].GetStringValue(), gvk["version"].GetStringValue(), gvk["kind"].GetStringValue())))
		}
	}
	return apis
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}
