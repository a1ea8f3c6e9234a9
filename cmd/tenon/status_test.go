package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/cmd/tenon/internal/survey"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

func TestStatusOfLiveClusters(t *testing.T) {
	kubeconfig := fakeCluster(t)
	got := tenon(t, "", "status", kubeconfig, "--ignore-group=down.example.io", "--context=c", "--context=absent", "-o", "json")
	var report survey.Report
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.status != exitFailed || len(report.Errors) != 1 || report.Errors[0].Cluster != "absent" {
		t.Errorf("got %+v, %v; want an error of the missing context alone", got, err)
	}
	if got := tenon(t, "", "status", kubeconfig); got.status != exitFailed || !strings.Contains(got.stdout, "  c: ") || !strings.Contains(got.stdout, "--ignore-group") {
		t.Errorf("got %+v, want an error under the current context's name", got)
	}
}

func TestStatusEndsOnceIfTheServerIsGone(t *testing.T) {
	hangsUp := httptest.NewUnstartedServer(nil)
	hangsUp.Config.ConnState = func(conn net.Conn, _ http.ConnState) { conn.Close() }
	hangsUp.Start()
	defer hangsUp.Close()
	got := tenon(t, "", "status", "--server", hangsUp.Listener.Addr().String(), "--objects", "../../docs/examples/objects.yaml")
	if got.status != exitFailed || got.stdout != "" || strings.Count(got.stderr, "is unavailable") != 1 {
		t.Errorf("got %+v, want one error and no report", got)
	}
}

func TestStatusOfALargeFleetFitsAScreen(t *testing.T) {
	var lines strings.Builder
	for i := range 500 {
		fmt.Fprintf(&lines, `{"id": "c%d", "request": {"cluster": {"installed": [{"package": "ledger-db", "version": "1.%d.0"}, {"package": "insights"}]}}}`+"\n", i, i%5)
	}
	got := tenon(t, lines.String(), "status", "-f", "-")
	if strings.Count(got.stdout, "\n") > 40 || !strings.Contains(got.stdout, "c0, c5, c10 and 97 more") {
		t.Errorf("got %s%s", got.stdout, got.stderr)
	}
}

func TestStatusOfAVariedFleetGoesByPackage(t *testing.T) {
	var lines strings.Builder
	for i := range 100 {
		fmt.Fprintf(&lines, `{"id": "c%d", "request": {"cluster": {"installed": [{"package": "gone", "version": "1.%[1]d.0"}, {"package": "own-%[1]d"}]}}}`+"\n", i)
	}
	got := tenon(t, lines.String(), "status", "-f", "-").stdout
	if !regexp.MustCompile(`(?m)^NotInCatalog +gone +\(various\) +- +- +100 `).MatchString(got) || !strings.Contains(got, "leaves out 81 rows") {
		t.Errorf("got %s", got)
	}
}

// BenchmarkStatus runs the whole command for 1,000 clusters. Each has 30 of the
// community's operators, at any entry of any channel.
func BenchmarkStatus(b *testing.B) {
	path := testfiles.Real(b, "community")
	c, err := catalog.Load(b.Context(), "main", path)
	if err != nil {
		b.Fatal(err)
	}
	r, err := resolver.New([]*catalog.Catalog{c}, resolver.Options{})
	if err != nil {
		b.Fatal(err)
	}
	listed, err := r.ListPackages(b.Context(), &tenonv1.ListPackagesRequest{})
	if err != nil {
		b.Fatal(err)
	}
	var packages []*tenonv1.GetPackageResponse
	for _, summary := range listed.Packages {
		if p, err := r.GetPackage(b.Context(), &tenonv1.GetPackageRequest{Package: summary.Name}); err == nil && len(p.Channels) > 0 {
			packages = append(packages, p)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	var lines strings.Builder
	for i := range 1000 {
		facts := &tenonv1.Cluster{KubernetesVersion: "1.31.0"}
		for _, at := range random.Perm(len(packages))[:30] {
			channel := packages[at].Channels[random.IntN(len(packages[at].Channels))]
			facts.Installed = append(facts.Installed, &tenonv1.InstalledPackage{
				Package: packages[at].Package.Name, Channel: channel.Name, Bundle: channel.Entries[random.IntN(len(channel.Entries))].Bundle,
			})
		}
		fmt.Fprintln(&lines, protojson.MarshalOptions{}.Format(&tenonv1.ResolveBatchRequest{Id: fmt.Sprint(i), Request: &tenonv1.ResolveRequest{Cluster: facts}}))
	}
	for b.Loop() {
		if status := run(b.Context(), []string{"status", "--catalog", "main=" + path, "-f", "-"}, strings.NewReader(lines.String()), io.Discard, io.Discard); status != exitUnmet {
			b.Fatal(status)
		}
	}
}
