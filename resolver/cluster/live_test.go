package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/internal/kube"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func TestKubernetesVersion(t *testing.T) {
	for info, want := range map[string]string{
		`{"gitVersion": "v1.28.3-gke.1", "minor": "28+"}`:                                       "v1.28.3-gke.1",
		`{"gitVersion": "v1.34.3", "emulationMajor": "1", "emulationMinor": "34"}`:              "v1.34.3",
		`{"gitVersion": "v1.33.2-eks-7f9249a", "emulationMajor": "1", "emulationMinor": "33+"}`: "v1.33.2-eks-7f9249a",
		`{"gitVersion": "v1.34.3", "emulationMajor": "1", "emulationMinor": "31"}`:              "v1.31.0",
	} {
		if got := read(t, serve(t, routes{"/version": ok(info)})).KubernetesVersion; got != want {
			t.Errorf("%s: got %q, want %q", info, got, want)
		}
	}
}

func TestOpenShiftVersion(t *testing.T) {
	for status, want := range map[string]string{
		`{"desired": {"version": "4.19.1"}, "history": [{"version": "4.18.9"}]}`: "4.19.1",
		`{"history": [{"version": "4.18.9"}, {"version": "4.17.0"}]}`:            "4.18.9",
		`{}`: "",
	} {
		opts := serve(t, routes{
			"/apis": items(group("config.openshift.io", "v1", "Cluster", "ClusterVersion")),
			"/apis/config.openshift.io/v1/clusterversions": items(
				`{"metadata": {"name": "stray"}, "status": {"desired": {"version": "9.9.9"}}}`,
				`{"metadata": {"name": "version"}, "status": `+status+`}`),
		})
		opts.Namespace = "shop" // which has no bearing on a cluster-wide object
		if got := read(t, opts).OpenshiftVersion; got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestAggregatedDiscovery(t *testing.T) {
	got := read(t, serve(t, routes{"/apis": items(`{"metadata": {"name": "b.io"}, "versions": [
		{"version": "v2", "resources": [{"resource": "pots", "responseKind": {"group": "", "version": "", "kind": "Pot"},
			"subresources": [{"subresource": "scale", "responseKind": {"group": "autoscaling", "version": "v1", "kind": "Scale"}}]}]},
		{"version": "v1", "resources": [{"resource": "pots", "responseKind": {"group": "b.io", "version": "v1", "kind": "Pot"}},
			{"resource": "parents"}, {"resource": "kindless", "responseKind": {}}]}]}`,
		group("a.io", "v1", "Cluster", "Kiln"))})).Apis
	if want := []string{"a.io/v1/Kiln", "b.io/v1/Pot", "b.io/v2/Pot", "v1/Pod"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// olderServer has no aggregated discovery.
func olderServer(v2 http.HandlerFunc) routes {
	return routes{
		"/api":          ok(`{"versions": ["v1"]}`),
		"/api/v1":       ok(`{"resources": [{"name": "pods", "kind": "Pod"}, {"name": "pods/eviction", "kind": "Eviction"}]}`),
		"/apis":         ok(`{"groups": [{"name": "b.io", "versions": [{"version": "v2"}, {"version": "v1"}]}]}`),
		"/apis/b.io/v1": ok(`{"resources": [{"name": "pots", "kind": "Pot"}]}`),
		"/apis/b.io/v2": v2,
	}
}

func TestDiscoveryGroupByGroup(t *testing.T) {
	opts := serve(t, olderServer(ok(
		`{"resources": [{"name": "firedpots", "kind": "Pot"}, {"name": "pots", "kind": "Pot", "namespaced": true}]}`)))
	facts, err := opts.facts(t)
	if want := []string{"b.io/v1/Pot", "b.io/v2/Pot", "v1/Pod"}; !slices.Equal(facts.GetApis(), want) {
		t.Errorf("got %v, %v; want %v", facts, err, want)
	}
	config, err := kube.LoadConfig(opts.Kubeconfig, "")
	if err != nil {
		t.Fatal(err)
	}
	client, err := kube.NewClient(config, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	served, err := client.Discover(t.Context())
	if pots := served["b.io/v2/Pot"]; pots.Resource != "pots" || pots.Version != "v2" || !pots.Namespaced {
		t.Errorf("got %+v, %v", pots, err)
	}
}

func TestFailedGroupIsNeverTakenForAbsent(t *testing.T) {
	stale := olderServer(refuse(http.StatusServiceUnavailable, "no endpoints"))
	stale["/apis"] = items(group("b.io", "v1", "Cluster", "Pot"), `{"metadata": {"name": "b.io"}, "versions": [{"version": "v2", "freshness": "Stale"}]}`)
	for cause, server := range map[string]routes{
		"no endpoints":            stale,
		"not for you":             olderServer(refuse(http.StatusForbidden, "not for you")),
		"could not find":          olderServer(http.NotFound),
		"unexpected answer":       olderServer(ok(`{"resources": [`)),
		"not a list of resources": olderServer(ok(`{}`)),
	} {
		t.Run(cause, func(t *testing.T) {
			opts := serve(t, server)
			opts.IgnoreGroups = []string{"other.io"}
			wantError(t, opts, "b.io/v2", cause)
			var failed *kube.DiscoveryError
			if _, err := opts.facts(t); !errors.As(err, &failed) || len(failed.Failures) != 1 {
				t.Errorf("got %#v, want one failed group", err)
			}
			opts.IgnoreGroups = []string{"b.io"}
			if got, want := read(t, opts).Apis, []string{"b.io/v1/Pot", "v1/Pod"}; !slices.Equal(got, want) {
				t.Errorf("ignoring it: got %v, want %v", got, want)
			}
		})
	}
}

func TestServerThatIsNoCluster(t *testing.T) {
	wantError(t, serve(t, routes{"/version": ok(`<html>`)}), "unexpected answer from /version")
	wantError(t, serve(t, routes{"/version": ok(`{}`)}), "not a Kubernetes API server")
	wantError(t, serve(t, routes{"/apis": ok(`{}`)}), "not a list of API groups")
	wantError(t, serve(t, routes{"/apis": refuse(http.StatusUnauthorized, "token expired")}), "/apis", "token expired")
}

func TestServerThatHangs(t *testing.T) {
	opts := serve(t, routes{"/apis": hang})
	opts.Timeout = 50 * time.Millisecond
	wantError(t, opts, "not read within 50ms")
	if _, err := opts.facts(t); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a deadline error", err)
	}
}

func TestKubeconfig(t *testing.T) {
	opts := serve(t, routes{
		"/below/version": ok(`{"gitVersion": "v1.30.0"}`), "/below/api": items(), "/below/apis": items(),
	})
	t.Setenv("KUBECONFIG", opts.Kubeconfig)
	t.Setenv("KUBERNETES_SERVICE_HOST", "") // never fall back on a cluster that runs the tests
	for context, want := range map[string]string{"": "v1.34.3", "below": "v1.30.0"} {
		if got := read(t, target{Context: context}).KubernetesVersion; got != want {
			t.Errorf("context %q: got %s, want %s", context, got, want)
		}
	}
	wantError(t, target{Context: "nowhere"}, "nowhere")
	inNamespace := opts
	inNamespace.Namespace = "a/b"
	wantError(t, inNamespace, `"a/b" is not the name of a namespace`)
	for _, file := range []string{filepath.Join(t.TempDir(), "missing"), writeFile(t, ""), writeFile(t, "clusters: [")} {
		wantError(t, target{Kubeconfig: file}, file)
	}
}

func TestCapturedCluster(t *testing.T) {
	root := testfiles.Real(t, "")
	captured := func(file string) string {
		data, err := os.ReadFile(filepath.Join(root, "clusters", file))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var versions struct{ ServerVersion json.RawMessage }
	if err := json.Unmarshal([]byte(captured("k8s-1.34.3-emulating-1.31/version.json")), &versions); err != nil {
		t.Fatal(err)
	}
	facts := read(t, serve(t, routes{
		"/version": ok(string(versions.ServerVersion)),
		"/api":     ok(captured("k8s-1.34.3/aggregated-api.json")),
		"/apis":    ok(captured("k8s-1.34.3/aggregated-apis.json")),
	}))
	if facts.KubernetesVersion != "v1.31.0" {
		t.Errorf("version %s, want v1.31.0", facts.KubernetesVersion)
	}
	// kubectl lists only the preferred version of each resource.
	want := []string{"autoscaling/v1/HorizontalPodAutoscaler"}
	for _, line := range strings.Split(strings.TrimSpace(captured("k8s-1.34.3/api-resources.txt")), "\n")[1:] {
		columns := strings.Fields(line)
		want = append(want, columns[len(columns)-3]+"/"+columns[len(columns)-1])
	}
	if slices.Sort(want); !slices.Equal(facts.Apis, want) {
		t.Errorf("got  %v\nwant %v", facts.Apis, want)
	}
}
