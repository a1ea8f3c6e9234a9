package resolver_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

var updateScenarios = flag.Bool("update", false, "rewrite the scenarios' answers")

// TestScenarios runs each archive in testdata/scenarios. A file "catalog NAME"
// is a catalog in the short form of sketch. A file "ask TITLE" is a request,
// one named "trip TITLE" is a cluster upgrade, and the "want" after each is the answer.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/scenarios/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var catalogs []*catalog.Catalog
			var files []txtar.File
			for i, f := range archive.Files {
				kind, name, _ := strings.Cut(f.Name, " ")
				switch kind {
				case "catalog":
					catalogs, files = append(catalogs, sketch(t, name, string(f.Data))), append(files, f)
				case "ask", "trip":
					respond := answer
					if kind == "trip" {
						respond = answerTrip
					}
					got := respond(t, catalogs, f.Data)
					files = append(files, f, txtar.File{Name: "want", Data: []byte(got)})
					if want := archive.Files[min(i+1, len(archive.Files)-1)].Data; !*updateScenarios && got != string(want) {
						t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
					}
				}
			}
			if archive.Files = files; *updateScenarios {
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// sketch makes a catalog of lines "PACKAGE VERSION... ; CLAUSE ; ...". Each
// bundle replaces the one before it in its channel, unless a clause says otherwise.
func sketch(t testing.TB, name, lines string) *catalog.Catalog {
	t.Helper()
	type object = map[string]any
	var docs []any
	channels, packages := map[string]object{}, map[string]bool{}
	gvk := func(kind string) object { return object{"group": "x.io", "version": "v1", "kind": kind} }
	for line := range strings.Lines(lines) {
		clauses := strings.Split(strings.TrimSpace(line), " ; ")
		if strings.HasPrefix(line, "{") {
			docs = append(docs, json.RawMessage(line))
			continue
		}
		head := strings.Fields(clauses[0])
		for _, version := range head[min(1, len(head)):] {
			pkg, in, constraints := head[0], []string{"stable"}, []any{}
			entry := object{"name": pkg + ".v" + version}
			properties := []any{object{"type": "olm.package", "value": object{"packageName": pkg, "version": version}}}
			add := func(kind string, value any) { properties = append(properties, object{"type": kind, "value": value}) }
			for _, clause := range clauses[1:] {
				verb, rest, _ := strings.Cut(clause, " ")
				first, more, _ := strings.Cut(rest, " ")
				switch verb {
				case "required", "recommended", "optional", "suggested":
					c := object{"type": "olm.package.required", "value": object{"packageName": first, "versionRange": more}, "intent": verb}
					if first != strings.ToLower(first) {
						c["type"], c["value"] = "olm.gvk.required", gvk(first)
					}
					constraints = append(constraints, c)
				case "not":
					add("olm.constraint", object{"not": object{"constraints": []any{object{"package": object{"packageName": first, "versionRange": more}}}}})
				case "provides":
					for kind := range strings.FieldsSeq(rest) {
						add("olm.gvk", gvk(kind))
					}
				case "ships":
					manifest, _ := json.Marshal(object{"apiVersion": "x.io/v1", "kind": first, "metadata": object{"name": more}})
					add("olm.bundle.object", object{"data": base64.StdEncoding.EncodeToString(manifest)})
				case "crd": // of the kind Row. Its first version is the only one served, and is the storage version.
					var versions []object
					for name := range strings.FieldsSeq(rest) {
						versions = append(versions, object{"name": name, "served": name == first, "storage": name == first})
					}
					manifest, _ := json.Marshal(object{
						"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": object{"name": "rows.x.io"},
						"spec": object{"group": "x.io", "names": object{"kind": "Row"}, "versions": versions},
					})
					add("olm.bundle.object", object{"data": base64.StdEncoding.EncodeToString(manifest)})
				case "in":
					in = strings.Fields(rest)
				case "replaces", "skipRange":
					entry[verb] = rest
				case "skips":
					entry[verb] = strings.Fields(rest)
				case "constraint":
					constraints = append(constraints, json.RawMessage(rest))
				default:
					add(verb, json.RawMessage(rest))
				}
			}
			if !packages[pkg] {
				packages[pkg], docs = true, append(docs, object{"schema": "olm.package", "name": pkg, "defaultChannel": in[0]})
			}
			for _, channel := range in {
				doc := channels[pkg+" "+channel]
				if doc == nil {
					doc = object{"schema": "olm.channel", "package": pkg, "name": channel, "entries": []object{}}
					channels[pkg+" "+channel], docs = doc, append(docs, doc)
				}
				entries, own := doc["entries"].([]object), object{}
				if len(entries) > 0 {
					own["replaces"] = entries[len(entries)-1]["name"]
				}
				for key, value := range entry {
					own[key] = value
				}
				doc["entries"] = append(entries, own)
			}
			docs = append(docs, object{"schema": "olm.bundle", "package": pkg, "name": entry["name"], "properties": properties, "constraints": constraints})
		}
	}
	var data []byte
	for _, doc := range docs {
		encoded, err := json.Marshal(doc)
		if err != nil {
			t.Fatal(err)
		}
		data = append(append(data, encoded...), '\n')
	}
	c, err := catalog.LoadFS(context.Background(), name, fstest.MapFS{"catalog.json": {Data: data}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func over(t testing.TB, catalogs ...*catalog.Catalog) *resolver.Resolver {
	t.Helper()
	r, err := resolver.New(catalogs, resolver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parse(t testing.TB, yaml string) *tenonv1.ResolveRequest {
	t.Helper()
	req := new(tenonv1.ResolveRequest)
	if err := decode.Message("request", []byte(yaml), req); err != nil {
		t.Fatal(err)
	}
	return req
}

func answer(t *testing.T, catalogs []*catalog.Catalog, yaml []byte) string {
	resp, err := over(t, catalogs...).Resolve(context.Background(), parse(t, string(yaml)))
	if err != nil {
		return fmt.Sprintf("%s: %s\n", status.Code(err), status.Convert(err).Message())
	}
	var out strings.Builder
	say := func(format string, args ...any) {
		out.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
	}
	word := func(enum fmt.Stringer) string {
		return strings.ToLower(enum.String()[strings.LastIndex(enum.String(), "_")+1:])
	}
	say("%s", word(resp.Outcome))
	for i, s := range resp.Steps {
		after := ""
		for _, id := range s.After {
			after += fmt.Sprint(" ", 1+slices.IndexFunc(resp.Steps, func(s *tenonv1.Step) bool { return s.Id == id }))
		}
		say("%d. hop %d: %s %s%s", i+1, s.Hop, word(s.Action), s.Bundle, strings.Replace(after, " ", ", after ", 1))
		for _, r := range s.Resources {
			say("     %s %s %s (%s) %s", word(r.Status), r.Api, r.Name, word(r.Intent), r.Message)
		}
	}
	for _, p := range resp.Packages {
		facts := []string{p.Package + ":", word(p.State), p.Version, strings.Trim(p.Catalog+"/"+p.Channel, "/"), word(p.Origin), p.Reason}
		if len(p.RequiredBy) > 0 {
			facts = append(facts, fmt.Sprint("for ", p.RequiredBy))
		}
		say("%s", strings.Join(strings.Fields(strings.Join(facts, " ")), " "))
		for _, c := range p.Conditions {
			if c.Reason != tenonv1.ReasonAsExpected && p.Bundle != "" {
				say("  %s=%s %s: %s", c.Type, c.Status, c.Reason, c.Message)
			}
		}
		for _, r := range p.Skipped {
			say("  skipped %s", r.Name)
		}
		for _, u := range p.Unsatisfied {
			say("  unsatisfied, %s: %s", word(u.Intent), u.Message)
		}
		for line := range strings.Lines(p.Explanation.GetText()) {
			say("  | %s", strings.TrimSuffix(line, "\n"))
		}
		for _, f := range p.Explanation.GetFacts() {
			say("  fact: %s", f.Text)
		}
	}
	for _, w := range resp.Warnings {
		say("warning %s: %s", w.Reason, w.Message)
	}
	return out.String()
}
