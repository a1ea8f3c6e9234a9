package cluster_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

const applyCatalog = `
- {schema: olm.package, name: kiln, defaultChannel: stable}
- {schema: olm.channel, package: kiln, name: stable, entries: [{name: kiln.v1}, {name: kiln.v2, replaces: kiln.v1}]}
- {schema: olm.bundle, package: kiln, name: kiln.v1, properties: [{type: olm.package, value: {packageName: kiln, version: 1.0.0}},
   {type: olm.gvk, value: {group: a.io, version: v1, kind: Pot}}]}
- {schema: olm.bundle, package: kiln, name: kiln.v2, properties: [{type: olm.package, value: {packageName: kiln, version: 2.0.0}},
   {type: olm.gvk, value: {group: a.io, version: v2, kind: Pot}}, {type: olm.package.required, value: {packageName: fuel, versionRange: ">=1.0.0"}}]}
- {schema: olm.package, name: fuel, defaultChannel: stable}
- {schema: olm.channel, package: fuel, name: stable, entries: [{name: fuel.v1}]}
- {schema: olm.bundle, package: fuel, name: fuel.v1, properties: [{type: olm.package, value: {packageName: fuel, version: 1.0.0}}]}
`

func TestApplyingStepsConverges(t *testing.T) {
	c := must(catalog.LoadFS(t.Context(), "main", fstest.MapFS{"catalog.yaml": {Data: []byte(applyCatalog)}}))
	r := must(resolver.New([]*catalog.Catalog{c}, resolver.Options{}))
	facts := &tenonv1.Cluster{Apis: []string{"v1/Pod"}}
	for _, round := range []struct {
		request         string
		steps, unbacked []string
	}{
		{"installs: [{package: kiln, bundle: kiln.v1}]", []string{"ACTION_INSTALL kiln.v1"}, nil},
		{"installs: [{package: kiln, config: [{name: own, values: {heat: 1}}]}]", []string{"ACTION_INSTALL fuel.v1", "ACTION_UPGRADE kiln.v2"}, []string{"a.io/v1/Pot"}},
		{"installs: [{package: kiln, config: [{name: own, values: {heat: 2}}]}]", []string{"ACTION_RECONFIGURE kiln.v2"}, []string{"a.io/v1/Pot"}},
		{"removes: [kiln]", []string{"ACTION_REMOVE kiln.v2"}, []string{"a.io/v1/Pot", "a.io/v2/Pot"}},
		{"installs: [{package: kiln, bundle: kiln.v1}]", []string{"ACTION_INSTALL kiln.v1"}, []string{"a.io/v2/Pot"}},
	} {
		req := must(resolver.ReadRequest("request.yaml", []byte(round.request)))
		var steps []string
		for len(steps) <= len(round.steps) {
			req.Cluster = facts
			plan := must(r.Resolve(t.Context(), req))
			if len(plan.Steps) == 0 {
				break
			}
			step, before := plan.Steps[0], proto.CloneOf(facts)
			pkg := must(r.GetPackage(t.Context(), &tenonv1.GetPackageRequest{Catalog: step.Catalog, Package: step.Package, Bundle: step.Bundle}))
			facts, steps = cluster.Apply(facts, plan, step, pkg.Bundles[0]), append(steps, step.Action.String()+" "+step.Bundle)
			if !proto.Equal(before, req.Cluster) {
				t.Fatal("Apply changed its argument")
			}
		}
		if !slices.Equal(steps, round.steps) || !slices.Equal(facts.UnbackedApis, round.unbacked) {
			t.Fatalf("%s: got %q, leaving %q; want %q, leaving %q", round.request, steps, facts.UnbackedApis, round.steps, round.unbacked)
		}
	}
	if fuel := facts.Installed[0]; fuel.Origin != tenonv1.Origin_ORIGIN_DEPENDENCY || fuel.Catalog != "main" || fuel.Channel != "stable" {
		t.Errorf("the dependency is recorded as %v", fuel)
	}
}
