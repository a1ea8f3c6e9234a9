package resolver_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestCheckCatalog(t *testing.T) {
	r := over(t, sketch(t, "main", `lib 1.0.0
app 1.0.0 ; required lib >=9.0.0
app 2.0.0 ; required lib
old 1.0.0 ; olm.maxOpenShiftVersion "4.10"
chart 1.0.0 ; tenon.config {"schema": {"required": ["domain"]}}
host 1.0.0 ; provides Probe ; required guest
guest 1.0.0 ; ships Probe metrics
gap 1.0.0
gap 1.0.1 ; required nostalgic
gap 1.0.2 ; skips gap.v1.0.1
nostalgic 1.0.0 ; required gap 1.0.1`))
	check := func(req *tenonv1.CheckCatalogRequest, want ...string) *tenonv1.CheckCatalogResponse {
		t.Helper()
		resp, err := r.CheckCatalog(context.Background(), req)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, u := range resp.Uninstallable {
			got = append(got, fmt.Sprint(u.Bundle, " ", u.Reason, " ", u.Novelty))
		}
		if !slices.Equal(got, want) || resp.BundleCount != 11 {
			t.Errorf("of %d bundles, got %q, want %q", resp.BundleCount, got, want)
		}
		return resp
	}

	// nostalgic installs with the skipped gap.v1.0.1, but not by its own name.
	first := check(&tenonv1.CheckCatalogRequest{},
		"app.v1.0.0 RequiredDependencyNotSatisfied NOVELTY_NEW",
		"nostalgic.v1.0.0 RequiredDependencyNotSatisfied NOVELTY_NEW")
	if got, want := first.Uninstallable[0].Message, "app 1.0.0 needs lib >=9.0.0, but there is only lib 1.0.0."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(first.Findings) != 2 || first.Findings[0].Bundle != "gap.v1.0.0" || first.Findings[0].Reason != tenonv1.ReasonStranded {
		t.Errorf("got the findings %v, want gap.v1.0.0 stranded, and guest's kind", first.Findings)
	}
	// guest installs with host, but not by its own name.
	check(&tenonv1.CheckCatalogRequest{Baseline: first.Uninstallable, Cluster: &tenonv1.Cluster{OpenshiftVersion: "4.18", Apis: []string{"v1/Service"}}},
		"app.v1.0.0 RequiredDependencyNotSatisfied NOVELTY_KNOWN",
		"guest.v1.0.0 RequiredResourceNotSupported NOVELTY_NEW",
		"nostalgic.v1.0.0 RequiredDependencyNotSatisfied NOVELTY_KNOWN",
		"old.v1.0.0 ClusterIncompatible NOVELTY_NEW")
}

func TestCheckFindsKindsThatOLMRefuses(t *testing.T) {
	r := over(t, sketch(t, "main", `fine 1.0.0 ; ships ServiceMonitor m
odd 1.0.0 ; ships Job a ; ships Job b ; ships Service s ; ships Ingress i`))
	resp, err := r.CheckCatalog(t.Context(), &tenonv1.CheckCatalogRequest{})
	if err != nil {
		t.Fatal(err)
	}
	const want = "OLM v0 cannot install it, since it applies no Job or Ingress"
	if f := resp.Findings; len(f) != 1 || f[0].Bundle != "odd.v1.0.0" || f[0].Reason != tenonv1.ReasonUnsupportedKind || f[0].Message != want {
		t.Errorf("got %v, want only odd.v1.0.0: %s", f, want)
	}
}
