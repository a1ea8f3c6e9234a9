package resolver_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

func community(t testing.TB) *resolver.Resolver {
	t.Helper()
	c, err := catalog.Load(context.Background(), "community", testfiles.Real(t, "community"))
	if err != nil {
		t.Fatal(err)
	}
	return over(t, c)
}

func installing(installs ...*tenonv1.Install) *tenonv1.ResolveRequest {
	return &tenonv1.ResolveRequest{Installs: installs}
}

func everyPackage(b *testing.B, r *resolver.Resolver) (installs []*tenonv1.Install) {
	listed, err := r.ListPackages(context.Background(), new(tenonv1.ListPackagesRequest))
	if err != nil {
		b.Fatal(err)
	}
	for _, p := range listed.Packages {
		installs = append(installs, &tenonv1.Install{Package: p.Name})
	}
	return installs
}

// timeEach resolves requests in turn, and reports the median and the 99th percentile.
func timeEach(b *testing.B, r *resolver.Resolver, requests ...*tenonv1.ResolveRequest) {
	var times []time.Duration
	b.ReportAllocs()
	for b.Loop() {
		start := time.Now()
		if _, err := r.Resolve(context.Background(), requests[len(times)%len(requests)]); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Nanoseconds()), "median-ns")
	b.ReportMetric(float64(times[len(times)*99/100].Nanoseconds()), "p99-ns")
}

func BenchmarkOnePackage(b *testing.B) {
	r := community(b)
	var requests []*tenonv1.ResolveRequest
	for _, install := range everyPackage(b, r) {
		requests = append(requests, installing(install))
	}
	timeEach(b, r, requests...)
}

// BenchmarkFailing asks for each package that is blocked or held back, and for
// each bundle that cannot be installed, with explanations and fixes.
func BenchmarkFailing(b *testing.B) {
	ctx, r := context.Background(), community(b)
	checked, err := r.CheckCatalog(ctx, new(tenonv1.CheckCatalogRequest))
	if err != nil {
		b.Fatal(err)
	}
	var requests []*tenonv1.ResolveRequest
	for _, u := range checked.Uninstallable {
		requests = append(requests, installing(&tenonv1.Install{Package: u.Package, Bundle: u.Bundle}))
	}
	b.Run("bundles", func(b *testing.B) { timeEach(b, r, requests...) })
	requests = nil
	for _, install := range everyPackage(b, r) {
		if resp, _ := r.Resolve(ctx, installing(install)); resp.Packages[0].Reason != "" {
			requests = append(requests, installing(install))
		}
	}
	b.Run("packages", func(b *testing.B) { timeEach(b, r, requests...) })
}

func BenchmarkTwoHundredPackages(b *testing.B) {
	r := community(b)
	timeEach(b, r, installing(everyPackage(b, r)[:200]...))
}

func BenchmarkLongUpgrade(b *testing.B) {
	r := community(b)
	req := parse(b, `{installs: [{package: keycloak-operator}], cluster: {installed: [{package: keycloak-operator, version: 22.0.1}]}}`)
	resp, err := r.Resolve(context.Background(), req)
	if err != nil {
		b.Fatal(err)
	}
	timeEach(b, r, req)
	b.ReportMetric(float64(len(resp.Steps)), "hops")
}

func BenchmarkCheckCatalog(b *testing.B) {
	r := community(b)
	b.ReportAllocs()
	var checked *tenonv1.CheckCatalogResponse
	for b.Loop() {
		var err error
		if checked, err = r.CheckCatalog(context.Background(), new(tenonv1.CheckCatalogRequest)); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(checked.BundleCount), "bundles")
	b.ReportMetric(float64(len(checked.Uninstallable)), "uninstallable")
}

// BenchmarkOneLargePart has many installs around one library, of which every
// other one is blocked.
func BenchmarkOneLargePart(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		var lines strings.Builder
		req := installing()
		for i := range n {
			fmt.Fprintf(&lines, "app%d 1.0.0 2.0.0 ; required lib >=%d.0.0\n", i, 1+i%2*9)
			req.Installs = append(req.Installs, &tenonv1.Install{Package: fmt.Sprint("app", i)})
		}
		r := over(b, sketch(b, "main", lines.String()+"lib 1.0.0 2.0.0 3.0.0"))
		b.Run(fmt.Sprint(n), func(b *testing.B) { timeEach(b, r, req) })
	}
}

// BenchmarkManyRefusals has many installs that fail a check after they are chosen.
func BenchmarkManyRefusals(b *testing.B) {
	for _, n := range []int{300, 3000} {
		r, req := misconfigured(b, n, "own")
		b.Run(fmt.Sprint(n), func(b *testing.B) { timeEach(b, r, req) })
	}
}

// BenchmarkClusterFacts asks for one package at a time on a cluster that tells nothing,
// and on one with 500 stored APIs and 100 neighbours, by name or with their own facts.
func BenchmarkClusterFacts(b *testing.B) {
	ctx, r := context.Background(), community(b)
	installs := everyPackage(b, r)
	named, withFacts := new(tenonv1.Cluster), new(tenonv1.Cluster)
	for i, install := range installs {
		p, err := r.GetPackage(ctx, &tenonv1.GetPackageRequest{Package: install.Package})
		if err != nil {
			b.Fatal(err)
		}
		bundle, namespace := p.Bundles[0], fmt.Sprint("team-", i)
		for _, property := range bundle.Properties {
			if gvk := property.Value.GetStructValue().AsMap(); property.Type == "olm.gvk" && gvk["group"] != "" && len(named.StoredApis) < 500 {
				named.StoredApis = append(named.StoredApis, fmt.Sprintf("%s/%s/%s", gvk["group"], gvk["version"], gvk["kind"]))
			}
		}
		if i < 100 {
			named.Neighbors = append(named.Neighbors, &tenonv1.Neighbor{Namespace: namespace, Installed: &tenonv1.InstalledPackage{Package: install.Package, Bundle: bundle.Name}})
			withFacts.Neighbors = append(withFacts.Neighbors, &tenonv1.Neighbor{Namespace: namespace, Installed: &tenonv1.InstalledPackage{
				Package: install.Package, Bundle: bundle.Name, Properties: bundle.Properties,
			}})
		}
	}
	if withFacts.StoredApis = named.StoredApis; len(named.StoredApis) < 500 {
		b.Fatalf("the catalog has only %d APIs", len(named.StoredApis))
	}
	for i, cluster := range []*tenonv1.Cluster{nil, named, withFacts} {
		var requests []*tenonv1.ResolveRequest
		for _, install := range installs {
			requests = append(requests, &tenonv1.ResolveRequest{Installs: []*tenonv1.Install{install}, Cluster: cluster})
		}
		b.Run([]string{"none", "named", "with-facts"}[i], func(b *testing.B) { timeEach(b, r, requests...) })
	}
}
