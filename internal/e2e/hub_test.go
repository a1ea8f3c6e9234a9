//go:build e2e

package e2e

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestReadsAHub(t *testing.T) {
	const addOns, clusters = "addon.open-cluster-management.io_", "clusters.open-cluster-management.io_"
	installRealCRDs(t, addOns+"managedclusteraddons", addOns+"clustermanagementaddons", addOns+"addondeploymentconfigs", clusters+"managedclusters", clusters+"placementdecisions")
	createNamespace(t, "harbour")
	const config = `group: addon.open-cluster-management.io, resource: addondeploymentconfigs`
	for _, word := range []string{"hello", "ahoy", "goodbye"} {
		createForTest(t, `{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: AddOnDeploymentConfig, metadata: {namespace: default, name: `+word+`},
  spec: {customizedVariables: [{name: GREETING, value: `+word+`}]}}`)
	}
	createForTest(t, `
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata: {name: harbour, labels: {vendor: EKS}}
spec: {hubAcceptsClient: true}
status: {version: {kubernetes: v1.31.2}}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: PlacementDecision
metadata: {namespace: default, name: coast-1, labels: {cluster.open-cluster-management.io/placement: coast}}
status: {decisions: [{clusterName: harbour, reason: ""}]}
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: greeter
  annotations: {tenon.properties: '[{type: olm.package.required, value: {packageName: tokens}, intent: Optional}]'}
spec:
  supportedConfigs: [{`+config+`, defaultConfig: {namespace: default, name: hello}}]
  installStrategy:
    type: Placements
    placements: [{namespace: default, name: coast, configs: [{`+config+`, namespace: default, name: ahoy}]}]
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata: {namespace: harbour, name: greeter}
spec: {configs: [{`+config+`, namespace: default, name: goodbye}]}`)

	// With no conversion webhook, only v1alpha1 shows a ClusterManagementAddOn's defaults.
	const managers = "clustermanagementaddons.v1alpha1.addon.open-cluster-management.io"
	facts := readBothWays(t, "harbour", managers+",managedclusteraddons,addondeploymentconfigs,managedclusters,placementdecisions")
	got := []string{facts.KubernetesVersion, facts.Labels["vendor"]}
	for _, layer := range facts.Requested[0].Config {
		got = append(got, layer.Name)
	}
	wantEqual(t, "the managed cluster", got, "v1.31.2", "EKS", "default/hello", "default/ahoy", "default/goodbye")

	catalog := run(t.Context(), t, "kubectl", "--kubeconfig", env.kubeconfig, "--cache-dir", t.TempDir(), "get", managers, "-o", "yaml").want(t, 0).stdout
	plan := &tenonv1.ResolveResponse{}
	printed := tenon(t, "resolve", "--upgrade-all", "--namespace", "harbour", "--catalog", "hub="+writeFile(t, "hub.yaml", catalog), "-o", "json").want(t, 0).stdout
	check(t, protojson.Unmarshal([]byte(printed), plan))
	greeter := plan.Packages[0]
	greeting := greeter.Config.Documents[0].Values.Fields["customizedVariables"].GetListValue().Values[0].GetStructValue().Fields["value"].GetStringValue()
	wantEqual(t, "the plan", []string{greeting, greeter.Unsatisfied[0].Package}, "goodbye", "tokens")
}
