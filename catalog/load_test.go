package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/progress"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func TestLoadFailures(t *testing.T) {
	for want, bad := range map[string]files{
		"/a/torn.json:2: invalid JSON":                 {"a/torn.json": "{}\n{\"schema\": \"olm.bundle\", \"na", "z/later.json": "{"},
		"/c.yaml:2: invalid YAML":                      {"c.yaml": "a: 1\nb: c: d"},
		"/c.yaml:3: name is missing":                   {"c.yaml": "a: 1\n---\nschema: olm.bundle\npackage: kiln"},
		"/package.yaml:1: name is missing":             {"package.yaml": "schema: olm.package"},
		"/bundle.yaml:1: package is missing":           {"bundle.yaml": "schema: olm.bundle\nname: a"},
		"/channel.yaml:1: name is missing":             {"channel.yaml": "schema: olm.channel\npackage: b"},
		"/channel.yaml:1: package is missing":          {"channel.yaml": "schema: olm.channel\nname: a"},
		"/entry.yaml:4: name is missing":               {"entry.yaml": "schema: olm.channel\nname: a\npackage: b\nentries: [{replaces: c}]"},
		"/notice.yaml:1: package is missing":           {"notice.yaml": "schema: olm.deprecations"},
		"/type.yaml:1: name is missing":                {"type.yaml": "schema: tenon.constraintType\nmatch: 'true'"},
		"/schema.yaml:1: id is missing":                {"schema.yaml": "schema: tenon.schema\nvalue: {}"},
		"/schema.yaml:1: value is missing":             {"schema.yaml": "schema: tenon.schema\nid: a"},
		"/c.yaml:4: entries: expected a list":          {"c.yaml": "schema: olm.channel\nname: a\npackage: b\nentries: {name: c}"},
		"/c.yaml:3: reference.schema must be":          {"c.yaml": "schema: olm.deprecations\npackage: b\nentries: [{message: old}]"},
		"/c.yaml:1: the ClusterManagementAddOn has no": {"c.yaml": "kind: ClusterManagementAddOn"},
		"/c/Chart.yaml:1: name is missing":             {"c/Chart.yaml": "version: 1.0.0"},
		"/c.tgz: it is not a chart archive":            {"c.tgz": "Not Found, sorry"},
		"/c.json:1: nesting is past the limit":         {"c.json": strings.Repeat("[", 5000)},
		"/loom/catalog.json:1: invalid JSON":           {"loom/catalog.json": `{"schema": "olm.bundle", "na`},
	} {
		dir := folder(t, files{"good.yaml": fbc("kiln", "")}, bundleDir("loom", "1.0.0", "", nil), bad)
		_, err := catalog.Load(t.Context(), "main", dir)
		wantError(t, err, "catalog main: "+dir+filepath.FromSlash(want))
	}
}

func TestNothingToLoad(t *testing.T) {
	dir := folder(t, files{"only.yaml": "schema: olm.package\nname: kiln"})
	for path, want := range map[string]string{
		dir:                             "it is empty",
		filepath.Join(dir, "only.yaml"): "it is empty",
		filepath.Join(dir, "missing"):   "no such file",
	} {
		_, err := catalog.Load(t.Context(), "main", path)
		wantError(t, err, path+": "+want)
	}
}

func TestOneFileOrBundleAsThePath(t *testing.T) {
	dir := folder(t, files{"index": fbc("kiln", ""), "broken.json": "{"}, bundleDir("loom", "1.0.0", "", nil))
	newest(t, loadPath(t, filepath.Join(dir, "index")), "kiln")
	c := loadPath(t, filepath.Join(dir, "loom", "1.0.0"))
	newest(t, c, "loom")
	checkManifests(t, c)
}

// manyPackages returns a stream of over a megabyte.
func manyPackages() (documents []string) {
	for i := range 40 {
		padding := "- {type: acme.notes, value: " + strings.Repeat("x", 30_000) + "}\n"
		documents = append(documents, fbc(fmt.Sprint("p", i), padding+ships(service(fmt.Sprint("web", i)))))
	}
	return documents
}

