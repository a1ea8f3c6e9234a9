package olm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const twoHops = `
catalogs: [{name: main, digest: d1}]
steps:
- {id: a, action: remove, package: old, bundle: old.v1, hop: 1}
- {id: b, action: upgrade, package: kiln, bundle: kiln.v2, replaces: kiln.v1, image: kiln-image, catalog: main, hop: 1, resourceList: unknown}
- id: c
  action: upgrade
  package: kiln
  bundle: kiln.v3
  image: kiln-image
  catalog: main
  hop: 2
  resourceList: complete
  resources:
  - {api: v1/Service, name: web, intent: required, status: apply}
  - {api: monitoring.coreos.com/v1/ServiceMonitor, name: web, intent: optional, status: skipped}
`

func installPlans(t *testing.T, manifest string) (plans []v1alpha1.InstallPlan, omitted []string) {
	resp := &tenonv1.ResolveResponse{}
	must(t, decode.Message("response", []byte(twoHops), resp))
	var out strings.Builder
	result, err := InstallPlans(&out, nil, resp, Options{
		Namespace: "operators",
		Sources:   NewSources([]Source{{Catalog: "main", Name: "main-hub"}}, nil, nil),
		Manifests: func(req *tenonv1.GetManifestsRequest, send func(*tenonv1.GetManifestsResponse) error) error {
			if req.Digest != "d1" || req.Bundle != "kiln.v3" {
				return fmt.Errorf("asked for %v", req)
			}
			must(t, send(&tenonv1.GetManifestsResponse{Json: manifest}))
			return send(&tenonv1.GetManifestsResponse{Json: "{}"})
		},
	})
	must(t, err)
	for _, document := range strings.Split(out.String(), "---\n")[1:] {
		var plan v1alpha1.InstallPlan
		must(t, kubeyaml.UnmarshalStrict([]byte(document), &plan))
		plans = append(plans, plan)
	}
	if len(plans) != 2 || plans[0].Name == plans[1].Name {
		t.Fatalf("want an InstallPlan for each hop, got:\n%s", out.String())
	}
	return plans, result.Notes
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestInstallPlans(t *testing.T) {
	plans, omitted := installPlans(t, `{"kind":"Service"}`)
	if len(omitted) != 2 || !strings.Contains(omitted[0], "remove old") {
		t.Errorf("omitted = %q, want the removal, and that it is for reading", omitted)
	}
	first := plans[0]
	if lookups := first.Status.BundleLookups; len(first.Status.Plan) != 0 || len(lookups) != 1 || lookups[0].Path != "kiln-image" || lookups[0].Replaces != "kiln.v1" {
		t.Errorf("the first hop's status is %+v, want one look-up", first.Status)
	}
	var steps []string
	for _, s := range plans[1].Status.Plan {
		steps = append(steps, fmt.Sprint(s, " ", s.Optional, " ", s.Resource.Manifest))
	}
	want := []string{
		`kiln.v3: web[/v1/Service (main-hub/olm)] (Unknown) false {"kind":"Service"}`,
		`kiln.v3: web[monitoring.coreos.com/v1/ServiceMonitor (main-hub/olm)] (NotCreated) true `,
	}
	if !slices.Equal(steps, want) {
		t.Errorf("the second hop's steps are %q, want %q", steps, want)
	}
}

func TestInstallPlanTooLargeToStore(t *testing.T) {
	plans, omitted := installPlans(t, strings.Repeat("x", inlineBytes))
	status := plans[1].Status
	if len(status.Plan) != 2 || status.Plan[0].Resource.Manifest != "" || len(status.BundleLookups) != 1 {
		t.Errorf("want the steps without manifests, and a look-up; got %d steps and %d look-ups", len(status.Plan), len(status.BundleLookups))
	}
	if !strings.Contains(strings.Join(omitted, "\n"), plans[1].Name+" would be too large") {
		t.Errorf("omitted = %q, want the manifests", omitted)
	}
}
