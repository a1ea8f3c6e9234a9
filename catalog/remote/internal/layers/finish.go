package layers

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Finish writes what the layers leave of the catalog's folder.
func (s *Stack) Finish() error {
	root := s.top.find(s.root)
	switch {
	case root != nil && root.file != nil:
		if err := s.place(root.file, path.Base(s.root)); err != nil {
			return err
		}
	case root == nil || root.children == nil:
		return fmt.Errorf("the image has no folder %q, which its label names (a link is not followed)", s.root)
	}
	// Links come last, so that nothing is written through one even where the
	// file system takes two names for the same.
	var links []func() error
	err := s.walk(root, s.root, func(n *node, name string) error {
		switch {
		case n.fault != "":
			return fmt.Errorf("%q %s", name, n.fault)
		case n.file != nil:
			return s.place(n.file, s.relative(name))
		case n.link != "":
			at, err := s.folder.Place(s.relative(name))
			links = append(links, func() error { return link(at, name, n.link) })
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, makeLink := range links {
		if err := makeLink(); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.scratch)
}

// walk visits everything under dir, in order of name.
func (s *Stack) walk(dir *node, name string, visit func(*node, string) error) error {
	for _, base := range slices.Sorted(maps.Keys(dir.children)) {
		child, childName := dir.children[base], path.Join(name, base)
		if err := visit(child, childName); err != nil {
			return err
		}
		if err := s.walk(child, childName, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) relative(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, s.root), "/")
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