func TestLargeFileMeansWhatSmallOnesDo(t *testing.T) {
	small, stream := files{}, manyPackages()
	for i, text := range stream {
		small[fmt.Sprint(100-i, ".yaml")] = text
	}
	whole := strings.Join(stream, "---\n")
	docs, err := decode.Parse("", []byte(whole))
	if err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	for doc := range docs.Items() {
		fmt.Fprintf(&lines, "%s\n", doc.JSON())
	}
	want := load(t, small).Digest()
	for name, text := range (files{"c.yaml": whole, "c.json": lines.String()}) {
		c := load(t, files{name: text})
		if c.Digest() != want {
			t.Errorf("%s has another digest", name)
		}
		checkManifests(t, c)
		_, err := catalog.Load(t.Context(), "main", folder(t, files{name: text + "]\n"}))
		wantError(t, err, fmt.Sprintf("%s:%d: invalid", name, strings.Count(text, "\n")+1))
	}
}

func TestOversizeDocumentIsRefused(t *testing.T) {
	dir := folder(t, files{"c.json": "{"})
	if err := os.Truncate(filepath.Join(dir, "c.json"), 100<<30); err != nil {
		t.Skip("no sparse files here:", err)
	}
	_, err := catalog.Load(t.Context(), "main", dir)
	wantError(t, err, "c.json:1: the document: its size is past the limit of 64 MiB")
}

func TestProgressAndCancellation(t *testing.T) {
	dir := folder(t, files{"a.yaml": fbc("a", ""), "b.yaml": fbc("b", "")}, bundleDir("c", "1.0.0", "", nil))
	var finished atomic.Bool
	ctx := progress.With(t.Context(), func(_ string, done, total int) { finished.CompareAndSwap(false, done == 3 && total == 3) })
	if _, err := catalog.Load(ctx, "main", dir); err != nil || !finished.Load() {
		t.Errorf("got the error %v, and a report of the end: %v", err, finished.Load())
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := catalog.Load(progress.With(ctx, func(string, int, int) { cancel() }), "main", dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

func TestRealCatalogs(t *testing.T) {
	for name, want := range map[string]int{"community": 7024, "catalogs/v4.20": 803, "catalogs/v4.16": 19, "charts": 4, "bundles": 104} {
		c := loadPath(t, testfiles.Real(t, name))
		if c.BundleCount() != want {
			t.Errorf("%s has %d bundles, want %d", name, c.BundleCount(), want)
		}
		for _, p := range c.Packages() {
			for _, b := range p.Bundles {
				if broken := p.Name == "eventing-kogito" && name == "bundles"; broken != (b.Invalid != "") || broken && !strings.Contains(b.Invalid, "dependencies.yaml:22") {
					t.Errorf("%s: %s has the fault %q", name, b.Name, b.Invalid)
				}
			}
		}
		checkManifests(t, c)
	}
}

// The community catalog was rendered from the same bundle directories.
func TestRealBundleDirectoriesMatchTheirRendering(t *testing.T) {
	rendered, compared := loadPath(t, testfiles.Real(t, "community")), 0
	facts := func(b *model.Bundle) string {
		var needs []string
		for _, c := range b.Constraints {
			needs = append(needs, c.Text)
		}
		slices.Sort(needs)
		return fmt.Sprint(b.Version, b.Provides, needs)
	}
	for _, p := range loadPath(t, testfiles.Real(t, "bundles")).Packages() {
		for _, b := range p.Bundles {
			if other := rendered.Package(p.Name); other != nil && other.Bundle(b.Name) != nil && b.Invalid == "" {
				compared++
				if got, want := facts(b), facts(other.Bundle(b.Name)); got != want {
					t.Errorf("%s:\n got %s\nwant %s", b.Name, got, want)
				}
			}
		}
	}
	if compared < 90 {
		t.Errorf("compared only %d bundles", compared)
	}
}
