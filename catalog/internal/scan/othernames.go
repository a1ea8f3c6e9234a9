package scan

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/model"
)

// readIfPossible reads a file whose name does not promise a catalog. A fault in it
// is at most a finding.
func (s *scanner) readIfPossible(ctx context.Context, u unit) build.Spec {
	if u.kind == unmarked && !s.holdsDocuments(u.file) {
		return build.Spec{}
	}
	spec, err := s.readFile(ctx, u)
	if err != nil {
		return build.Spec{Findings: []model.Finding{ignored(u.file.Path, err)}}
	}
	return spec
}

var errBinary = errors.New("it is not text")

// holdsDocuments reports whether f is text with catalogWords. It reads f through the
// tree, so that a reload notices if it comes to have them.
func (s *scanner) holdsDocuments(f tree.File) bool {
	err := s.tree.Stream(f, func(r io.Reader) error {
		// A copy of opm has the words too. Not even UTF-16 has three zero bytes in a row.
		if head, _ := io.ReadAll(io.LimitReader(r, 512)); bytes.Contains(head, []byte{0, 0, 0}) {
			return errBinary
		}
		return nil
	})
	return err == nil && s.looksLikeCatalog(f)
}

// templateFiles returns the paths of the documents in a catalog-templates folder.
func templateFiles(dir *tree.Dir) (paths []string) {
	for _, f := range dir.Files {
		if f.IsDocument() {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
