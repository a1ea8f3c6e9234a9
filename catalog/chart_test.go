package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func chartFile(name string) string { return "name: " + name + "\nversion: 1.0.0\n" }

func TestSubchartArchiveMeansWhatItsFolderDoes(t *testing.T) {
	top := files{"kiln/Chart.yaml": chartFile("kiln")}
	inner := zipped(tarOf(files{"cache/Chart.yaml": chartFile("cache"), "cache/values.yaml": "size: 1"}))
	packed := load(t, top, files{"kiln/charts/db-1.0.0.tgz": zipped(tarOf(files{"db/Chart.yaml": chartFile("db"), "db/charts/cache-1.0.0.tgz": inner}))})
	unpacked := load(t, top, files{
		"kiln/charts/db/Chart.yaml":               chartFile("db"),
		"kiln/charts/db/charts/cache/Chart.yaml":  chartFile("cache"),
		"kiln/charts/db/charts/cache/values.yaml": "size: 1",
	})
	if got, want := describe(packed), describe(unpacked); got != want || !strings.Contains(got, `"size":1`) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLimitsOfSubcharts(t *testing.T) {
	nested := func(depth int, dependencies string) files {
		set, dir := files{}, "kiln/"
		for range 1 + depth {
			set[dir+"Chart.yaml"], dir = chartFile("kiln")+dependencies, dir+"charts/kiln/"
		}
		return set
	}
	const threeAliases = "dependencies: [{name: kiln, version: 1.x, alias: a}, {name: kiln, version: 1.x, alias: b}, {name: kiln, version: 1.x, alias: c}]"
	bomb := zipped(tarOf(files{"db/Chart.yaml": chartFile("db"), "db/zeros": strings.Repeat("\x00", 51<<20)}))
	for want, set := range map[string]files{
		"":                            nested(10, ""),
		"past the limit of 10 levels": nested(11, ""),
		"past the limit of 1000":      nested(8, threeAliases),
		"past the limit of 100 MiB":   {"kiln/Chart.yaml": chartFile("kiln"), "kiln/charts/a.tgz": bomb, "kiln/charts/b.tgz": bomb},
	} {
		if got := newest(t, load(t, set), "kiln").Invalid; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("it is invalid because %q, want %q", got, want)
		}
	}
}

func TestAnyFileOfAChartReachesItsDigest(t *testing.T) {
	dir := folder(t, kilnChart, files{"kiln/.helmignore": "*.bak"})
	source := catalog.NewSource("main", dir)
	write := func(name, content string) func() {
		return func() { testfiles.Write(t, dir, files{"kiln/" + name: content}) }
	}
	var last string
	for _, step := range []struct {
		name    string
		change  func()
		changes bool
	}{
		{"first", func() {}, true},
		{"a template", write("templates/x.yaml", "a: 1"), true},
		{"a new file", write("files/deep/notes.txt", "a"), true},
		{"a subchart's template", write("charts/sub/templates/_a.tpl", "a"), true},
		{"a new name", func() {
			must(t, os.Rename(filepath.Join(dir, "kiln/files/deep"), filepath.Join(dir, "kiln/files/other")))
		}, true},
		{"what Helm ignores", write("values.bak", "a"), false},
		{"version control", write(".git/HEAD", "a"), false},
	} {
		step.change()
		c, err := source.Load(t.Context())
		must(t, err)
		digest := newest(t, (*model.Catalog)(c), "kiln").ContentDigest
		if now := fmt.Sprint(digest, c.Digest()); (now != last) != step.changes || step.changes && strings.HasPrefix(last, digest) {
			t.Errorf("%s: the digests were %s, and are %s", step.name, last, now)
		} else {
			last = now
		}
	}
}

func TestChartBesideItsArchiveIsValid(t *testing.T) {
	packaged := files{"kiln/Chart.yaml": "version: 1.0.0\nname: kiln\n", "kiln/values.yaml": "a: 1", "kiln/values.schema.json": "{}"}
	if b := newest(t, load(t, kilnChart, files{"kiln-1.0.0.tgz": zipped(tarOf(packaged))}), "kiln"); b.Invalid != "" || b.File != "kiln-1.0.0.tgz" {
		t.Errorf("got the bundle of %s, which is invalid because %q", b.File, b.Invalid)
	}
}

func TestBrokenCatalogThatQuotesATemplateStillFails(t *testing.T) {
	_, err := catalog.Load(t.Context(), "main", folder(t, kilnChart, files{"loom.yaml": fbc("loom", "- {type: note, value: '{{ .Name }}'\n")}))
	wantError(t, err, "loom.yaml")
}

func TestTemplateOfAChartIsAFinding(t *testing.T) {
	findings := load(t, kilnChart, files{"starter/Chart.yaml": "name: {{ .Name }}\nversion: 1.0.0\n"}).Findings()
	if len(findings) != 1 || findings[0].Reason != "FileIgnored" || findings[0].File != "starter/Chart.yaml" {
		t.Errorf("got %v", findings)
	}
}
