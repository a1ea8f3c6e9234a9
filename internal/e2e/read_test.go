//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// installRealCRDs applies files of the real data's crds folder, and waits for their APIs.
func installRealCRDs(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(testfiles.RealRoot(), "crds", name+".yaml"))
		check(t, err)
		check(t, applyObjects(t.Context(), string(data)))
		crd := parseObjects(t, strings.TrimPrefix(strings.TrimSpace(string(data)), "---"))[0].Object
		group, _, _ := unstructured.NestedString(crd, "spec", "group")
		kind, _, _ := unstructured.NestedString(crd, "spec", "names", "kind")
		versions, _, _ := unstructured.NestedSlice(crd, "spec", "versions")
		api := model.NewAPI(group, versions[0].(map[string]any)["name"].(string), kind)
		check(t, eventually(t.Context(), func(ctx context.Context) error { _, err := locate(ctx, api); return err }))
	}
}

// createForTest is create, for objects that go when the test ends.
func createForTest(t *testing.T, documents string) {
	t.Helper()
	create(t, "", documents)
	t.Cleanup(func() {
		for _, o := range parseObjects(t, documents) {
			check(t, objects(t, apiOf(o), o.GetNamespace()).Delete(context.Background(), o.GetName(), metav1.DeleteOptions{}))
		}
	})
}

// readBothWays returns a namespace's facts, less those that only a live read knows. It
// checks that they are those of the resources as kubectl saves them, with all of OLM v0's.
func readBothWays(t *testing.T, namespace, resources string, liveFlags ...string) *tenonv1.Cluster {
	t.Helper()
	live := readCluster(t, append(liveFlags, "--namespace", namespace)...)
	if len(live.Apis) > 0 {
		live.Apis, live.KubernetesVersion = nil, ""
	}
	for _, format := range []string{"yaml", "json"} {
		dump := run(t.Context(), t, "kubectl", "--kubeconfig", env.kubeconfig, "--cache-dir", t.TempDir(), "get", "--all-namespaces", "-o", format,
			"namespaces,customresourcedefinitions,clusterserviceversions,subscriptions,operatorgroups,"+resources).want(t, 0).stdout
		printed := run(t.Context(), t, env.tenon, "cluster", "--objects", writeFile(t, "objects."+format, dump), "--namespace", namespace, "-o", "json").want(t, 0).stdout
		saved := &tenonv1.Cluster{}
		check(t, protojson.Unmarshal([]byte(printed), saved))
		if !proto.Equal(live, saved) {
			t.Errorf("live:\n%v\nfrom %s:\n%v", live, format, saved)
		}
	}
	return live
}

func TestReadsClusterExtensions(t *testing.T) {
	installRealCRDs(t, "olm.operatorframework.io_clusterextensions", "olm.operatorframework.io_clustercatalogs")
	createNamespace(t, "extended")
	createForTest(t, `
apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata: {name: main, labels: {support: paid}}
spec: {source: {type: Image, image: {ref: "registry.example.test/catalog:v1"}}}
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata: {name: anvil-prod}
spec:
  namespace: extended
  serviceAccount: {name: installer}
  source:
    sourceType: Catalog
    catalog: {packageName: anvil, version: "<3", channels: [stable], selector: {matchLabels: {support: paid}}}
status: {install: {bundle: {name: anvil.v1.0.0, version: 1.0.0}}}`)
	facts := readBothWays(t, "extended", "clusterextensions,clustercatalogs")
	p, wanted := facts.Installed[0], facts.Requested[0]
	wantEqual(t, "the extension", []string{p.Bundle, p.ObjectName, p.Installer.String(), wanted.Catalog, wanted.Channel, wanted.VersionRange},
		"anvil.v1.0.0", "anvil-prod", "INSTALLER_OLM_V1", "main", "stable", "<3")

	catalog := "main=" + writeOperators(t, operator{name: "anvil", channels: stable("1.0.0", "2.0.0", "3.0.0")})
	wantEqual(t, "the steps", stepsOf(t, tenon(t, "resolve", "--upgrade-all", "--namespace", "extended", "--catalog", catalog, "-o", "json")), "anvil.v2.0.0")
}

func stepsOf(t *testing.T, r result) (bundles []string) {
	t.Helper()
	plan := &tenonv1.ResolveResponse{}
	check(t, protojson.Unmarshal([]byte(r.want(t, 0).stdout), plan))
	for _, step := range plan.Steps {
		bundles = append(bundles, step.Bundle)
	}
	return bundles
}

func TestLeastPermissionsStillGiveAPlan(t *testing.T) {
	installRealCRDs(t, "olm.operatorframework.io_clusterextensions", "olm.operatorframework.io_clustercatalogs", "addon.open-cluster-management.io_managedclusteraddons")
	createNamespace(t, "limited")
	createForTest(t, `
{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {namespace: limited, name: anvil},
 spec: {name: anvil, channel: stable, source: main, sourceNamespace: olm}, status: {installedCSV: anvil.v1.0.0, lastUpdated: "2025-01-01T00:00:00Z"}}
---
{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {namespace: limited, name: anvil.v1.0.0}, spec: {version: 1.0.0, `+csvSpec+`}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: limited, name: planner},
 rules: [{verbs: [list], apiGroups: [operators.coreos.com], resources: [clusterserviceversions, subscriptions]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: limited, name: planner},
 roleRef: {kind: Role, name: planner}, subjects: [{kind: User, name: planner}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: planner},
 rules: [{verbs: [list], apiGroups: [olm.operatorframework.io], resources: [clusterextensions]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: planner},
 roleRef: {kind: ClusterRole, name: planner}, subjects: [{kind: User, name: planner}]}`)
	config, err := clientcmd.LoadFromFile(env.kubeconfig)
	check(t, err)
	config.AuthInfos["e2e"].Impersonate = "planner"
	limited := filepath.Join(env.dir, "kubeconfig-planner") // beside the certificate that it names
	check(t, clientcmd.WriteToFile(*config, limited))

	catalog := "main=" + writeOperators(t, operator{name: "anvil", channels: stable("1.0.0", "2.0.0")})
	planned := run(t.Context(), t, env.tenon, "resolve", "--upgrade-all", "--kubeconfig", limited, "--namespace", "limited", "--helm", "--catalog", catalog, "-o", "json").
		want(t, 0, "neighbours are not all known", "install modes are not known", "stored APIs are not known", "add-ons are not known", "Helm releases are not known")
	wantEqual(t, "the steps", stepsOf(t, planned), "anvil.v2.0.0")

	run(t.Context(), t, env.tenon, "cluster", "--kubeconfig", limited).want(t, 2, "clusterserviceversions", "forbidden")
	tenon(t, "resolve", "--upgrade-all", "--namespace", "limtied", "--catalog", catalog).want(t, 2, `no namespace "limtied"`)
	createNamespace(t, "vacant")
	tenon(t, "resolve", "--upgrade-all", "--namespace", "vacant", "--catalog", catalog).want(t, 0)
}
