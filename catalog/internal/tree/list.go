package tree

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"path"

	"github.com/tenon-resolver/tenon/internal/decode"
)

// Entry is a file or a folder, or what a link to one leads to.
type Entry struct {
	File
	IsDir bool
}

// Outside returns the fault of a link that leaves the root, or nil.
func (e Entry) Outside() *decode.Error {
	if errors.Is(e.err, errOutside) {
		return &decode.Error{File: e.Path, Err: e.err}
	}
	return nil
}

// List returns all that is in a folder, by name, whether or not Walk lists it. It
// records the names for the Snapshot.
func (t *Tree) List(folder File) ([]Entry, error) {
	entries, names, err := t.list(folder)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lists[folder.Real] = names
	return entries, err
}

// list also returns a hash of the entries' names, kinds and real paths.
func (t *Tree) list(folder File) ([]Entry, uint64, error) {
	found, err := fs.ReadDir(t.fsys, folder.Real)
	if err != nil {
		return nil, 0, &decode.Error{File: folder.Path, Err: cause(err)}
	}
	var names maphash.Hash
	names.SetSeed(seed)
	entries := make([]Entry, len(found))
	for i, entry := range found {
		name := path.Join(folder.Path, entry.Name())
		if real, info, err := t.resolve(folder.Real, entry.Name()); err != nil {
			entries[i].File = File{Path: name, Real: path.Join(folder.Real, entry.Name()), err: err}
		} else {
			entries[i] = Entry{newFile(name, real, info), info.IsDir()}
		}
		names.WriteString(entry.Name() + "\x00" + entries[i].Real + "\x00")
		maphash.WriteComparable(&names, entries[i].IsDir)
	}
	return entries, names.Sum64(), nil
}
