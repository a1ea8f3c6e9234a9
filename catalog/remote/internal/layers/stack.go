// Package layers flattens one folder of a container image.
//
// Apply reads each layer within the quotas, checks its paths and links, and
// keeps its files under made-up names. Finish has mutate.Extract work out which
// names survive every layer, and gives only those their real names. So no path
// from an archive is ever opened through a link from one.
package layers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

const maxPathBytes = 1024

// Stack is the layers applied so far. All its names are clean absolute paths.
type Stack struct {
	folder  *spool.Folder
	scratch string
	root    string // the catalog's folder in the image
	// A sparse file or a hard link writes more than it reads.
	read, written *spool.Quota

	latest   map[string]entry // the last entry of each name, whiteouts aside
	listings []v1.Layer       // a *listing for each layer
	count    int              // of the names in listings
}

// entry is what a layer has under a name. The zero entry is a device or a pipe,
// and is left out.
type entry struct {
	isDir bool
	file  string // the path of its content, in the scratch folder
	link  string // its target, within the catalog's folder
	fault string // why it is refused, unless a later layer removes it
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
		latest:  map[string]entry{},
	}, err
}

// Apply puts a layer, as a tar archive, on top of the stack.
func (s *Stack) Apply(ctx context.Context, layer io.Reader) error {
	list := &listing{}
	s.listings = append(s.listings, list)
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
		if err := s.add(list, header, archive); err != nil {
			return err
		}
		if s.count > spool.MaxEntries {
			return fmt.Errorf("the catalog has more than the limit of %d files and folders", spool.MaxEntries)
		}
	}
	return ctx.Err()
}

func (s *Stack) add(list *listing, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, err := absolute(header.Name)
	if err != nil {
		return err
	}
	switch hidden, isWhiteout := whiteoutTarget(name); {
	case isWhiteout:
		if _, known := s.latest[hidden]; known || hidden == "/" {
			list.whiteouts = append(list.whiteouts, name)
			s.count++
		}
		return nil
	case name == "/" || !within(name, s.root) && !within(s.root, name):
		return nil
	case len(name) > maxPathBytes:
		return fmt.Errorf("a path is longer than the limit of %d bytes", maxPathBytes)
	}
	e, err := s.newEntry(name, header, content)
	s.put(list, name, e)
	return err
}

// put lists an entry, after the folders that it implies.
func (s *Stack) put(list *listing, name string, e entry) {
	if name == "/" {
		return
	}
	s.put(list, path.Dir(name), entry{isDir: true})
	switch wasDir := s.latest[name].isDir; {
	case e.isDir && wasDir:
		return
	case e.isDir:
		list.entries = append(list.entries, name+"/")
	case wasDir:
		// Without a whiteout, Extract would bring the folder's files back under a
		// later folder of this name.
		list.entries = append(list.entries, path.Join(path.Dir(name), whiteoutPrefix+path.Base(name)), name)
	default:
		list.entries = append(list.entries, name)
	}
	s.latest[name] = e
	s.count++
}

func (s *Stack) newEntry(name string, header *tar.Header, content io.Reader) (entry, error) {
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		return s.newFile(content)
	case tar.TypeSymlink:
		target := header.Linkname
		if !path.IsAbs(target) {
			target = path.Dir(name) + "/" + target
		}
		if target, err := absolute(target); err == nil && within(target, s.root) && len(target) <= maxPathBytes {
			return entry{link: target}, nil
		}
		return entry{fault: "is a link to something outside the catalog's folder"}, nil
	case tar.TypeLink:
		target, err := absolute(header.Linkname)
		if err != nil || s.latest[target].file == "" {
			return entry{fault: "is a hard link to something other than a file in the catalog's folder"}, nil
		}
		original, err := os.Open(s.latest[target].file)
		if err != nil {
			return entry{}, err
		}
		defer original.Close()
		return s.newFile(original)
	}
	return entry{isDir: header.Typeflag == tar.TypeDir}, nil
}

func (s *Stack) newFile(content io.Reader) (entry, error) {
	e := entry{file: filepath.Join(s.scratch, strconv.Itoa(s.count))}
	return e, spool.WriteFile(e.file, s.written.Reader(content))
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
