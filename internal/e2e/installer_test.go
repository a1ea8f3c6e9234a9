//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

// installer runs the example installer for one namespace, through a proxy that
// sees what it writes.
type installer struct {
	t                             *testing.T
	server, namespace, kubeconfig string

	mu     sync.Mutex
	writes []string // of the latest run, as "METHOD path body"
	// wrote is called once the API server has taken a write. If it returns
	// false, the installer gets no answer.
	wrote func(write string) bool
}

func newInstaller(t *testing.T, server, namespace string) *installer {
	t.Helper()
	in := &installer{t: t, server: server, namespace: namespace}
	config := rest.CopyConfig(env.config)
	target, err := url.Parse(config.Host)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(config)
	check(t, err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			proxy.ServeHTTP(w, r)
			return
		}
		var body strings.Builder
		r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
		answer := httptest.NewRecorder()
		proxy.ServeHTTP(answer, r)
		if !in.note(r.Method + " " + r.URL.Path + " " + body.String()) {
			<-r.Context().Done()
			return
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	in.kubeconfig = writeFile(t, "kubeconfig", kubeconfig("server: '"+front.URL+"'", ""))
	t.Cleanup(func() {
		front.Close()
		wipe(t, namespace)
	})
	return in
}

func (in *installer) note(write string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.writes = append(in.writes, write)
	return in.wrote == nil || in.wrote(write)
}

func (in *installer) run(request string) result {
	in.t.Helper()
	return in.runKilled(request, func(string) bool { return false })
}

// runKilled sends SIGKILL right after the first write for which fatal is true.
func (in *installer) runKilled(request string, fatal func(write string) bool) result {
	in.t.Helper()
	ctx, kill := context.WithCancel(in.t.Context())
	defer kill()
	in.mu.Lock()
	in.writes = nil
	in.wrote = func(write string) bool {
		if fatal(write) {
			kill()
		}
		return ctx.Err() == nil
	}
	in.mu.Unlock()
	return run(ctx, in.t, env.installer, "--server", in.server, "--namespace", in.namespace,
		"--kubeconfig", in.kubeconfig, "-f", writeFile(in.t, "request.yaml", request))
}

// runKilledOften kills the installer after every nth write that no earlier run
// made, and starts it again, until it succeeds. It returns how often it resumed.
func (in *installer) runKilledOften(request string, n int) (resumed int) {
	in.t.Helper()
	seen := map[string]bool{}
	for range 100 {
		r := in.runKilled(request, func(write string) bool {
			isNew := !seen[write]
			seen[write] = true
			return isNew && len(seen)%n == 0
		})
		resumed += strings.Count(r.stderr, "resuming")
		if r.status != -1 {
			r.want(in.t, 0)
			return resumed
		}
	}
	in.t.Fatal("the installer makes no progress")
	return 0
}

// written returns the names of the objects of a resource that the latest run
// applied or deleted, in order.
func (in *installer) written(method, resource string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	var names []string
	for _, write := range in.writes {
		parts := strings.SplitN(write, " ", 3)
		if _, name, ok := strings.Cut(parts[1], "/"+resource+"/"); ok && parts[0] == method {
			names = append(names, name)
		}
	}
	return names
}

// wantIdle checks that running a request again writes nothing.
func (in *installer) wantIdle(request string, status int) {
	in.t.Helper()
	before := installedIn(in.t, in.namespace).resourceVersions()
	in.run(request).want(in.t, status)
	wantEqual(in.t, "resourceVersions after a second run", installedIn(in.t, in.namespace).resourceVersions(), before...)
	in.mu.Lock()
	defer in.mu.Unlock()
	wantEqual(in.t, "writes of a second run", in.writes)
}

// records describes each of the installer's records in one line.
func (s snapshot) records(t *testing.T) []string {
	t.Helper()
	var lines []string
	for _, name := range s.names("ConfigMap/installed.") {
		text, _, err := unstructured.NestedString(s["ConfigMap/installed."+name].Object, "data", "record.json")
		check(t, err)
		var record struct {
			Installed *struct {
				Package struct{ Version, Catalog, Channel, Origin string }
			}
			Pending    json.RawMessage
			LeftBehind []string
			Skipped    []struct{ API string }
			Conditions []metav1.Condition
		}
		check(t, json.Unmarshal([]byte(text), &record))
		words := []string{name}
		if record.Installed != nil {
			p := record.Installed.Package
			words = append(words, p.Version, p.Catalog+"/"+p.Channel, p.Origin)
		}
		if record.Pending != nil {
			words = append(words, "pending")
		}
		for _, c := range record.Conditions {
			if c.Reason != "AsExpected" || c.Type == "Available" {
				words = append(words, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
			}
		}
		for _, api := range record.LeftBehind {
			words = append(words, "left:"+api)
		}
		for _, skipped := range record.Skipped {
			words = append(words, "skipped:"+skipped.API)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}
