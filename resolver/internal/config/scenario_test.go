package config_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

var update = flag.Bool("update", false, "rewrite the want sections of testdata/*.txtar")

// TestScenarios reads the sections of each file in order. "schema ID" adds a
// document to the catalog, "config" and "subcharts" set those properties of the bundle,
// "want" is checked, and any other section is a request, named for what it shows.
func TestScenarios(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := must(txtar.ParseFile(path))
			var schemas []build.SchemaSpec
			property, subcharts := "", ""
			for i, section := range archive.Files {
				if id, ok := strings.CutPrefix(section.Name, "schema "); ok {
					schemas = append(schemas, build.SchemaSpec{ID: id, Value: yamlToJSON(section)})
				} else if section.Name == "config" {
					property = string(yamlToJSON(section))
				} else if section.Name == "subcharts" {
					subcharts = string(yamlToJSON(section))
				} else if section.Name == "want" {
					asked := archive.Files[i-1]
					req := parseRequest(t, string(asked.Data))
					for range 5 { // map order must not show
						got := summarize(configure(t, kilnWith(property, subcharts, schemas), req))
						if *update {
							archive.Files[i].Data = []byte(got)
						} else if got != string(section.Data) {
							t.Fatalf("%s:\ngot:\n%swant:\n%s", asked.Name, got, section.Data)
						}
					}
				}
			}
			if *update {
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func yamlToJSON(section txtar.File) json.RawMessage {
	if json.Valid(section.Data) {
		return section.Data
	}
	return json.RawMessage(toJSON(must(decode.Values(section.Name, section.Data)).AsMap()))
}

// summarize leaves out overrides that equal the values, and origins that agree.
func summarize(r config.Result) string {
	var b strings.Builder
	if r.Config == nil {
		b.WriteString("no config\n")
	}
	for _, d := range r.Config.GetDocuments() {
		values := toJSON(d.GetValues().AsMap())
		fmt.Fprintf(&b, "%s: %s\n", strings.TrimSpace("values "+d.GetKind()), values)
		if overrides := toJSON(d.GetOverrides().AsMap()); overrides != values {
			fmt.Fprintf(&b, "overrides: %s\n", overrides)
		}
		names := map[string]bool{}
		for _, name := range d.GetOrigins() {
			names[name] = true
		}
		if len(names) > 1 {
			fmt.Fprintf(&b, "origins: %s\n", toJSON(d.GetOrigins()))
		}
	}
	for _, l := range r.Config.GetLayers() {
		if l.GetLastAppliedHash() != "" {
			fmt.Fprintf(&b, "tracked: %s/%s %s %d\n", l.GetKind(), l.GetName(), l.GetLastAppliedHash(), l.GetLastObservedGeneration())
		}
	}
	for _, p := range r.Config.GetPruned() {
		fmt.Fprintf(&b, "pruned: %s %s\n", p.GetLayer(), p.GetPath())
	}
	for _, problem := range r.Problems {
		fmt.Fprintf(&b, "problem: %s\n", problem)
	}
	for _, w := range r.Warnings {
		fmt.Fprintf(&b, "%s %s: %s\n", w.GetReason(), w.GetPackage(), w.GetMessage())
	}
	if r.Config != nil && !r.Reconfigure && len(r.Problems) == 0 {
		b.WriteString("no reconfigure\n")
	}
	return b.String()
}
