package server

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

func parse[M any, P interface {
	*M
	proto.Message
}](t *testing.T, json string) P {
	t.Helper()
	m := P(new(M))
	must(0, protojson.Unmarshal([]byte(json), m))(t)
	return m
}

// sameAnswer fails unless both calls succeed, and alike.
func sameAnswer[Req, Resp proto.Message](t *testing.T, req Req,
	local func(context.Context, Req) (Resp, error), remote func(context.Context, Req, ...grpc.CallOption) (Resp, error),
) {
	want, localErr := local(t.Context(), req)
	got, err := remote(t.Context(), req)
	if localErr != nil || err != nil || !proto.Equal(got, want) || proto.Size(got) == 0 {
		t.Errorf("%T %v:\n in process: %v, %v\n served: %v, %v", req, req, want, localErr, got, err)
	}
}

func clusterUpgrade(t *testing.T) *tenonv1.PlanClusterUpgradeRequest {
	return parse[tenonv1.PlanClusterUpgradeRequest](t, `{"request": {"cluster": {"kubernetesVersion": "1.30.0", "installed": [{"package": "lib", "bundle": "lib.v1.0.0"}]}},
		"stops": [{"kubernetesVersion": "1.31.0"}]}`)
}

func TestSameAnswersAsInProcess(t *testing.T) {
	sources := mainCatalog(t)
	r := start(t, setup{sources: sources})
	local := must(resolver.New([]*catalog.Catalog{must(sources[0].Load(t.Context()))(t)}, resolver.Options{}))(t)
	requests := []*tenonv1.ResolveRequest{installs("app"), installs("orphan", "lib"), installs("apq")}
	problem := parse[tenonv1.SolveRequest](t, `{"variables": [{"id": "a", "constraints": [{"mandatory": {}}, {"dependency": {"ids": ["b"]}}]}, {"id": "b"}]}`)

	var clients sync.WaitGroup
	for range 8 {
		c := tenonv1.NewResolverServiceClient(dial(t, r.listener.Addr().String()))
		clients.Go(func() {
			for range 5 {
				for _, req := range requests {
					sameAnswer(t, req, local.Resolve, c.Resolve)
				}
				sameAnswer(t, clusterUpgrade(t), local.PlanClusterUpgrade, c.PlanClusterUpgrade)
				sameAnswer(t, problem, local.Solve, c.Solve)
				sameAnswer(t, &tenonv1.CheckCatalogRequest{}, local.CheckCatalog, c.CheckCatalog)
				sameAnswer(t, &tenonv1.ListCatalogsRequest{}, local.ListCatalogs, c.ListCatalogs)
				sameAnswer(t, &tenonv1.ListPackagesRequest{}, local.ListPackages, c.ListPackages)
				sameAnswer(t, &tenonv1.GetPackageRequest{Package: "app"}, local.GetPackage, c.GetPackage)
			}
		})
	}
	clients.Wait()

	items := slices.Repeat(append(requests, installs("app", "app")), 100)
	for i, got := range runBatch(t, r, items...) {
		plan, err := local.Resolve(t.Context(), items[i])
		if got.Id != strconv.Itoa(i) || !proto.Equal(got.GetResponse(), plan) || !proto.Equal(got.GetError(), status.Convert(err).Proto()) {
			t.Fatalf("item %d: got %v, want %v, %v", i, got, plan, err)
		}
	}

	stream := must(r.GetManifests(t.Context(), &tenonv1.GetManifestsRequest{Package: "app", Bundle: "app.v1.0.0"}))(t)
	if manifests := must(receiveAll(stream.Recv))(t); len(manifests) != 1 || manifests[0].Api != "v1/Service" {
		t.Errorf("manifests: %v, want one Service", manifests)
	}
}

func TestErrorCodes(t *testing.T) {
	r := start(t, setup{sources: mainCatalog(t)})
	ctx := t.Context()
	resolve := func(req *tenonv1.ResolveRequest) error { return errorOf(r.Resolve(ctx, req)) }
	// raw sends any bytes as a request.
	raw := func(method string, wire []byte) error {
		var m emptypb.Empty
		m.ProtoReflect().SetUnknown(wire)
		return r.conn.Invoke(ctx, method, &m, new(emptypb.Empty))
	}
	manifests := func(req *tenonv1.GetManifestsRequest) error {
		return errorOf(receiveAll(must(r.GetManifests(ctx, req))(t).Recv))
	}
	field99 := protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1)
	nested := installs("app")
	nested.Installs[0].ProtoReflect().SetUnknown(field99)
	const method = tenonv1.ResolverService_Resolve_FullMethodName

	for _, c := range []struct {
		name string
		err  error
		code codes.Code
		word string
	}{
		{"package twice", resolve(installs("app", "app")), codes.InvalidArgument, "installs"},
		{"unknown field", resolve(nested), codes.InvalidArgument, "99"},
		{"unknown enum", resolve(&tenonv1.ResolveRequest{Policy: &tenonv1.Policy{Dependencies: 77}}), codes.InvalidArgument, "77"},
		{"cut short", raw(method, []byte("\x0a\x05a")), codes.InvalidArgument, "ResolveRequest"},
		{"not UTF-8", raw(method, []byte("\x0a\x01\xff")), codes.InvalidArgument, "UTF-8"},
		{"not UTF-8, in a stream", raw(tenonv1.ResolverService_GetManifests_FullMethodName, []byte("\x0a\x01\xff")), codes.InvalidArgument, "UTF-8"},
		{"unknown catalog", resolve(&tenonv1.ResolveRequest{Catalogs: []string{"other"}}), codes.NotFound, "other"},
		{"a path for a catalog", resolve(&tenonv1.ResolveRequest{Catalogs: []string{newCatalogFile(t, "x", catalogText("2.0.0", 0)).path}}), codes.NotFound, "catalog"},
		{"unknown package", errorOf(r.GetPackage(ctx, &tenonv1.GetPackageRequest{Package: "nothing"})), codes.NotFound, "nothing"},
		{"old digest", manifests(&tenonv1.GetManifestsRequest{Catalog: "main", Digest: "sha256:0", Package: "app", Bundle: "app.v1.0.0"}), codes.FailedPrecondition, "sha256:0"},
		{"too large", resolve(installs(strings.Repeat("x", limits.RequestBytes))), codes.ResourceExhausted, strconv.Itoa(limits.RequestBytes)},
	} {
		t.Run(c.name, func(t *testing.T) { wantCode(t, c.err, c.code, c.word) })
	}
	for method := range r.server.metrics.methods {
		if method != tenonv1.ResolverService_ResolveBatch_FullMethodName { // there it fails the item
			t.Run("unknown field in "+method, func(t *testing.T) { wantCode(t, raw(method, field99), codes.InvalidArgument, "99") })
		}
	}
}

