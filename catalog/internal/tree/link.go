package tree

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// maxLinks bounds the links in one path, and so ends a cycle.
const maxLinks = 40

var (
	errOutside   = errors.New("it leads outside the catalog's folder, or through a link with an absolute target")
	errLinkCycle = errors.New("it leads through too many links")
)

// resolve follows name from dir, a real path, to a real path within the root.
func (t *Tree) resolve(dir, name string) (string, fs.FileInfo, error) {
	at, links := dir, 0
	if path.IsAbs(name) {
		return "", nil, errOutside
	}
	for rest := name; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(at, step)
		if !fs.ValidPath(next) {
			return "", nil, errOutside
		}
		info, err := fs.Lstat(t.fsys, next)
		if err != nil {
			return "", nil, cause(err)
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			if rest == "" {
				return next, info, nil
			}
			at = next
			continue
		}
		if links++; links > maxLinks {
			return "", nil, errLinkCycle
		}
		target, err := fs.ReadLink(t.fsys, next)
		if err != nil {
			return "", nil, cause(err)
		}
		if filepath.IsAbs(target) || path.IsAbs(target) {
			return "", nil, errOutside
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return "", nil, fs.ErrNotExist
}
