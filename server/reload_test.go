package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func staleWarning(plan *tenonv1.ResolveResponse) string {
	for _, w := range plan.Warnings {
		if w.Reason == tenonv1.ReasonCatalogStale {
			return w.Message
		}
	}
	return ""
}

func (r *replica) awaitVersion(t *testing.T, version string) {
	t.Helper()
	eventually(t, "version "+version+" is served", func() bool {
		return must(r.Resolve(t.Context(), installs("lib")))(t).Steps[0].Version == version
	})
}

func TestFailedReloadKeepsTheLastGoodCopy(t *testing.T) {
	main, other := newCatalogFile(t, "main", catalogText("1.0.0", 0)), newCatalogFile(t, "other", catalogText("0.1.0", 0))
	r := start(t, setup{sources: []catalog.Source{main, other}, options: Options{PollInterval: 5 * time.Millisecond}})
	ctx := t.Context()
	before := must(r.Resolve(ctx, installs("app")))(t)

	main.write(t, catalogText("2.0.0", 0)+`{"schema": "olm.pack`)
	r.awaitMetric(t, `tenon_catalog_stale{catalog="main"}`, 1)
	plan := must(r.Resolve(ctx, installs("app")))(t)
	message := staleWarning(plan)
	wantWords(t, message, "main", "last good copy", "catalog.json")
	wantWords(t, r.log.String(), "keeping the last good copy", "catalog.json")
	if plan.PlanHash != before.PlanHash {
		t.Errorf("the plan changed to %v", plan)
	}
	if got := staleWarning(runBatch(t, r, installs("app"))[0].GetResponse()); got != message {
		t.Errorf("a batch's warning is %q", got)
	}
	if got := staleWarning(must(r.PlanClusterUpgrade(ctx, clusterUpgrade(t)))(t).Legs[0].Plan); got != message {
		t.Errorf("a leg's warning is %q", got)
	}
	if list := must(r.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{}))(t).Catalogs; list[0].StaleMessage != message || list[1].StaleMessage != "" {
		t.Errorf("catalogs: %v", list)
	}
	wantWords(t, must(r.CheckCatalog(ctx, &tenonv1.CheckCatalogRequest{}))(t).String(), tenonv1.ReasonCatalogStale)
	if got := staleWarning(must(r.Resolve(ctx, &tenonv1.ResolveRequest{Catalogs: []string{"other"}}))(t)); got != "" {
		t.Errorf("a plan that did not search it has the warning %q", got)
	}

	main.write(t, catalogText("3.0.0", 0))
	r.awaitVersion(t, "3.0.0")
	if got := staleWarning(must(r.Resolve(ctx, installs("app")))(t)); got != "" || r.metric(`tenon_catalog_stale{catalog="main"}`) != 0 {
		t.Errorf("it is still stale: %q", got)
	}
}

func TestHundredReloadsUnderLoad(t *testing.T) {
	const spares = 50
	file := newCatalogFile(t, "main", catalogText("1.0.0", spares))
	r := start(t, setup{sources: []catalog.Source{file}, options: Options{PollInterval: -1, Logger: slog.New(slog.DiscardHandler)}})
	r.awaitMetric(t, "tenon_ready", 1)
	var calls atomic.Int64
	call := func() error {
		plan, err := r.Resolve(t.Context(), installs("app"))
		if err == nil && (len(plan.Steps) != 2 || plan.Steps[0].Version != plan.Steps[1].Version || plan.Steps[0].Version[0] != '1') {
			err = fmt.Errorf("the plan is not from one good catalog: %v", plan)
		}
		calls.Add(1)
		return err
	}
	stop := underLoad(t, 4, call)
	eventually(t, "the server is warm", func() bool { return calls.Load() > 200 || t.Failed() })
	stop()
	before := liveHeap()
	another := must(catalog.Load(t.Context(), "main", file.path))(t)
	oneCopy := liveHeap() - before

	stop = underLoad(t, 4, call)
	defer stop()
	for i := 1; i <= 50; i++ {
		torn := catalogText("9.0.0", spares)
		file.write(t, torn[:strings.LastIndex(torn[:len(torn)*i/51], `"schema"`)+3])
		r.server.Reload()
		r.awaitMetric(t, `tenon_catalog_reload_failures_total{catalog="main"}`, float64(i))

		version := fmt.Sprintf("1.%d.0", i)
		file.write(t, catalogText(version, spares))
		r.server.Reload()
		r.awaitVersion(t, version)
	}
	stop()
	// Keeping the old copies would take 50 times the size of one.
	if grown := liveHeap() - before; grown > 10*oneCopy {
		t.Errorf("the heap grew by %d bytes; a copy of catalog %s takes %d", grown, another.Name(), oneCopy)
	}
}

