// Package spool keeps downloads on disk for as long as they are read.
package spool

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	areaPrefix = "tenon-catalog-"
	lockName   = "tenon.lock"
)

// Area is the private folder of one source, under a folder that others may
// share. It holds a lock, which the system frees if the process dies; an area
// whose lock is free is a leftover. It is not safe for concurrent use, but for NewFile.
type Area struct {
	parent string
	path   string   // empty until the first download
	lock   *os.File // nil where there are no locks
}

// NewArea returns an area under parent, or under the system's temporary folder.
// It touches nothing yet.
func NewArea(parent string) *Area { return &Area{parent: cmp.Or(parent, os.TempDir())} }

// temporary is a file or a folder in an area. It is removed from disk once it is
// unreachable, so whoever reads it must hold on to it.
type temporary struct {
	area    *Area // keeps the lock open
	path    string
	cleanup runtime.Cleanup
}

func (a *Area) track(path string) *temporary {
	t := &temporary{area: a, path: path}
	t.cleanup = runtime.AddCleanup(t, func(path string) { go os.RemoveAll(path) }, path)
	return t
}

// Remove removes it now. What cannot be removed is left to the area's Close.
func (t *temporary) Remove() {
	t.cleanup.Stop()
	_ = os.RemoveAll(t.path)
}

// ensure makes the area, unless it is there. A cleaner of temporary files may
// have taken an earlier one.
func (a *Area) ensure() error {
	if a.path != "" {
		if _, err := os.Stat(a.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = a.Close() // nothing is left to remove
	}
	parent, err := filepath.Abs(a.parent)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	sweep(parent)
	if a.path, err = os.MkdirTemp(parent, areaPrefix); err != nil {
		return err
	}
	a.lock = newLock(a.path)
	return nil
}

// Close removes the area with all its folders.
func (a *Area) Close() error {
	if a.path == "" {
		return nil
	}
	err := removeArea(a.path)
	if a.lock != nil {
		a.lock.Close()
	}
	a.path, a.lock = "", nil
	return err
}

// newLock locks a file before it gives it the name that sweep looks for, so that
// an area is never seen unlocked. Without a lock, an area is never swept.
func newLock(area string) *os.File {
	file, err := os.CreateTemp(area, "")
	if err != nil {
		return nil
	}
	if !tryLock(file) || os.Rename(file.Name(), filepath.Join(area, lockName)) != nil {
		file.Close()
		return nil
	}
	return file
}

// sweep removes what it can of the areas that dead processes left in parent.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), areaPrefix) {
			continue
		}
		area := filepath.Join(parent, entry.Name())
		lock, err := openLock(filepath.Join(area, lockName))
		if err != nil {
			continue
		}
		if tryLock(lock) {
			_ = removeArea(area) // the next sweep tries again
		}
		lock.Close()
	}
}

// removeArea removes the lock last, so that an interrupted removal is swept.
func removeArea(area string) error {
	entries, _ := os.ReadDir(area)
	for _, entry := range entries {
		if entry.Name() == lockName {
			continue
		}
		if err := os.RemoveAll(filepath.Join(area, entry.Name())); err != nil {
			return err
		}
	}
	return os.RemoveAll(area)
}
