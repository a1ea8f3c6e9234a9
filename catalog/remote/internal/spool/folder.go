package spool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is one download: written, then sealed, then read as an fs.FS.
//
// A catalog holds the file system that it reads manifests from, so a superseded
// download lasts for as long as any request can still use it.
type Folder struct {
	*temporary
	fs.ReadLinkFS

	digest  [sha256.Size]byte
	entries int
}

// NewFolder returns an empty folder.
func (a *Area) NewFolder() (*Folder, error) {
	err := a.ensure()
	var path string
	if err == nil {
		path, err = os.MkdirTemp(a.path, "copy-")
	}
	root := filepath.Join(path, "catalog")
	if err == nil {
		err = os.Mkdir(root, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the cache folder: %w", err)
	}
	return &Folder{temporary: a.track(path), ReadLinkFS: os.DirFS(root).(fs.ReadLinkFS)}, nil
}

// Place makes the parents of a slash-separated name, and returns its path.
func (f *Folder) Place(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q cannot be a file's name here", name)
	}
	path := filepath.Join(f.path, "catalog", local)
	return path, os.MkdirAll(filepath.Dir(path), 0o700)
}

// Scratch makes a folder for files that are not part of the catalog.
func (f *Folder) Scratch() (string, error) { return os.MkdirTemp(f.path, "scratch-") }

// Write makes a new file of the catalog.
func (f *Folder) Write(name string, content io.Reader) error {
	path, err := f.Place(name)
	if err != nil {
		return err
	}
	return WriteFile(path, content)
}

// Create is Write for content that comes in pieces.
func (f *Folder) Create(name string) (*os.File, error) {
	path, err := f.Place(name)
	if err != nil {
		return nil, err
	}
	return create(path)
}

// WriteFile makes a new file.
func WriteFile(path string, content io.Reader) error {
	file, err := create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(struct{ io.Writer }{file}, content) // File.ReadFrom would reword content's errors
	return errors.Join(err, file.Close())
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Seal ends the writing, and takes a digest of the folder's names and content.
func (f *Folder) Seal(ctx context.Context) error {
	sum := sha256.New()
	err := fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		var content string
		switch {
		case entry.Type().IsRegular():
			content, err = f.digestOf(name)
		case !entry.IsDir():
			content, err = f.ReadLink(name)
		}
		f.entries++
		fmt.Fprintf(sum, "%q %v %q\n", name, entry.Type(), content)
		return err
	})
	sum.Sum(f.digest[:0])
	return err
}

func (f *Folder) digestOf(name string) (string, error) {
	file, err := f.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return string(sum.Sum(nil)), err
}

// Equal reports whether two sealed folders hold the same.
func (f *Folder) Equal(other *Folder) bool { return f.digest == other.digest }

// Intact reports whether a sealed folder still has all its files.
func (f *Folder) Intact() bool {
	entries := 0
	err := fs.WalkDir(f, ".", func(_ string, _ fs.DirEntry, err error) error {
		entries++
		return err
	})
	return err == nil && entries == f.entries
}
