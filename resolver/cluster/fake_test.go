package cluster_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/kube"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// routes are an API server's answers by path.
type routes map[string]http.HandlerFunc

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func ok(body string) http.HandlerFunc { return answer(http.StatusOK, body) }

func items(objects ...string) http.HandlerFunc {
	return ok(`{"items": [` + strings.Join(objects, ",") + `]}`)
}

func refuse(status int, message string) http.HandlerFunc {
	return answer(status, fmt.Sprintf(`{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": %d, "message": %q}`, status, message))
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// group returns one item of an aggregated discovery document.
func group(name, version, scope string, kinds ...string) string {
	var resources []string
	for _, kind := range kinds {
		resources = append(resources, fmt.Sprintf(`{"resource": "%ss", "scope": %q, "responseKind": {"kind": %q}}`, strings.ToLower(kind), scope, kind))
	}
	return fmt.Sprintf(`{"metadata": {"name": %q}, "versions": [{"version": %q, "resources": [%s]}]}`, name, version, strings.Join(resources, ","))
}

// target is a live cluster, and how to read it.
type target struct {
	cluster.Options
	Kubeconfig, Context string
}

func (opts target) scope(t *testing.T) (*cluster.Scope, error) {
	config, err := kube.LoadConfig(opts.Kubeconfig, opts.Context)
	if err != nil {
		return nil, err
	}
	snapshot, err := cluster.Read(t.Context(), config, opts.Options)
	if err != nil {
		return nil, err
	}
	return snapshot.Scope()
}

func (opts target) facts(t *testing.T) (*tenonv1.Cluster, error) {
	scope, err := opts.scope(t)
	if err != nil {
		return nil, err
	}
	return scope.Cluster, nil
}

// serve starts a bare cluster with more routes, and returns the options that read it.
func serve(t *testing.T, more routes) target {
	t.Helper()
	all := routes{
		"/version": ok(`{"gitVersion": "v1.34.3"}`),
		"/api":     items(group("", "v1", "Namespaced", "Pod")),
		"/apis":    items(),
	}
	maps.Copy(all, more)
	mux := http.NewServeMux()
	for path, handler := range all {
		mux.Handle("GET "+path, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return target{Kubeconfig: writeFile(t, fmt.Sprintf(`
current-context: here
clusters: [{name: here, cluster: {server: "%[1]s"}}, {name: below, cluster: {server: "%[1]s/below"}}]
contexts: [{name: here, context: {cluster: here}}, {name: below, context: {cluster: below}}]
`, server.URL))}
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func read(t *testing.T, opts target) *tenonv1.Cluster {
	t.Helper()
	facts, err := opts.facts(t)
	if err != nil {
		t.Fatal(err)
	}
	return facts
}

func wantError(t *testing.T, opts target, parts ...string) {
	t.Helper()
	facts, err := opts.facts(t)
	if err == nil || facts != nil {
		t.Fatalf("got %v, %v; want only an error", facts, err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error lacks %q: %v", part, err)
		}
	}
}

func wantInstalled(t *testing.T, opts target, packages string) {
	t.Helper()
	want := &tenonv1.Cluster{}
	if err := protojson.Unmarshal([]byte(`{"installed": [`+packages+`]}`), want); err != nil {
		t.Fatal(err)
	}
	if got := (&tenonv1.Cluster{Installed: read(t, opts).Installed}); !proto.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
