package catalog_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
)

// buggyFS panics where the goroutines that parse open a file.
type buggyFS struct{ fstest.MapFS }

func (b buggyFS) Open(name string) (fs.File, error) {
	if name == "loom.yaml" {
		panic("a bug")
	}
	return b.MapFS.Open(name)
}

func TestPanicFailsOnlyTheLoad(t *testing.T) {
	_, err := catalog.LoadFS(t.Context(), "main", buggyFS{fstest.MapFS{
		"kiln.yaml": {Data: []byte(fbc("kiln", ""))},
		"loom.yaml": {Data: []byte(fbc("loom", ""))},
	}})
	wantError(t, err, "internal error: a panic in catalog_test.buggyFS.Open")
}
