package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeCluster returns the --kubeconfig flag for a cluster that has what
// storefront must have, and one API group that is down.
func fakeCluster(t *testing.T) string {
	const groups = `{"kind": "APIGroupList", "groups": [
		{"name": "apiextensions.k8s.io", "versions": [{"groupVersion": "apiextensions.k8s.io/v1", "version": "v1"}]},
		{"name": "down.example.io", "versions": [{"groupVersion": "down.example.io/v1", "version": "v1"}]}]}`
	documents := map[string]string{
		"/version": `{"major": "1", "minor": "34", "gitVersion": "v1.34.3"}`,
		"/api":     `{"kind": "APIVersions", "versions": ["v1"]}`,
		"/api/v1":  `{"kind": "APIResourceList", "groupVersion": "v1", "resources": [{"name": "services", "kind": "Service"}]}`,
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions": `{"items": []}`,
		"/apis":                         groups,
		"/apis/apiextensions.k8s.io/v1": `{"kind": "APIResourceList", "groupVersion": "apiextensions.k8s.io/v1", "resources": [{"name": "customresourcedefinitions", "kind": "CustomResourceDefinition"}]}`,
	}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if documents[r.URL.Path] == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		io.Copy(w, strings.NewReader(documents[r.URL.Path])) //nolint:errcheck // the client would fail
	}))
	t.Cleanup(api.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	config := fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: %q}}]\n", api.URL)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return "--kubeconfig=" + path
}

func TestSavedClusterPlansAsTheLiveOne(t *testing.T) {
	kubeconfig, ignore := fakeCluster(t), "--ignore-group=down.example.io"
	if got := tenon(t, "", "cluster", kubeconfig); got.status != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "--ignore-group") {
		t.Errorf("with a group down: got %+v", got)
	}
	live := tenon(t, "", "resolve", "storefront", kubeconfig, ignore)
	if live.status != exitMet || !strings.Contains(live.stdout, "skipped") {
		t.Fatalf("got %+v, want a plan that skips a resource", live)
	}
	for _, format := range []string{formatYAML, formatJSON} {
		saved := tenon(t, "", "cluster", kubeconfig, ignore, "-o", format)
		if got := tenon(t, saved.stdout, "resolve", "storefront", "--cluster", "-"); got != live {
			t.Errorf("from %+v\ngot %+v\nwant %+v", saved, got, live)
		}
	}
}
