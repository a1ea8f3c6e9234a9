package layers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Finish writes what the layers leave of the catalog's folder.
func (s *Stack) Finish(ctx context.Context) error {
	names, err := survivors(ctx, s.listings)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !within(name, s.root) })
	if root := s.latest[s.root]; s.root != "/" && (len(names) == 0 || !root.isDir && root.file == "") {
		return fmt.Errorf("the image has no folder %q, which its label names (a link is not followed)", s.root)
	}
	// Links come last, so that nothing is written through one even where the
	// file system takes two names for the same.
	var links []func() error
	for _, name := range names {
		e := s.latest[name]
		if e.fault != "" {
			return fmt.Errorf("%q %s", name, e.fault)
		} else if e.file == "" && e.link == "" {
			continue
		}
		// A catalog that is one file keeps that file's name.
		relative := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(name, s.root), "/"), path.Base(name))
		at, err := s.folder.Place(relative)
		if err != nil {
			return err
		}
		if e.link != "" {
			links = append(links, func() error { return link(at, name, e.link) })
		} else if _, err := os.Lstat(at); err == nil {
			return fmt.Errorf("%q and another file have the same name on this file system", relative)
		} else if err := os.Rename(e.file, at); err != nil {
			return err
		}
	}
	for _, makeLink := range links {
		if err := makeLink(); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.scratch)
}

// link writes the image's link from name to target at a path on disk. The
// shortest relative path climbs only through real folders of the catalog, and
// then only descends, so no chain of such links leaves the catalog.
func link(at, name, target string) error {
	relative, err := filepath.Rel(filepath.FromSlash(path.Dir(name)), filepath.FromSlash(target))
	if err != nil {
		return err
	}
	return os.Symlink(relative, at)
}
