package resolver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// misconfigured returns n installs around one library. Either each one's own
// schema refuses its configuration, or the library's does.
func misconfigured(t testing.TB, n int, whose string) (*resolver.Resolver, *tenonv1.ResolveRequest) {
	strict := map[string]string{whose: ` ; tenon.config {"schema": {"required": ["key"]}}`}
	lines, req := "lib 1.0.0 2.0.0"+strict["library"]+"\n", installing()
	for i := range n {
		lines += fmt.Sprintf("app%d 1.0.0 2.0.0 ; required lib%s\n", i, strict["own"])
		req.Installs = append(req.Installs, &tenonv1.Install{Package: fmt.Sprint("app", i)})
	}
	return over(t, sketch(t, "main", lines)), req
}

func TestFailedChecksAreFoundTogether(t *testing.T) {
	const n = 200
	for _, whose := range []string{"own", "library"} {
		r, req := misconfigured(t, n, whose)
		var size progress.Size
		resp, err := r.Resolve(progress.WithSize(t.Context(), &size), req)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range resp.Packages {
			if p.Reason != tenonv1.ReasonInvalidConfig {
				t.Fatalf("%s: %s has the reason %q", whose, p.Package, p.Reason)
			}
		}
		// One problem has about 2n variables.
		if len(resp.Packages) != n || size.Variables > 10*n {
			t.Errorf("%s: %d packages, from problems of %d variables in all", whose, len(resp.Packages), size.Variables)
		}
	}
}

func TestOnlyACertainOfferIsStatedAlone(t *testing.T) {
	r := over(t, sketch(t, "main", `lib 1.0.0 2.0.0
app 1.0.0 2.0.0 ; required lib
app 3.0.0
tool 1.0.0 ; required app <3.0.0
future 1.0.0
future 2.0.0 ; olm.deprecated {}
shipper 1.0.0 2.0.0 ; ships Probe p`))
	lacking := func(intent tenonv1.Intent) *tenonv1.ResolveRequest {
		req := installing(&tenonv1.Install{Package: "shipper"})
		req.Cluster = &tenonv1.Cluster{Apis: []string{"v1/Service"}}
		req.Policy = &tenonv1.Policy{Intents: []*tenonv1.IntentOverride{{Api: "x.io/v1/Probe", Intent: intent}}}
		return req
	}
	for name, c := range map[string]struct {
		req     *tenonv1.ResolveRequest
		version string
		alone   bool
	}{
		"certain":              {installing(&tenonv1.Install{Package: "app"}), "3.0.0", true},
		"with a dependency":    {installing(&tenonv1.Install{Package: "app", VersionRange: "<3.0.0"}), "2.0.0", false},
		"beside a dependent":   {installing(&tenonv1.Install{Package: "app"}, &tenonv1.Install{Package: "tool"}), "2.0.0", false},
		"excluded":             {installing(&tenonv1.Install{Package: "future"}), "1.0.0", false},
		"optional resource":    {lacking(tenonv1.Intent_INTENT_OPTIONAL), "2.0.0", true},
		"recommended resource": {lacking(tenonv1.Intent_INTENT_RECOMMENDED), "2.0.0", false},
	} {
		var size progress.Size
		resp, err := r.Resolve(progress.WithSize(t.Context(), &size), c.req)
		if err != nil {
			t.Fatal(err)
		}
		if got := resp.Packages[0].Version; got != c.version || (size.Variables == 1) != c.alone {
			t.Errorf("%s: %s from %d variables, want %s", name, got, size.Variables, c.version)
		}
	}
}

func TestWaitsGrowWithSteps(t *testing.T) {
	const n = 80
	for name, needs := range map[string]func(i int) string{
		"one library":                 func(i int) string { return strings.Repeat(" ; required p0", min(i, 1)) },
		"many through one that stays": func(i int) string { return strings.Repeat(" ; required hub", i%2) },
	} {
		lines, hub, req := "", "hub 1.0.0", installing()
		req.Cluster = &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: "hub"}}}
		for i := range n {
			pkg := fmt.Sprint("p", i)
			lines += pkg + " 1.0.0 2.0.0 3.0.0 4.0.0" + needs(i) + "\n"
			hub += strings.Repeat(" ; required "+pkg, 1-i%2)
			req.Installs = append(req.Installs, &tenonv1.Install{Package: pkg})
			req.Cluster.Installed = append(req.Cluster.Installed, &tenonv1.InstalledPackage{Package: pkg, Version: "1.0.0"})
		}
		resp, err := over(t, sketch(t, "main", lines+hub)).Resolve(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		waits := 0
		for _, s := range resp.Steps {
			waits += len(s.After)
		}
		if len(resp.Steps) != 3*n || waits > 3*len(resp.Steps) {
			t.Errorf("%s: %d steps have %d waits", name, len(resp.Steps), waits)
		}
	}
}

func TestCheckRunsASharedRuleOnceForEachBundle(t *testing.T) {
	allocations := func(n int) float64 {
		lines := ""
		for i := range n {
			lines += fmt.Sprintf(`p%d 1.0.0 ; olm.constraint {"not": {"constraints": [{"cel": {"rule": "properties.exists(p, p.type == 'old')"}}]}}`+"\n", i)
		}
		r := over(t, sketch(t, "main", lines))
		return testing.AllocsPerRun(1, func() {
			if resp, err := r.CheckCatalog(t.Context(), &tenonv1.CheckCatalogRequest{}); err != nil || len(resp.Uninstallable) > 0 {
				t.Fatal(resp, err)
			}
		})
	}
	if few, many := allocations(40), allocations(160); many > 8*few {
		t.Errorf("40 packages take %.0f allocations, and 160 take %.0f", few, many)
	}
}
