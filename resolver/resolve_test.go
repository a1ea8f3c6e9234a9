package resolver_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

func mustResolve(t *testing.T, r *resolver.Resolver, req *tenonv1.ResolveRequest) *tenonv1.ResolveResponse {
	t.Helper()
	resp, err := r.Resolve(context.Background(), req)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func wantError(t *testing.T, err error, code codes.Code, words string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

// Callers store these as approvals: they may never change. The values were
// computed apart from this code, by the recipe in docs/resolving.md.
func TestStepIDAndPlanHashAreStable(t *testing.T) {
	r := over(t, sketch(t, "main", "kiln 1.0.0 ; ships Probe metrics\nloom 1.0.0"))
	resp := mustResolve(t, r, parse(t, `{installs: [{package: kiln}], removes: [loom], cluster: {installed: [{package: loom}]}}`))
	got := fmt.Sprintln(resp.Steps[0].Id, resp.Steps[1].Id, resp.PlanHash)
	if want := "e286fc744c77332233f7547e47dd31ba d6d88b6b249ef3677a2a070a124247ea sha256:d7c7d3f41e6ee8efcfff543e4af72141d48f17489cd012945aad8bb591ec1534\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestUnknownFieldsAndValuesAreRefused(t *testing.T) {
	ctx, r := context.Background(), over(t, sketch(t, "main", "kiln 1.0.0"))
	field99 := []byte{0x98, 0x06, 0x01}

	req := installing(&tenonv1.Install{Package: "a"}, &tenonv1.Install{Package: "kiln"})
	req.Installs[1].ProtoReflect().SetUnknown(field99)
	_, err := r.Resolve(ctx, req)
	wantError(t, err, codes.InvalidArgument, "installs[1]: Install has no field number 99")

	_, err = r.Resolve(ctx, &tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: "kiln", Origin: 7}}}})
	wantError(t, err, codes.InvalidArgument, "cluster.installed[0].origin: Origin has no value 7")

	_, err = r.Resolve(ctx, &tenonv1.ResolveRequest{Policy: &tenonv1.Policy{Installer: 9}})
	wantError(t, err, codes.InvalidArgument, "policy.installer: Installer has no value 9")

	_, err = r.Resolve(ctx, &tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: "kiln", Installer: 9}}}})
	wantError(t, err, codes.InvalidArgument, "cluster.installed[0].installer: Installer has no value 9")

	mandatory := new(tenonv1.VariableConstraint_Mandatory)
	mandatory.ProtoReflect().SetUnknown(field99)
	_, err = r.Solve(ctx, &tenonv1.SolveRequest{Variables: []*tenonv1.Variable{{
		Id: "a", Constraints: []*tenonv1.VariableConstraint{{Kind: &tenonv1.VariableConstraint_Mandatory_{Mandatory: mandatory}}},
	}}})
	wantError(t, err, codes.InvalidArgument, "variables[0].constraints[0].mandatory")

	list := new(tenonv1.ListCatalogsRequest)
	list.ProtoReflect().SetUnknown(field99)
	_, err = r.ListCatalogs(ctx, list)
	wantError(t, err, codes.InvalidArgument, "no field number 99")
}

func TestLimits(t *testing.T) {
	ctx, r := context.Background(), over(t, sketch(t, "main", "kiln 1.0.0"))
	_, err := r.Resolve(ctx, &tenonv1.ResolveRequest{Removes: make([]string, 10_001)})
	wantError(t, err, codes.ResourceExhausted, "removes: 10001")

	deep := structpb.NewNullValue()
	for range 101 {
		deep = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{deep}})
	}
	_, err = r.Resolve(ctx, &tenonv1.ResolveRequest{Bundles: []*tenonv1.Bundle{{Name: "a", Package: "a", Properties: []*tenonv1.Property{{Type: "x", Value: deep}}}}})
	wantError(t, err, codes.ResourceExhausted, "bundles[0].properties[0].value: nested")
}

// pigeons returns n+1 packages, each of whose n versions takes one of n APIs.
func pigeons(t *testing.T, n int) (*catalog.Catalog, *tenonv1.ResolveRequest) {
	var lines strings.Builder
	req := installing()
	for p := range n + 1 {
		for v := range n {
			fmt.Fprintf(&lines, "p%d %d.0.0 ; provides Hole%d\n", p, v, v)
		}
		req.Installs = append(req.Installs, &tenonv1.Install{Package: fmt.Sprint("p", p)})
	}
	return sketch(t, "main", lines.String()), req
}

