// Package layers flattens one folder of a container image.
//
// The layers are applied to a tree in memory, whose files wait under made-up
// names. Only what survives every layer gets its real name, so no path from an
// archive is ever opened through a link from one.
package layers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
	maxPathBytes   = 1024
)

// Stack is the layers applied so far.
type Stack struct {
	folder  *spool.Folder
	scratch string
	root    string // the catalog's folder in the image, as a clean absolute path
	// A sparse file or a hard link writes more than it reads.
	read, written *spool.Quota

	top   *node
	layer int
	nodes int
}

// NewStack returns a stack that writes the image's folder root into folder.
// All of the layers count towards maxBytes, and not only that folder.
func NewStack(folder *spool.Folder, root string, maxBytes int64) (*Stack, error) {
	clean, err := absolute(root)
	if err != nil {
		return nil, fmt.Errorf("the catalog's label: %w", err)
	}
	scratch, err := folder.Scratch()
	return &Stack{
		folder:  folder,
		scratch: scratch,
		root:    clean,
		read:    spool.NewQuota(maxBytes),
		written: spool.NewQuota(maxBytes),
		top:     &node{children: map[string]*node{}},
	}, err
}

// Apply puts a layer, as a tar archive, on top of the stack.
func (s *Stack) Apply(ctx context.Context, layer io.Reader) error {
	s.layer++
	layer = s.read.Reader(layer)
	archive := tar.NewReader(layer)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// A layer's digest is checked when its last byte is read.
			_, err = io.Copy(io.Discard, layer)
			return err
		}
		if err != nil {
			return err
		}
		if err := s.add(header, archive); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Stack) add(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, err := absolute(header.Name)
	if err != nil {
		return err
	}
	dir, base := path.Dir(name), path.Base(name)
	switch {
	case name == "/" || !within(dir, s.root) && !within(s.root, dir):
		return nil
	case base == opaqueWhiteout:
		s.top.find(dir).hideChildren(s.layer)
		return nil
	case strings.HasPrefix(base, whiteoutPrefix):
		s.top.find(dir).hide(strings.TrimPrefix(base, whiteoutPrefix), s.layer)
		return nil
	case !within(name, s.root) && !within(s.root, name):
		return nil
	case len(name) > maxPathBytes:
		return fmt.Errorf("a path is longer than the limit of %d bytes", maxPathBytes)
	}
	if header.Typeflag == tar.TypeDir {
		s.makeDir(name)
	} else {
		leaf, err := s.leaf(name, header, content)
		if err != nil {
			return err
		}
		leaf.layer = s.layer
		s.makeDir(dir).children[base] = leaf
		s.nodes++
	}
	if s.nodes > spool.MaxEntries {
		return fmt.Errorf("the catalog has more than the limit of %d files and folders", spool.MaxEntries)
	}
	return nil
}

// leaf makes the node for an entry that is not a folder.
func (s *Stack) leaf(name string, header *tar.Header, content io.Reader) (*node, error) {
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		file := &file{path: filepath.Join(s.scratch, strconv.Itoa(s.nodes))}
		return &node{file: file}, spool.WriteFile(file.path, s.written.Reader(content))
	case tar.TypeSymlink:
		target := header.Linkname
		if !path.IsAbs(target) {
			target = path.Dir(name) + "/" + target
		}
		if target, err := absolute(target); err == nil && within(target, s.root) && len(target) <= maxPathBytes {
			return &node{link: target}, nil
		}
		return &node{fault: "is a link to something outside the catalog's folder"}, nil
	case tar.TypeLink:
		if target, err := absolute(header.Linkname); err == nil {
			if to := s.top.find(target); to != nil && to.file != nil {
				return &node{file: to.file}, nil
			}
		}
		return &node{fault: "is a hard link to something other than a file in the catalog's folder"}, nil
	}
	return &node{}, nil
}

// makeDir makes name and its parents folders of this layer, in place of
// anything else that has their names.
func (s *Stack) makeDir(name string) *node {
	at := s.top
	for part := range strings.FieldsFuncSeq(name, isSlash) {
		next := at.children[part]
		if next == nil || next.children == nil {
			next = &node{children: map[string]*node{}}
			at.children[part] = next
			s.nodes++
		}
		next.layer = s.layer
		at = next
	}
	return at
}

// absolute returns a name from an archive as a clean path from the image's top.
func absolute(name string) (string, error) {
	relative := path.Clean(strings.TrimLeft(name, "/"))
	if relative == ".." || strings.HasPrefix(relative, "../") {
		return "", fmt.Errorf("the path %q reaches outside the image", name)
	}
	return path.Join("/", relative), nil
}

// within reports whether name is dir or lies under it.
func within(name, dir string) bool {
	return dir == "/" || name == dir || strings.HasPrefix(name, dir+"/")
}

func isSlash(r rune) bool { return r == '/' }
