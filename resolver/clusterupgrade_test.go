package resolver_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func parseTrip(t *testing.T, yaml []byte) *tenonv1.PlanClusterUpgradeRequest {
	req := new(tenonv1.PlanClusterUpgradeRequest)
	if err := decode.Message("trip", yaml, req); err != nil {
		t.Fatal(err)
	}
	return req
}

func answerTrip(t *testing.T, catalogs []*catalog.Catalog, yaml []byte) string {
	resp, err := over(t, catalogs...).PlanClusterUpgrade(t.Context(), parseTrip(t, yaml))
	if err != nil {
		return fmt.Sprintf("%s: %s\n", status.Code(err), status.Convert(err).Message())
	}
	lines := []string{resp.Outcome.String()}
	for _, leg := range resp.Legs {
		lines = append(lines, "to "+strings.Trim(leg.Stop.OpenshiftVersion+"/"+leg.Stop.KubernetesVersion, "/"))
		for _, s := range leg.Plan.Steps {
			lines = append(lines, fmt.Sprintf("  hop %d: %s %s %s/%s", s.Hop, s.Action, s.Bundle, s.Catalog, s.Channel))
		}
		for _, b := range leg.Blockers {
			for line := range strings.Lines(b.Explanation.Text) {
				lines = append(lines, strings.TrimRight("  | "+line, " \n"))
			}
		}
		for _, w := range leg.Plan.Warnings {
			lines = append(lines, "  warning "+w.Reason+": "+w.Message)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestStopsAreLimited(t *testing.T) {
	r, req := over(t, sketch(t, "main", "app 1.0.0")), new(tenonv1.PlanClusterUpgradeRequest)
	for minor := range limits.Stops {
		req.Stops = append(req.Stops, &tenonv1.Stop{KubernetesVersion: fmt.Sprint("1.", minor)})
	}
	if resp, err := r.PlanClusterUpgrade(t.Context(), req); len(resp.GetLegs()) != limits.Stops {
		t.Errorf("at the limit: %d legs, %v", len(resp.GetLegs()), err)
	}
	req.Stops = append(req.Stops, &tenonv1.Stop{KubernetesVersion: "2.0"})
	if _, err := r.PlanClusterUpgrade(t.Context(), req); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("past the limit: %v", err)
	}
}

func TestDetoursAreLimited(t *testing.T) {
	lines := `app 1.0.0 ; olm.maxOpenShiftVersion "4.16"` + "\nlib 1.0.0\n"
	for v := 2; v < 210; v++ {
		lines += fmt.Sprintf("app %d.0.0 ; skips app.v1.0.0 ; required lib 1.0.0 ; not lib 1.0.0\n", v)
	}
	got := answerTrip(t, []*catalog.Catalog{sketch(t, "main", lines)}, []byte(`
request: {cluster: {openshiftVersion: "4.16", installed: [{package: app, version: 1.0.0}, {package: lib, version: 1.0.0}]}}
stops: [{openshiftVersion: "4.17"}]`))
	if !strings.Contains(got, "gave up after 200 detours") {
		t.Error(got)
	}
}
