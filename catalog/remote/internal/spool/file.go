package spool

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"runtime"
)

// File is a download that several catalogs may share.
type File struct {
	*temporary
	SHA256 string // in hex
	Size   int64
}

// NewFile saves content. The area must have made a folder before.
func (a *Area) NewFile(content io.Reader) (*File, error) {
	file, err := os.CreateTemp(a.path, "file-")
	if err != nil {
		return nil, err
	}
	saved, sum := a.track(file.Name()), sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), content)
	if err = errors.Join(err, file.Close()); err != nil {
		saved.Remove()
		return nil, err
	}
	return &File{saved, hex.EncodeToString(sum.Sum(nil)), size}, nil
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
