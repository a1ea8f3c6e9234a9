package chart

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
)

// maxUnpacked bounds an archive, as Helm does.
const maxUnpacked = 100 << 20

var errUnpackedSize = fmt.Errorf("its unpacked size is %w of %d MiB", decode.ErrLimit, maxUnpacked>>20)

// IsArchive reports whether a file that starts with head is compressed with gzip.
func IsArchive(head []byte) bool { return strings.HasPrefix(string(head), "\x1f\x8b") }

// AddArchive adds the chart in a packaged file to spec. An archive with no
// chart at its top adds nothing.
func AddArchive(ctx context.Context, spec *build.Spec, name string, r io.Reader) error {
	folders, err := unpack(ctx, r)
	if err != nil {
		return &decode.Error{File: name, Err: err}
	}
	for _, chart := range folders {
		if _, ok := chart.byName[chartFile]; ok {
			chart.dir = path.Join(name, chart.dir)
			if err := chart.add(spec, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// unpack returns the top files of each top folder. It writes nothing to disk.
func unpack(ctx context.Context, r io.Reader) ([]files, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, fmt.Errorf("it is not a chart archive: %w", err)
	}
	bounded := &boundedReader{ctx: ctx, r: unzipped}
	var folders []files
	var declared int64
	positions := map[string]int{}
	for archive := tar.NewReader(bounded); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, bounded) // gzip checks its sum at the end
			return folders, damaged(err)
		} else if err != nil {
			return nil, damaged(err)
		}
		// The holes of a sparse file take no room in the stream.
		if declared += min(header.Size, maxUnpacked+1); declared > maxUnpacked {
			return nil, errUnpackedSize
		}
		entry := path.Clean(strings.ReplaceAll(header.Name, `\`, "/"))
		if !fs.ValidPath(entry) {
			return nil, fmt.Errorf("the entry %q is outside the archive's root, or has no valid name", header.Name)
		}
		dir, name, _ := strings.Cut(entry, "/")
		if !slices.Contains(topFiles, name) {
			continue
		}
		if header.Typeflag != tar.TypeReg {
			return nil, fmt.Errorf("the entry %q is not a regular file", header.Name)
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, damaged(err)
		}
		if _, ok := positions[dir]; !ok {
			positions[dir] = len(folders)
			folders = append(folders, files{dir: dir, byName: map[string]content{}})
		}
		folders[positions[dir]].byName[name] = content{data: data}
	}
}

func damaged(err error) error {
	if err == nil || errors.Is(err, errUnpackedSize) {
		return err
	}
	return fmt.Errorf("the archive cannot be read: %w", err)
}

// boundedReader fails past maxUnpacked, or once its context ends.
type boundedReader struct {
	ctx  context.Context
	r    io.Reader
	size int
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if err := b.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := b.r.Read(p)
	if b.size += n; b.size > maxUnpacked {
		return 0, errUnpackedSize
	}
	return n, err
}
