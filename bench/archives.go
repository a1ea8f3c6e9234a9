package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon-resolver/tenon/bench/internal/libsolv"
	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// archive is a distribution's packages, in its own format and as a catalog.
type archive struct {
	comparison
	catalog string
}

// openArchive unpacks the files in dir, which the flag of the format's name gave.
// It loads nothing.
func (h *harness) openArchive(ctx context.Context, format libsolv.Format, dir, repository string) (a archive, err error) {
	if dir == "" {
		return a, fmt.Errorf("%w: it needs `-%s`", errSkipped, format)
	}
	if a.peer, err = h.findLibsolv(ctx, format); err != nil {
		return a, err
	}
	if a.repository, err = h.unpacked(dir, repository); err != nil {
		return a, err
	}
	a.catalog, err = h.unpacked(dir, "catalog.json")
	return a, err
}

// unpacked returns the path of a file in dir. If there is only NAME.gz, it is
// unpacked first, so that neither side is timed on that.
func (h *harness) unpacked(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	packed, err := os.Open(path + ".gz")
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(path)
		return path, err
	} else if err != nil {
		return "", err
	}
	defer packed.Close()
	content, err := gzip.NewReader(packed)
	var data []byte
	if err == nil {
		data, err = io.ReadAll(content)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", packed.Name(), err)
	}
	path = filepath.Join(h.scratch, name)
	return path, os.WriteFile(path, data, 0o666)
}

func (a archive) load(ctx context.Context) (*resolver.Resolver, error) {
	c, err := catalog.Load(ctx, catalogName, a.catalog)
	if err != nil {
		return nil, err
	}
	return newResolver(c)
}

// installs returns the request for a list of PACKAGE[@RANGE], separated by spaces.
func installs(list string) *tenonv1.ResolveRequest {
	req := &tenonv1.ResolveRequest{}
	for word := range strings.FieldsSeq(list) {
		name, versions, _ := strings.Cut(word, "@")
		req.Installs = append(req.Installs, &tenonv1.Install{Package: name, VersionRange: versions})
	}
	return req
}
