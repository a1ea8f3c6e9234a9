package resolver_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tenon-resolver/tenon/catalog"
)

// TestCharts is TestScenarios for a catalog whose files lead the archive.
func TestCharts(t *testing.T) {
	const path = "testdata/charts.txtar"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	folder, files := fstest.MapFS{}, []txtar.File{}
	for i, f := range archive.Files {
		if strings.Contains(f.Name, "/") {
			folder[f.Name], files = &fstest.MapFile{Data: f.Data}, append(files, f)
		} else if f.Name != "want" {
			charts, err := catalog.LoadFS(t.Context(), "main", folder)
			if err != nil {
				t.Fatal(err)
			}
			got := answer(t, []*catalog.Catalog{charts}, f.Data)
			files = append(files, f, txtar.File{Name: "want", Data: []byte(got)})
			if want := archive.Files[min(i+1, len(archive.Files)-1)].Data; !*updateScenarios && got != string(want) {
				t.Errorf("%s:\n%s\nwant:\n%s", f.Name, got, want)
			}
		}
	}
	if archive.Files = files; *updateScenarios {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
