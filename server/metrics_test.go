package server

import (
	"regexp"
	"slices"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestMetrics(t *testing.T) {
	r := start(t, setup{sources: mainCatalog(t)})
	plan := must(r.Resolve(t.Context(), installs("app")))(t)
	must(r.Resolve(t.Context(), installs("app", "orphan")))(t)
	runBatch(t, r, installs("nothing"), installs("app", "app"))
	if _, err := r.GetPackage(t.Context(), &tenonv1.GetPackageRequest{Package: "nothing"}); err == nil {
		t.Error("a missing package was found")
	}
	for series, want := range map[string]float64{
		`tenon_requests_total{code="OK",method="Resolve"}`:                            2,
		`tenon_requests_total{code="OK",method="ResolveBatch"}`:                       1,
		`tenon_requests_total{code="OK",method="Solve"}`:                              0,
		`tenon_requests_total{code="NotFound",method="GetPackage"}`:                   1,
		`tenon_request_duration_seconds_count{method="Resolve"}`:                      2,
		`tenon_batch_items_total{code="OK"}`:                                          1,
		`tenon_batch_items_total{code="InvalidArgument"}`:                             1,
		`tenon_plans_total{outcome="complete"}`:                                       1,
		`tenon_plans_total{outcome="partial"}`:                                        1,
		`tenon_plans_total{outcome="blocked"}`:                                        1,
		`tenon_blocked_packages_total{reason="PackageNotFound"}`:                      1,
		`tenon_blocked_packages_total{reason="RequiredDependencyNotSatisfied"}`:       1,
		`tenon_solve_duration_seconds_count{method="Resolve"}`:                        4,
		`tenon_catalog_changes_total{catalog="main"}`:                                 1,
		`tenon_catalog_info{catalog="main",digest="` + plan.Catalogs[0].Digest + `"}`: 1,
	} {
		if got := r.metric(series); got != want {
			t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
	for _, series := range []string{
		`tenon_solve_variables_sum{method="Resolve"}`, `tenon_solve_solver_calls_sum{method="Resolve"}`, `tenon_catalog_age_seconds{catalog="main"}`,
	} {
		if got := r.metric(series); got <= 0 {
			t.Errorf("%s is %v, want more than 0", series, got)
		}
	}

	if problems := must(testutil.GatherAndLint(r.server.metrics.registry))(t); len(problems) > 0 {
		t.Errorf("against Prometheus's conventions: %v", problems)
	}
	_, page := r.get("/metrics")
	if served, documented := matches(`# TYPE (tenon_\w+)`, page), matches("`(tenon_\\w+)`", operatingPage(t)); !slices.Equal(served, documented) {
		t.Errorf("served: %v\ndocumented: %v", served, documented)
	}
}

// matches returns what the pattern's group matches in text, sorted and without repeats.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}