func TestHangingSourceHoldsUpNoOther(t *testing.T) {
	main, other := newCatalogFile(t, "main", catalogText("1.0.0", 0)), newCatalogFile(t, "other", catalogText("1.0.0", 0))
	var loads atomic.Int64
	hangs := sourceFunc{"other", func(ctx context.Context) (*catalog.Catalog, error) {
		if loads.Add(1) > 1 {
			<-ctx.Done()
		}
		return other.Load(ctx)
	}}
	r := start(t, setup{sources: []catalog.Source{main, hangs}, options: Options{PollInterval: -1}})
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		main.write(t, catalogText(version, 0))
		r.server.Reload()
		r.awaitVersion(t, version)
	}
	eventually(t, "the other source hangs", func() bool { return loads.Load() == 2 })
}

func TestReadyOnlyOnceLoaded(t *testing.T) {
	file := newCatalogFile(t, "main", catalogText("1.0.0", 0))
	var up atomic.Bool
	var loads atomic.Int64
	source := sourceFunc{"main", func(ctx context.Context) (*catalog.Catalog, error) {
		if loads.Add(1) == 1 {
			panic(secret)
		}
		if !up.Load() {
			return nil, errors.New(`Get "https://bot:` + secret + `@example.com/all": connection refused`)
		}
		return file.Load(ctx)
	}}
	r := start(t, setup{sources: []catalog.Source{source}, options: Options{PollInterval: -1}})
	check := func(ready healthpb.HealthCheckResponse_ServingStatus, page int) {
		t.Helper()
		for service, want := range map[string]healthpb.HealthCheckResponse_ServingStatus{
			"": ready, "tenon.v1.ResolverService": ready, "liveness": healthpb.HealthCheckResponse_SERVING,
		} {
			if got := must(healthpb.NewHealthClient(r.conn).Check(t.Context(), &healthpb.HealthCheckRequest{Service: service}))(t); got.Status != want {
				t.Errorf("service %q is %s, want %s", service, got.Status, want)
			}
		}
		for path, want := range map[string]int{"/readyz": page, "/livez": http.StatusOK} {
			if got, _ := r.get(path); got != want {
				t.Errorf("%s answers %d, want %d", path, got, want)
			}
		}
	}
	eventually(t, "it has tried again", func() bool { return r.metric(`tenon_catalog_reload_failures_total{catalog="main"}`) >= 2 })
	check(healthpb.HealthCheckResponse_NOT_SERVING, http.StatusServiceUnavailable)
	err := errorOf(r.Resolve(t.Context(), installs("app")))
	wantCode(t, err, codes.Unavailable, "main", "connection refused")
	wantCode(t, errorOf(must(r.ResolveBatch(t.Context()))(t).Recv()), codes.Unavailable)
	if all := fmt.Sprint(err, r.log); strings.Contains(all, secret) {
		t.Errorf("the password is in:\n%s", all)
	}

	up.Store(true)
	r.awaitMetric(t, "tenon_ready", 1)
	check(healthpb.HealthCheckResponse_SERVING, http.StatusOK)
	r.awaitVersion(t, "1.0.0")
}

func TestDescribeFailure(t *testing.T) {
	for message, want := range map[string]string{
		`Get "https://me:p@ss@host/all?token=t&x=1": EOF`: `Get "https://host/all": EOF`,
		`GET https://host/blob?X-Signature=abc: 403`:      `GET https://host/blob: 403`,
		`oci://host/repo@sha256:abc: not found`:           `oci://host/repo@sha256:abc: not found`,
		"a.yaml:3: bad \xff\n\tthing \x1b[2J":             "a.yaml:3: bad ? thing [2J",
		"":                                                "no cause was given",
		strings.Repeat("x", 5000):                         strings.Repeat("x", maxFailureBytes-3) + "...",
	} {
		if got := describeFailure(errors.New(message)); got != want {
			t.Errorf("%q became %q, want %q", message, got, want)
		}
	}
}
