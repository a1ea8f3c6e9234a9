package config_test

import (
	"context"
	"encoding/json"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/readonly"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// object is a JSON object, as encoding/json and structpb have it.
type object = map[string]any

var noCatalogs = config.NewCache(nil)

// fatal is the part of testing.T that rapid.T has too.
type fatal interface {
	Helper()
	Fatalf(format string, args ...any)
}

// must unwraps the result of a call that only prepares a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toJSON(value any) string { return string(must(json.Marshal(value))) }

// kiln returns kiln 1.0.0 with a tenon.config property, unless that is empty, in
// a catalog that has schemas.
func kiln(property string, schemas ...build.SchemaSpec) *model.Bundle {
	return kilnWith(property, "", schemas)
}

// kilnWith is kiln, with a tenon.subcharts property too.
func kilnWith(property, subcharts string, schemas []build.SchemaSpec) *model.Bundle {
	spec := &build.BundleSpec{Name: "kiln.v1.0.0", Package: "kiln", Version: "1.0.0", Loose: true}
	if property != "" {
		spec.Properties = []model.Property{{Type: "tenon.config", Value: json.RawMessage(property)}}
	}
	if subcharts != "" {
		spec.Properties = append(spec.Properties, model.Property{Type: "tenon.subcharts", Value: json.RawMessage(subcharts)})
	}
	b := must(build.Catalog("main", &build.Spec{Bundles: []*build.BundleSpec{spec}, Schemas: schemas}, constraint.Builtin())).Package("kiln").Bundles[0]
	if b.Invalid != "" {
		panic(b.Invalid)
	}
	return b
}

func layer(name string, values object) *tenonv1.ConfigLayer {
	return &tenonv1.ConfigLayer{Name: name, Values: must(structpb.NewStruct(values))}
}

func request(shared []*tenonv1.ConfigLayer, own ...*tenonv1.ConfigLayer) *tenonv1.ResolveRequest {
	return &tenonv1.ResolveRequest{SharedConfig: shared, Installs: []*tenonv1.Install{{Package: "kiln", Config: own}}}
}

func parseRequest(t testing.TB, text string) *tenonv1.ResolveRequest {
	t.Helper()
	req := &tenonv1.ResolveRequest{}
	if err := decode.Message("request", []byte(text), req); err != nil {
		t.Fatal(err)
	}
	return req
}

// input is what a planner would pass for the first install and installed package.
func input(b *model.Bundle, req *tenonv1.ResolveRequest) config.Input {
	in := config.Input{Bundle: b, Catalog: "main", Cluster: must(model.NewCluster(req.GetCluster()))}
	if installs := req.GetInstalls(); len(installs) > 0 {
		in.Own = installs[0].GetConfig()
	}
	if installed := req.GetCluster().GetInstalled(); len(installed) > 0 {
		in.Applied = installed[0].GetConfig()
	}
	return in
}

// configure compiles and merges a request, which must come out unchanged.
func configure(t fatal, b *model.Bundle, req *tenonv1.ResolveRequest) config.Result {
	t.Helper()
	before := proto.CloneOf(req)
	result, err := tryConfigure(b, req)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if borrowed := must(compile(req).Merge(readonly.Promise(context.Background()), input(b, req))); !proto.Equal(borrowed.Config, result.Config) {
		t.Fatalf("got %v, but %v where it may borrow from the request", result.Config, borrowed.Config)
	}
	if !proto.Equal(before, req) {
		t.Fatalf("the request changed to %v", req)
	}
	return result
}

func tryConfigure(b *model.Bundle, req *tenonv1.ResolveRequest) (config.Result, error) {
	shared, err := config.Compile(req, noCatalogs)
	if err != nil {
		return config.Result{}, err
	}
	return shared.Merge(context.Background(), input(b, req))
}

// valuesOf returns the document without a kind, or nil.
func valuesOf(c *tenonv1.Config) *tenonv1.ConfigDocument {
	if documents := c.GetDocuments(); len(documents) > 0 && documents[0].GetKind() == "" {
		return documents[0]
	}
	return nil
}

func compile(req *tenonv1.ResolveRequest) *config.Shared {
	return must(config.Compile(req, noCatalogs))
}
