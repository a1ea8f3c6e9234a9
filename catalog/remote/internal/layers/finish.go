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
	if root := s.latest[s.root]; s.root != "/" && (len(names) == 0 || !root.isDir && root.file == nil) {
		return fmt.Errorf("the image has no folder %q, which its label names (a link is not followed)", s.root)
	}
	// Links come last, so that nothing is written through one even where the
	// file system takes two names for the same.
	var links []func() error
	for _, name := range names {
		switch e := s.latest[name]; {
		case e.fault != "":
			err = fmt.Errorf("%q %s", name, e.fault)
		case e.file != nil:
			err = s.place(e.file, s.relative(name))
		case e.link != "":
			var at string
			at, err = s.folder.Place(s.relative(name))
			links = append(links, func() error { return link(at, name, e.link) })
		}
		if err != nil {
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

// relative returns a name within the catalog. A catalog that is one file keeps
// that file's name.
func (s *Stack) relative(name string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(name, s.root), "/"), path.Base(name))
}

// place moves a file to its name, or copies it if it has one already.
func (s *Stack) place(f *file, name string) error {
	if f.placed {
		content, err := os.Open(f.path)
		if err != nil {
			return err
		}
		defer content.Close()
		return s.folder.Write(name, s.written.Reader(content))
	}
	to, err := s.folder.Place(name)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%q and another file have the same name on this file system", name)
	}
	from := f.path
	f.path, f.placed = to, true
	return os.Rename(from, to)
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
