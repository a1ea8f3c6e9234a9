package catalog_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/progress"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSourceLoadsAgainOnlyAfterAChange(t *testing.T) {
	dir := folder(t, files{"a.yaml": fbc("kiln", "")})
	path := filepath.Join(dir, "a.yaml")
	write := func(set files) func() { return func() { testfiles.Write(t, dir, set) } }
	source := catalog.NewSource("main", dir)
	var last *catalog.Catalog
	for _, step := range []struct {
		name   string
		change func()
		want   string // the last package, or "" for the same catalog
	}{
		{"first", func() {}, "kiln"},
		{"nothing", func() {}, ""},
		{"same content", write(files{"a.yaml": fbc("kiln", "")}), ""},
		{"unrelated file", write(files{"logs/out.txt": "x"}), ""},
		{"same size and time", func() {
			info, err := os.Stat(path)
			must(t, err)
			write(files{"a.yaml": fbc("loom", "")})()
			must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
		}, "loom"},
		{"new file", write(files{"b/b.yaml": fbc("mill", "")}), "mill"},
		{"ignored", write(files{".indexignore": "b"}), "loom"},
		{"change in what is ignored", write(files{"b/b.yaml": "{"}), ""},
		{"torn and mended", func() {
			write(files{"a.yaml": "{"})()
			_, err := source.Load(t.Context())
			wantError(t, err, "a.yaml:1")
			write(files{"a.yaml": fbc("loom", "")})()
		}, ""},
	} {
		step.change()
		c, err := source.Load(t.Context())
		must(t, err)
		packages := (*model.Catalog)(c).Packages()
		if got := packages[len(packages)-1].Name; (c == last) != (step.want == "") || c != last && got != step.want {
			t.Fatalf("%s: got the package %s, in the same catalog: %v", step.name, got, c == last)
		}
		last = c
	}
}

func TestChangeDuringALoadFailsIt(t *testing.T) {
	for name, change := range map[string]files{"rewritten": {"a.yaml": fbc("loom", "")}, "added": {"b.yaml": fbc("loom", "")}} {
		dir := folder(t, files{"a.yaml": fbc("kiln", "")})
		source := catalog.NewSource(name, dir)
		_, err := source.Load(progress.With(t.Context(), func(string, int, int) { testfiles.Write(t, dir, change) }))
		wantError(t, err, name, "changed while they were being read")
		c, err := source.Load(t.Context())
		must(t, err)
		newest(t, (*model.Catalog)(c), "loom")
	}
}

func TestConcurrentLoadsShareOneCatalog(t *testing.T) {
	source := catalog.NewSource("main", folder(t, files{"a.yaml": fbc("kiln", "")}))
	var loaded [4]*catalog.Catalog
	var all sync.WaitGroup
	for i := range loaded {
		all.Go(func() { loaded[i], _ = source.Load(t.Context()) })
	}
	all.Wait()
	if c := loaded[0]; c == nil || loaded != [...]*catalog.Catalog{c, c, c, c} {
		t.Errorf("got %v", loaded)
	}
}
