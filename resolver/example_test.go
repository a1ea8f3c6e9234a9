package resolver_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

const addOns = `
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata: {name: tokens}
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata: {name: viewer}
spec:
  dependencies: [{name: tokens}]
`

// A resolver in process: load catalogs once, then ask as often as you like.
func Example() {
	ctx := context.Background()
	fleet, err := catalog.LoadFS(ctx, "fleet", fstest.MapFS{"add-ons.yaml": {Data: []byte(addOns)}})
	if err != nil {
		log.Fatal(err)
	}
	r, err := resolver.New([]*catalog.Catalog{fleet}, resolver.Options{})
	if err != nil {
		log.Fatal(err)
	}

	plan, err := r.Resolve(ctx, &tenonv1.ResolveRequest{
		Installs: []*tenonv1.Install{{Package: "viewer"}, {Package: "veiwer"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range plan.Steps {
		fmt.Println(step.Action, step.Package)
	}
	for _, p := range plan.Packages {
		if p.State == tenonv1.State_STATE_BLOCKED {
			fmt.Println(p.Explanation.Text)
		}
	}
	// Output:
	// ACTION_INSTALL tokens
	// ACTION_INSTALL viewer
	// Cannot install veiwer: no catalog has it. Did you mean viewer?
}
