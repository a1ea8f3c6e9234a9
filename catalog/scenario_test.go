package catalog_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
)

var update = flag.Bool("update", false, "write what each scenario gives as its want file")

// scenarios are folders, each ending with a file "want" that describes its catalog.
func scenarios(t testing.TB) map[string]*txtar.Archive {
	all := map[string]*txtar.Archive{}
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = archive
	}
	return all
}

func inMemory(archive *txtar.Archive, save func(string) string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for _, f := range archive.Files {
		fsys[f.Name] = &fstest.MapFile{Data: []byte(save(string(f.Data)))}
	}
	return fsys
}

func TestScenarios(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for path, archive := range scenarios(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := &archive.Files[len(archive.Files)-1]
			for how, save := range map[string]func(string) string{
				"as written":    strings.Clone,
				"mark and CRLF": func(s string) string { return "\ufeff" + crlf(s) },
				"UTF-16": func(s string) string {
					s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
					return s
				},
			} {
				c, err := catalog.LoadFS(t.Context(), "main", inMemory(archive, save))
				if err != nil {
					t.Fatalf("%s: %v", how, err)
				}
				got := describe((*model.Catalog)(c))
				if *update {
					want.Data = []byte(got)
					if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				if got != string(want.Data) {
					t.Errorf("%s: got\n%s\nwant\n%s", how, got, want.Data)
				}
				checkManifests(t, (*model.Catalog)(c))
			}
		})
	}
}

// FuzzLoad changes a scenario's files, and so reaches every kind of loader. Each
// file is a line with its name, then its content, then a zero byte.
func FuzzLoad(f *testing.F) {
	for _, archive := range scenarios(f) {
		for part := range slices.Chunk(archive.Files[:len(archive.Files)-1], 4) {
			var packed strings.Builder
			for _, file := range part {
				packed.WriteString(file.Name + "\n" + string(file.Data) + "\x00")
			}
			f.Add(packed.String())
		}
	}
	f.Fuzz(func(t *testing.T, packed string) {
		fsys := fstest.MapFS{}
		for file := range strings.SplitSeq(packed, "\x00") {
			if name, content, _ := strings.Cut(file, "\n"); fs.ValidPath(name) && name != "." {
				fsys[name] = &fstest.MapFile{Data: []byte(content)}
			}
		}
		first, err := catalog.LoadFS(t.Context(), "main", fsys)
		second, again := catalog.LoadFS(t.Context(), "main", fsys)
		if err != nil {
			wantError(t, again, err.Error())
			return
		}
		must(t, again)
		if first.Digest() != second.Digest() || describe((*model.Catalog)(first)) != describe((*model.Catalog)(second)) {
			t.Error("two loads differ")
		}
		checkManifests(t, (*model.Catalog)(first))
	})
}
