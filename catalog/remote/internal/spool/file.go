package spool

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"runtime"
)

// File is a download that several catalogs may share. Like a Folder, it is removed
// from disk once it is unreachable.
type File struct {
	SHA256 string // in hex
	Size   int64

	area    *Area // keeps the lock open
	path    string
	cleanup runtime.Cleanup
}

// NewFile saves content. The area must have made a folder before.
func (a *Area) NewFile(content io.Reader) (*File, error) {
	file, err := os.CreateTemp(a.path, "file-")
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), content)
	if err = errors.Join(err, file.Close()); err != nil {
		remove(file.Name())
		return nil, err
	}
	f := &File{SHA256: hex.EncodeToString(sum.Sum(nil)), Size: size, area: a, path: file.Name()}
	f.cleanup = runtime.AddCleanup(f, func(path string) { go remove(path) }, f.path)
	return f, nil
}

// Open opens the file.
func (f *File) Open() (io.ReadCloser, error) {
	defer runtime.KeepAlive(f)
	return os.Open(f.path)
}

// Intact reports whether the file is still on disk.
func (f *File) Intact() bool {
	info, err := os.Stat(f.path)
	return err == nil && info.Size() == f.Size
}

// Remove removes the file now.
func (f *File) Remove() {
	f.cleanup.Stop()
	remove(f.path)
}
