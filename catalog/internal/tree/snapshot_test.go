package tree

import (
	"io/fs"
	"testing"
	"testing/fstest"
	"time"
)

// countingFS counts how often its one file is opened.
type countingFS struct {
	fstest.MapFS
	opened int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opened++
	return c.MapFS.Open(name)
}

func TestOnlyAnOldStampIsTrusted(t *testing.T) {
	for name, c := range map[string]struct {
		modified time.Time
		trusted  bool
	}{
		"old":     {time.Now().Add(-time.Hour), true},
		"young":   {time.Now().Add(time.Hour), false},
		"no time": {time.Time{}, false},
	} {
		file := &fstest.MapFile{Data: []byte("a: 1"), ModTime: c.modified}
		fsys := &countingFS{MapFS: fstest.MapFS{"c.yaml": file}}
		tree, _ := FS(fsys).Open()
		listing, err := tree.Walk(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := tree.Read(listing.Top.Files[0]); err != nil {
			t.Fatal(err)
		}
		file.Data = []byte("a: 2")
		if current, _ := tree.Snapshot(listing).Current(t.Context()); current != c.trusted || (fsys.opened == 1) != c.trusted {
			t.Errorf("%s: current is %v, after opening the file %d times", name, current, fsys.opened)
		}
	}
}
