package cluster_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tenon-resolver/tenon/resolver/cluster"
)

func ExampleSnapshot_Scopes() {
	const saved = `
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: shop, name: kiln}
spec: {name: kiln, channel: stable, source: main}`
	snapshot, err := cluster.ReadStream(context.Background(), "objects.yaml", strings.NewReader(saved), cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for scope, err := range snapshot.Scopes() {
		if err != nil {
			log.Print(err)
			continue
		}
		// A request for the scope is {Cluster: scope.Cluster, Policy: scope.Policy}.
		fmt.Println(scope.Namespace, scope.Cluster.Requested[0].Package, scope.Policy.Installer)
	}
	// Output: shop kiln INSTALLER_OLM_V0
}
