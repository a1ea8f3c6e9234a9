package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/panics"
)

// maxPipe bounds a catalog that comes through a pipe, which stays in memory.
const maxPipe = 256 << 20

// Source is somewhere that a catalog can be loaded from, again and again.
type Source interface {
	// Name returns the catalog's name.
	Name() string
	// Load returns the catalog as it is now. While the source is unchanged, it
	// returns the same Catalog without parsing anything.
	Load(ctx context.Context) (*Catalog, error)
}

// NewSource returns the source for a file, a folder or a pipe. It is safe for
// concurrent use. A pipe is read once.
func NewSource(name, path string) Source {
	return new(Loader).NewSource(name, path)
}

type fileSource struct {
	loader     *Loader
	name, path string
	turn       *semaphore.Weighted // a lock that a context can stop waiting for

	last     *Catalog
	snapshot *tree.Snapshot // of last
	isFolder bool
	pipe     func(context.Context) ([]byte, error)
}

func (s *fileSource) Name() string { return s.name }

func (s *fileSource) Load(ctx context.Context) (*Catalog, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("catalog %s: %w", s.name, err)
	}
	defer s.turn.Release(1)
	if s.last != nil {
		// What keeps the files from being compared will fail the load too.
		if current, _ := s.snapshot.Current(ctx); current {
			return s.last, nil
		}
	}
	root, err := s.root(ctx)
	if err != nil {
		return nil, s.locate(err)
	}
	c, snapshot, err := s.loader.load(ctx, s.name, root)
	if err != nil {
		return nil, s.locate(err)
	}
	s.last, s.snapshot = c, snapshot
	return c, nil
}

func (s *fileSource) root(ctx context.Context) (tree.Root, error) {
	if s.pipe == nil {
		info, err := os.Stat(s.path)
		if err != nil {
			return tree.Root{}, err
		}
		path, err := filepath.Abs(s.path)
		switch s.isFolder = info.IsDir(); {
		case s.isFolder:
			return tree.Folder(path), err
		case info.Mode().IsRegular():
			return tree.OneFile(path), err
		case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0:
			return tree.Root{}, errors.New("it is not a file, a folder or a pipe")
		}
		s.pipe = panics.Background(func() ([]byte, error) { return readPipe(path) })
	}
	data, err := s.pipe(ctx)
	return tree.Memory(filepath.Base(s.path), data), err
}

// readPipe waits for a writer, and nothing can interrupt that.
func readPipe(path string) ([]byte, error) {
	pipe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	data, err := io.ReadAll(io.LimitReader(pipe, maxPipe+1))
	if len(data) > maxPipe {
		return nil, fmt.Errorf("what comes through the pipe is %w of %d MiB: save it as a file", decode.ErrLimit, maxPipe>>20)
	}
	return data, err
}

// locate names the catalog in err, and its file by a path that the user can open.
func (s *fileSource) locate(err error) error {
	var fault *decode.Error
	var pathErr *fs.PathError
	switch {
	case errors.As(err, &fault) && s.isFolder:
		fault.File = filepath.Join(s.path, fault.File)
	case fault != nil:
		fault.File = filepath.Join(filepath.Dir(s.path), fault.File)
	case errors.As(err, &pathErr):
		err = fmt.Errorf("%s: %w", s.path, pathErr.Err)
	default:
		err = fmt.Errorf("%s: %w", s.path, err)
	}
	return fmt.Errorf("catalog %s: %w", s.name, err)
}
