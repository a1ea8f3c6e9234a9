package tree

import (
	"bytes"
	"io/fs"
	"time"
)

// Memory returns the root for one file that cannot be read twice, such as a pipe.
func Memory(name string, data []byte) Root {
	root := FS(memoryFS{name, data})
	root.only = name
	return root
}

type memoryFS struct {
	name string
	data []byte
}

func (m memoryFS) Open(name string) (fs.File, error) {
	if name != m.name {
		return nil, fs.ErrNotExist
	}
	return memoryFile{bytes.NewReader(m.data), name}, nil
}

// memoryFile is an open file, and its own fs.FileInfo.
type memoryFile struct {
	*bytes.Reader
	name string
}

func (f memoryFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f memoryFile) Close() error               { return nil }
func (f memoryFile) Name() string               { return f.name }
func (f memoryFile) Mode() fs.FileMode          { return 0o444 }
func (f memoryFile) ModTime() time.Time         { return time.Time{} }
func (f memoryFile) IsDir() bool                { return false }
func (f memoryFile) Sys() any                   { return nil }