func TestRunningOutOfTimeIsNotAVerdict(t *testing.T) {
	c, req := pigeons(t, 16)
	r, err := resolver.New([]*catalog.Catalog{c}, resolver.Options{Timeout: 50 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	_, err = r.Resolve(context.Background(), req)
	wantError(t, err, codes.DeadlineExceeded, "50ms")

	ctx, cancel := context.WithCancel(context.Background())
	defer time.AfterFunc(20*time.Millisecond, cancel).Stop()
	_, err = over(t, c).Resolve(ctx, req)
	wantError(t, err, codes.Canceled, "cancelled")
}

func TestHardFailureIsStillExplained(t *testing.T) {
	c, req := pigeons(t, 5)
	resp := mustResolve(t, over(t, c), req)
	last := resp.Packages[5]
	if len(resp.Steps) != 5 || last.Reason != tenonv1.ReasonConflict || len(last.Explanation.Facts) != 11 || len(last.Explanation.Fixes) != 3 {
		t.Errorf("%d steps, and the last pigeon: %v", len(resp.Steps), last)
	}
}

func TestSpentBudgetKeepsThePlan(t *testing.T) {
	var lines strings.Builder
	for v := range 2100 {
		fmt.Fprintf(&lines, "shop 1.%d.0 ; required lib 1.%d.0\n", v, v)
	}
	r, err := resolver.New([]*catalog.Catalog{sketch(t, "main", lines.String()+"kiln 1.0.0")}, resolver.Options{Timeout: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	resp := mustResolve(t, r, parse(t, `installs: [{package: shop}, {package: kiln}]`))
	e := resp.Packages[0].Explanation
	if len(resp.Steps) != 1 || e.Minimality != tenonv1.Minimality_MINIMALITY_NOT_MINIMAL || len(e.Facts) != 2101 || strings.Count(e.Text, "\n") > 14 {
		t.Errorf("%d steps, %s, %d facts, and the text:\n%s", len(resp.Steps), e.Minimality, len(e.Facts), e.Text)
	}
}

func TestTextIsCapped(t *testing.T) {
	var lines strings.Builder
	for v := range 40 {
		fmt.Fprintf(&lines, "shop 1.%d.0 ; required %s%d\n", v, strings.Repeat("long-", 30), v)
	}
	e := mustResolve(t, over(t, sketch(t, "main", lines.String())), parse(t, `installs: [{package: shop}]`)).Packages[0].Explanation
	if len(e.Text) > 2048 || strings.Count(e.Text, "\n") > 14 || !strings.Contains(e.Text, "more causes") || len(e.Facts) != 41 {
		t.Errorf("%d facts, and %d bytes of text:\n%s", len(e.Facts), len(e.Text), e.Text)
	}
}

func TestConcurrentAnswersAreEqual(t *testing.T) {
	r := over(t, sketch(t, "main", "base 1.0.0 2.0.0 3.0.0\napp 1.0.0 ; required base <3.0.0\nlost 1.0.0 ; required Nothing\nsolo 1.0.0 2.0.0"))
	req := parse(t, `{installs: [{package: base}, {package: app}, {package: lost}, {package: solo}], cluster: {installed: [{package: base, version: 1.0.0}]}}`)
	given, want := proto.CloneOf(req), mustResolve(t, r, req)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 50 {
				if got, err := r.Resolve(context.Background(), req); err != nil || !proto.Equal(got, want) {
					t.Errorf("got %v, %v; want %v", got, err, want)
					return
				}
			}
		})
	}
	if group.Wait(); !proto.Equal(req, given) {
		t.Error("the request was changed")
	}
}

// A hop may change what a rule over the cluster's APIs sees, in any package.
func TestRuleSeesTheAPIsOfEarlierHops(t *testing.T) {
	r := over(t, sketch(t, "main", `watcher 1.0.0 ; provides Probe
exporter 1.0.0
kiln 1.0.0 ; constraint {"type": "olm.package.required", "value": {"packageName": "exporter"}, "when": "'x.io/v1/Probe' in cluster.apis"}`))
	steps := mustResolve(t, r, parse(t, `{installs: [{package: kiln}, {package: watcher}], cluster: {apis: [v1/Service]}}`)).Steps
	if len(steps) != 3 || steps[2].Package != "exporter" || steps[2].Hop != 2 {
		t.Errorf("got %v, want exporter in the second hop", steps)
	}
}

type faultyValue struct{}

func (*faultyValue) UnmarshalJSON([]byte) error { panic("a bug") }

func TestPanicInInlineBundlesIsNotTheCallersFault(t *testing.T) {
	faulty := catalog.NewConstraintType("acme.faulty", func(faultyValue, catalog.Candidate) bool { return true })
	loader, err := catalog.NewLoader(catalog.LoaderOptions{ConstraintTypes: []catalog.ConstraintType{faulty}})
	if err != nil {
		t.Fatal(err)
	}
	c, err := loader.LoadFS(t.Context(), "main", fstest.MapFS{"c.yaml": {Data: []byte("{schema: olm.bundle, package: lib, name: lib.v1}")}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = over(t, c).Resolve(t.Context(), parse(t, "bundles: [{package: app, name: app.v1, constraints: [{type: acme.faulty, value: {}}]}]"))
	wantError(t, err, codes.Internal, "a panic in")
}
