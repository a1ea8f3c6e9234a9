// Package tree gives loaders the files of a catalog. No link leads out of the
// root, nothing blocks, and a Snapshot tells whether what was read has changed.
package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing/fstest"
)

// Root is where a catalog's files are. It holds nothing open, so a catalog can
// keep it for as long as it may need its manifests.
type Root struct {
	open func() (fs.FS, error)
	// only names the one file of a root that is not a folder.
	only string
}

// FS returns the root of a file system.
func FS(fsys fs.FS) Root {
	return Root{open: func() (fs.FS, error) { return fsys, nil }}
}

// Memory returns the root for one file that cannot be read twice, such as a pipe.
func Memory(name string, data []byte) Root {
	root := FS(fstest.MapFS{name: {Data: data}})
	root.only = name
	return root
}

// Folder returns the root for an absolute path to a folder.
func Folder(path string) Root {
	return Root{open: func() (fs.FS, error) {
		root, err := os.OpenRoot(path)
		return diskFS{root: root}, err
	}}
}

// OneFile returns the root for an absolute path to a file, which may be a link
// to anywhere. Files beside it are read only if it refers to them.
func OneFile(path string) Root {
	return Root{only: filepath.Base(path), open: func() (fs.FS, error) {
		root, _ := os.OpenRoot(filepath.Dir(path)) // a file can be readable in a folder that is not
		return diskFS{root: root, only: path}, nil
	}}
}

// Open returns the tree as it is now. The caller closes it.
func (r Root) Open() (*Tree, error) {
	fsys, err := r.open()
	if err != nil {
		return nil, err
	}
	return &Tree{root: r, fsys: fsys, reads: map[string]reading{}, lists: map[string]uint64{}}, nil
}

// diskFS is an os.Root in which opening a named pipe does not wait for a writer.
type diskFS struct {
	root *os.Root
	only string // the path that the user gave, if it is a file's
}

const readNow = os.O_RDONLY | syscall.O_NONBLOCK

func (d diskFS) isOnly(name string) bool { return d.only != "" && name == filepath.Base(d.only) }

func (d diskFS) Open(name string) (fs.File, error) {
	switch {
	case d.isOnly(name):
		return os.OpenFile(d.only, readNow, 0)
	case d.root == nil:
		return nil, fs.ErrPermission
	}
	return d.root.OpenFile(name, readNow, 0)
}

func (d diskFS) Lstat(name string) (fs.FileInfo, error) {
	switch {
	case d.isOnly(name):
		return os.Stat(d.only)
	case d.root == nil:
		return nil, fs.ErrPermission
	}
	return d.root.Lstat(name)
}

func (d diskFS) ReadLink(name string) (string, error) { return d.root.Readlink(name) }

// cause drops the operation and the path from a file system's error.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