func TestRequestPastGRPCsDefaultSize(t *testing.T) {
	r := start(t, setup{standIn: func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		return &tenonv1.ResolveResponse{}, nil
	}})
	must(r.Resolve(t.Context(), installs(strings.Repeat("x", limits.RequestBytes-100))))(t)
}

const secret = "hunter2-s3cret"

func TestPanicFailsOnlyItsCall(t *testing.T) {
	r := start(t, setup{options: Options{MaxSolves: 1}, standIn: func(_ context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		if len(req.Installs) > 0 {
			panic(secret)
		}
		return &tenonv1.ResolveResponse{}, nil
	}})
	var trailer metadata.MD
	_, err := r.Resolve(t.Context(), installs("app"), grpc.Trailer(&trailer))
	id := trailer.Get(requestIDKey)[0]
	wantCode(t, err, codes.Internal, id)
	wantWords(t, r.log.String(), `msg="recovered from a panic" request_id=`+id, "TestPanicFailsOnlyItsCall")

	answers := runBatch(t, r, installs("app"), installs())
	if codes.Code(answers[0].GetError().GetCode()) != codes.Internal || answers[1].GetResponse() == nil {
		t.Errorf("batch: %v, want Internal and then a plan", answers)
	}
	if panics := r.metric("tenon_panics_total"); panics != 2 {
		t.Errorf("%v panics were counted, want 2", panics)
	}
	if all := fmt.Sprint(err, answers, r.log); strings.Contains(all, secret) {
		t.Errorf("the panic's value is in:\n%s", all)
	}
}

func TestValuesStaySecret(t *testing.T) {
	r := start(t, setup{sources: mainCatalog(t)})
	var seen strings.Builder
	returned, refused := 0, 0
	for _, json := range []string{
		`{"installs": [{"package": "app", "config": [{"name": "a", "values": {"password": "SECRET"}}]}]}`,
		`{"installs": [{"package": "app", "config": [{"name": "a", "values": {"replicas": "SECRET", "SECRET": 1}}]}]}`,
		`{"installs": [{"package": "app", "config": [{"name": "a", "values": {"password": "SECRET"}}, {"name": "a", "values": {"password": "SECRET"}}]}]}`,
		`{"installs": [{"package": "app", "config": [{"name": "a", "strategy": 9, "values": {"password": "SECRET"}}]}]}`,
		`{"installs": [{"package": "app", "config": [{"name": "a", "listKeys": {"l": "id"}, "values": {"l": ["SECRET", {"id": "SECRET"}, {"id": "SECRET"}]}}]}]}`,
		`{"installs": [{"package": "app"}], "sharedConfig": [{"name": "a", "when": "1 +", "values": {"password": "SECRET"}}]}`,
		`{"installs": [{"package": "SECRET"}]}`,
	} {
		req := parse[tenonv1.ResolveRequest](t, strings.ReplaceAll(json, "SECRET", secret))
		plan, err := r.Resolve(t.Context(), req)
		fmt.Fprintln(&seen, err, runBatch(t, r, req)[0].GetError())
		if err != nil {
			refused++
		} else if strings.Contains(plan.String(), secret) {
			returned++
		}
	}
	if returned == 0 || refused == 0 {
		t.Errorf("%d plans held the value and %d requests were refused, want some of each", returned, refused)
	}
	_, metrics := r.get("/metrics")
	wantWords(t, r.log.String(), "code=InvalidArgument", "code=OK")
	for where, text := range map[string]string{"errors": seen.String(), "log": r.log.String(), "metrics": metrics} {
		if strings.Contains(text, secret) {
			t.Errorf("the value is in the %s:\n%s", where, text)
		}
	}
}

func TestRequestIDs(t *testing.T) {
	r := start(t, setup{sources: mainCatalog(t)})
	for id, logged := range map[string]bool{"sync-42": true, "<b>no good</b>": false} {
		must(r.Resolve(metadata.AppendToOutgoingContext(t.Context(), requestIDKey, id), installs("app")))(t)
		if strings.Contains(r.log.String(), id) != logged {
			t.Errorf("id %q: want logged = %t in:\n%s", id, logged, r.log)
		}
	}
}
