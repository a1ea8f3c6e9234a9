package chart

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/text"
)

// maxUnpacked bounds a chart, with the archives in it. Helm has the same bound.
const maxUnpacked = 100 << 20

var (
	errUnpackedSize = fmt.Errorf("its unpacked size is %w of %d MiB", decode.ErrLimit, maxUnpacked>>20)
	errNoChart      = errors.New("the archive holds no chart: no top folder in it has a Chart.yaml")
)

// allowance counts what one chart unpacks to. It also ends with its context.
type allowance struct {
	ctx context.Context
	// The holes of a sparse file take no room in a stream, and headers are in no file.
	inFiles, inStreams int64
}

// take counts a file.
func (a *allowance) take(size int64) error {
	a.inFiles += min(size, maxUnpacked+1)
	return a.err()
}

func (a *allowance) err() error {
	if max(a.inFiles, a.inStreams) > maxUnpacked {
		return errUnpackedSize
	}
	return a.ctx.Err()
}

// boundedReader reads within an allowance.
type boundedReader struct {
	*allowance
	r io.Reader
}

func (b boundedReader) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if b.inStreams += int64(n); b.err() != nil {
		return 0, b.err()
	}
	return n, err
}

// unpack returns the charts in an archive, and writes nothing to disk.
func (a *allowance) unpack(label string, archive io.Reader) ([]files, error) {
	byPath := map[string]file{}
	dotted, err := a.readEntries(archive, byPath)
	if err != nil {
		return nil, &decode.Error{File: label, Err: err}
	}
	all := newFiles(label, byPath)
	if dotted {
		return []files{all}, nil
	}
	var charts []files
	for _, name := range all.entries() {
		if strings.HasSuffix(name, "/") && all.has(name+chartFile) {
			charts = append(charts, all.within(name))
		}
	}
	return charts, nil
}

// readEntries reports whether it found ./Chart.yaml: to Helm, that dot is the top folder.
func (a *allowance) readEntries(archive io.Reader, byPath map[string]file) (dotted bool, err error) {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return false, fmt.Errorf("it is not a chart archive: %w", err)
	}
	bounded := boundedReader{a, unzipped}
	for entries := tar.NewReader(bounded); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, bounded) // gzip checks its sum at the end
			return dotted, damaged(err)
		} else if err != nil {
			return dotted, damaged(err)
		}
		written := strings.ReplaceAll(header.Name, `\`, "/")
		name := path.Clean(written)
		if !fs.ValidPath(name) {
			return false, fmt.Errorf("the entry %s is outside the archive's root, or has no valid name", text.Quote(header.Name))
		}
		if header.FileInfo().IsDir() || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		_, inFolder, _ := strings.Cut(name, "/")
		wanted := isParsed(inFolder) || isParsed(name)
		if wanted && header.Typeflag != tar.TypeReg {
			return false, fmt.Errorf("the entry %s is not a regular file", text.Quote(header.Name))
		}
		if err := a.take(header.Size); err != nil {
			return false, err
		}
		f, err := newFile(entries, wanted)
		if err != nil {
			return dotted, damaged(cmp.Or(a.err(), err))
		}
		byPath[name], dotted = f, dotted || written == "./"+chartFile
	}
}

func damaged(err error) error {
	if err == nil || errors.Is(err, errUnpackedSize) {
		return err
	}
	return fmt.Errorf("the archive cannot be read: %w", err)
}
