package config_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// FuzzMerge gives any schema, defaults and subcharts any layers. Nothing may panic or hang,
// the validator included, and a second run must give the same result.
func FuzzMerge(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		var property struct{ Schema, Defaults, Subcharts json.RawMessage }
		for _, section := range must(txtar.ParseFile(path)).Files {
			if section.Name == "config" {
				property.Schema, property.Defaults = nil, nil
				if err := json.Unmarshal(yamlToJSON(section), &property); err != nil {
					f.Fatal(err)
				}
			} else if section.Name == "subcharts" {
				property.Subcharts = yamlToJSON(section)
			} else if section.Name != "want" && !strings.HasPrefix(section.Name, "schema ") {
				f.Add([]byte(property.Schema), []byte(property.Defaults), []byte(property.Subcharts), must(protojson.Marshal(parseRequest(f, string(section.Data)))))
			}
		}
	}
	f.Fuzz(func(t *testing.T, schema, defaults, subcharts, requestJSON []byte) {
		req := &tenonv1.ResolveRequest{}
		if protojson.Unmarshal(requestJSON, req) != nil {
			return
		}
		req.Cluster = nil
		if _, err := config.Compile(req, noCatalogs); err != nil {
			return
		}
		run := func() config.Result {
			b := &model.Bundle{Name: "kiln.v1.0.0", Package: "kiln", Config: &model.Config{Stated: true, Schema: schema, Defaults: defaults}}
			if len(subcharts) > 0 {
				b.Config.Subcharts = subcharts
			}
			result, err := tryConfigure(b, req)
			if err != nil && !errors.Is(err, model.ErrTooCostly) {
				t.Fatal(err)
			}
			return result
		}
		first, second := run(), run()
		if !proto.Equal(first.Config, second.Config) || !slices.Equal(first.Problems, second.Problems) {
			t.Fatalf("first %v, then %v", first, second)
		}
		for _, problem := range first.Problems {
			if strings.ContainsAny(problem, "\n\x1b") || strings.Contains(problem, "the validator failed") || strings.Contains(problem, "cannot be checked against") {
				t.Fatalf("%q", problem)
			}
		}
	})
}
