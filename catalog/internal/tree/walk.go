package tree

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/tenon-resolver/tenon/internal/decode"
)

const (
	maxEntries = 1_000_000
	ignoreFile = ".indexignore"
)

// Dir is a folder, with the files that a loader may want, in order of name.
// Hidden and ignored files are left out, and so are folders that this empties.
type Dir struct {
	Path  string // "." for the root
	Real  string // Path with links resolved
	Dirs  []*Dir
	Files []File
}

// Name returns the last part of d's path.
func (d *Dir) Name() string { return path.Base(d.Path) }

// Dir returns the folder of that name in d, or nil.
func (d *Dir) Dir(name string) *Dir {
	for _, child := range d.Dirs {
		if child.Name() == name {
			return child
		}
	}
	return nil
}

// File returns the file in d that has the first of these names that any has.
func (d *Dir) File(names ...string) (File, bool) {
	for _, name := range names {
		for _, f := range d.Files {
			if f.Name() == name {
				return f, true
			}
		}
	}
	return File{}, false
}

// Listing is a tree's files at one time.
type Listing struct {
	Top *Dir
	// OneFile says that the root is a file, which is then all that Top has.
	OneFile bool
	// Unfollowed has a fault for each link that may have led to a folder.
	Unfollowed []*decode.Error

	names  uint64           // a hash of the paths
	stamps map[string]stamp // by real path
}

type walker struct {
	ctx      context.Context
	tree     *Tree
	listing  *Listing
	names    maphash.Hash
	entries  int
	followed map[string]bool // the links to folders, by real path
}

// Walk lists the tree.
func (t *Tree) Walk(ctx context.Context) (*Listing, error) {
	listing := &Listing{Top: &Dir{Path: ".", Real: "."}, stamps: map[string]stamp{}}
	if t.root.only != "" {
		listing.Top.Files, listing.OneFile = []File{t.Find(t.root.only)}, true
		return listing, nil
	}
	w := walker{ctx: ctx, tree: t, listing: listing, followed: map[string]bool{}}
	w.names.SetSeed(seed)
	if err := w.fill(listing.Top, ignoreRules{}); err != nil {
		return nil, err
	}
	listing.names = w.names.Sum64()
	return listing, nil
}

func (w *walker) fill(dir *Dir, rules ignoreRules) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	entries, err := fs.ReadDir(w.tree.fsys, dir.Real)
	if err != nil {
		return &decode.Error{File: dir.Path, Err: cause(err)}
	}
	if w.entries += len(entries); w.entries > maxEntries {
		return fmt.Errorf("the number of files and folders is %w of %d", decode.ErrLimit, maxEntries)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ignoreFile }) {
		if rules, err = w.addRules(rules, dir); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		// Among hidden names are the real folders of a mounted ConfigMap, whose
		// files are read through the links beside them.
		if name := entry.Name(); name[0] != '.' && name != "lost+found" {
			if err := w.add(dir, entry, rules); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) add(dir *Dir, entry fs.DirEntry, rules ignoreRules) error {
	name, own := path.Join(dir.Path, entry.Name()), path.Join(dir.Real, entry.Name())
	real, isLink := own, entry.Type()&fs.ModeSymlink != 0
	info, err := entry.Info()
	if isLink {
		real, info, err = w.tree.resolve(dir.Real, entry.Name())
	}
	if err == nil && info.IsDir() {
		loops := real == "." || strings.HasPrefix(dir.Real+"/", real+"/") || w.followed[own]
		if isLink && loops || rules.exclude(name, true) {
			return nil
		}
		if isLink {
			w.followed[own] = true
		}
		child := &Dir{Path: name, Real: real}
		err := w.fill(child, rules)
		if len(child.Dirs)+len(child.Files) > 0 {
			dir.Dirs = append(dir.Dirs, child)
		}
		return err
	}

	f := File{Path: name, Real: own, err: cause(err)}
	if err == nil {
		f = newFile(name, real, info)
	}
	// In a bundle directory a file counts whatever its name.
	wanted := f.IsDocument() || f.IsArchive() || dir.Name() == "metadata" || dir.Name() == "manifests" ||
		f.IsJSONLines() || err == nil && !f.HasExtension() // a link that cannot be followed may be a folder's
	switch {
	case rules.exclude(name, false), errors.Is(f.err, errIrregular):
	case wanted, err != nil && (entry.Name() == "metadata" || entry.Name() == "manifests"):
		dir.Files = append(dir.Files, f)
		w.names.WriteString(f.Path + "\x00" + f.Real + "\x00")
		if err == nil {
			w.listing.stamps[real] = stampOf(info)
		}
	case errors.Is(err, errOutside) && !rules.exclude(name, true):
		w.listing.Unfollowed = append(w.listing.Unfollowed, &decode.Error{File: name, Err: err})
		w.names.WriteString(name + "\x00")
	}
	return nil
}

// ignoreRules are the patterns of the .indexignore files above a place.
type ignoreRules struct {
	patterns []gitignore.Pattern
	negated  bool
}

// exclude judges each file on its own, as opm does: unlike in git, a "!"
// pattern can bring back a file from an ignored folder.
func (r ignoreRules) exclude(name string, isDir bool) bool {
	if len(r.patterns) == 0 || isDir && r.negated {
		return false
	}
	return gitignore.NewMatcher(r.patterns).Match(strings.Split(name, "/"), isDir)
}

func (w *walker) addRules(rules ignoreRules, dir *Dir) (ignoreRules, error) {
	f := w.tree.Find(path.Join(dir.Real, ignoreFile))
	f.Path = path.Join(dir.Path, ignoreFile)
	data, err := w.tree.Read(f)
	if err != nil {
		return rules, err
	}
	text, err := decode.Text(f.Path, data)
	var domain []string
	if dir.Path != "." {
		domain = strings.Split(dir.Path, "/")
	}
	rules.patterns = slices.Clip(rules.patterns)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			rules.patterns = append(rules.patterns, gitignore.ParsePattern(line, domain))
			rules.negated = rules.negated || line[0] == '!'
		}
	}
	return rules, err
}
