//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func tenon(t *testing.T, args ...string) result {
	t.Helper()
	return run(t.Context(), t, env.tenon, append(args, "--kubeconfig", env.kubeconfig)...)
}

func readCluster(t *testing.T, args ...string) *tenonv1.Cluster {
	t.Helper()
	facts := &tenonv1.Cluster{}
	check(t, protojson.Unmarshal([]byte(tenon(t, append([]string{"cluster", "-o", "json"}, args...)...).want(t, 0).stdout), facts))
	return facts
}

func TestClusterReadsVersionAndAPIs(t *testing.T) {
	facts := readCluster(t)
	wantEqual(t, "version", []string{"Kubernetes", facts.KubernetesVersion},
		strings.Fields(run(t.Context(), t, "kube-apiserver", "--version").want(t, 0).stdout)...)
	for api, want := range map[string]bool{
		"v1/Service": true, string(csvAPI): true,
		"autoscaling/v1/HorizontalPodAutoscaler": true, "autoscaling/v2/HorizontalPodAutoscaler": true,
		"autoscaling/v1/Scale": false, "apps/v1/Scale": false, "v1/Eviction": false, "v1/PodExecOptions": false,
	} {
		if slices.Contains(facts.Apis, api) != want {
			t.Errorf("%s: served is %t, want %t", api, !want, want)
		}
	}
	if !slices.IsSorted(facts.Apis) {
		t.Error("the APIs are not sorted")
	}
}

// subscribe leaves in a new namespace what OLM does when it installs a bundle of
// dns-operator, with a copy of the CSV in the namespace "default".
func subscribe(t *testing.T, namespace, version string) {
	t.Helper()
	createNamespace(t, namespace)
	t.Cleanup(func() {
		wipe(t, namespace)
		check(t, objects(t, csvAPI, "default").Delete(context.Background(), "dns-operator.v"+version, metav1.DeleteOptions{}))
	})
	create(t, namespace, fmt.Sprintf(`
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: dns}
spec: {name: dns-operator, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: dns-operator.v%[1]s, lastUpdated: "2025-01-01T00:00:00Z"}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: dns-operator.v%[1]s}
spec: {version: %[1]s, %[2]s}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: dns-operator.v%[1]s
  namespace: default
  labels: {olm.copiedFrom: %[3]s}
  annotations:
    operatorframework.io/properties: '{"properties": [{"type": "olm.package", "value": {"packageName": "dns-operator"}}]}'
spec: {version: %[1]s, %[2]s}
`, version, csvSpec, namespace))
}

func TestPlansAroundWhatOLMInstalled(t *testing.T) {
	subscribe(t, "east", "0.6.0")
	var installed []string
	for _, p := range readCluster(t).Installed {
		installed = append(installed, p.Package, p.Bundle, p.Version, p.Catalog, p.Channel, p.Health.String(), p.Origin.String())
	}
	wantEqual(t, "installed", installed, "dns-operator", "dns-operator.v0.6.0", "0.6.0", "main", "stable", "HEALTH_AVAILABLE", "ORIGIN_REQUESTED")

	subscribe(t, "west", "0.2.0")
	tenon(t, "cluster").want(t, 2, "dns-operator", "east", "west", "one namespace")

	server := serve(t, env.bundles)
	direct := tenon(t, "resolve", "kuadrant-operator", "--server", server, "--namespace", "east", "-o", "json").want(t, 0).stdout
	plan := &tenonv1.ResolveResponse{}
	check(t, protojson.Unmarshal([]byte(direct), plan))
	var added []string
	for _, step := range plan.Steps {
		added = append(added, step.Package)
	}
	slices.Sort(added)
	wantEqual(t, "steps", added, "authorino-operator", "kuadrant-operator", "limitador-operator")

	saved := writeFile(t, "cluster.yaml", tenon(t, "cluster", "--namespace", "east").want(t, 0).stdout)
	offline := run(t.Context(), t, env.tenon, "resolve", "kuadrant-operator", "--server", server, "--cluster", saved, "-o", "json").want(t, 0).stdout
	wantEqual(t, "the plan from a saved cluster", []string{offline}, direct)

	if blocked := tenon(t, "resolve", "cert-utils-operator", "--server", server, "--namespace", "east").want(t, 1).stdout; !strings.Contains(blocked, "ServiceMonitor") {
		t.Errorf("the plan does not name the API that is not served:\n%s", blocked)
	}
	newInstaller(t, server, "east").run("removes: [dns-operator]").want(t, 2, "only OLM may change it")
}

func TestBrokenAPIServiceIsReported(t *testing.T) {
	broken := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(broken.Close)
	host, port, err := net.SplitHostPort(broken.Listener.Addr().String())
	check(t, err)
	apiServices := objects(t, "apiregistration.k8s.io/v1/APIService", "")
	createNamespace(t, "metrics")
	create(t, "metrics", fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: broken}
spec: {type: ExternalName, externalName: %s}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.broken.example.test}
spec:
  group: broken.example.test
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: metrics, name: broken, port: %s}
`, host, port))
	t.Cleanup(func() {
		check(t, apiServices.Delete(context.Background(), "v1.broken.example.test", metav1.DeleteOptions{}))
		check(t, eventually(context.Background(), func(ctx context.Context) error { _, err := env.cluster.Discover(ctx); return err }))
	})
	check(t, eventually(t.Context(), func(context.Context) error {
		if tenon(t, "cluster").status == 0 {
			return errors.New("the broken group goes unreported")
		}
		return nil
	}))

	if r := tenon(t, "cluster").want(t, 2, "broken.example.test/v1"); r.stdout != "" {
		t.Errorf("printed a cluster without the group:\n%s", r.stdout)
	}
	tenon(t, "resolve", "dns-operator", "--catalog", "main="+env.bundles+"/dns-operator").want(t, 2, "broken.example.test/v1")
}
