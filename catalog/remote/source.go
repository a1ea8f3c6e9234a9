package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

// origin is a place where a catalog is published.
type origin interface {
	// String returns its address, without credentials.
	String() string
	// fetch writes the catalog into d's folder, or returns errUnchanged if it
	// can tell that the catalog is still at have.
	fetch(ctx context.Context, d *download, have revision) (revision, error)
}

// revision is what an origin needs to tell that nothing has changed. The zero
// revision matches nothing.
type revision struct {
	tag      string // an image's digest, or an ETag
	modified string // a Last-Modified header
}

var (
	errUnchanged = errors.New("unchanged")
	errClosed    = errors.New("the source is closed")
)

// source keeps the last good copy of an origin's catalog.
type source struct {
	name    string
	origin  origin
	opts    Options
	retries retryPolicy

	open  context.Context // ends with Close
	close context.CancelFunc

	turn chan struct{} // a lock on the fields below, that a waiter can give up on
	area *spool.Area
	good goodCopy
}

// goodCopy is a download that loaded.
type goodCopy struct {
	catalog  *catalog.Catalog
	folder   *spool.Folder
	revision revision
}

func newSource(name string, origin origin, opts Options) *source {
	s := &source{
		name:    name,
		origin:  origin,
		opts:    opts,
		retries: defaultRetries,
		turn:    make(chan struct{}, 1),
		area:    spool.NewArea(opts.CacheDir),
	}
	s.open, s.close = context.WithCancel(context.Background())
	return s
}

// Name returns the catalog's name.
func (s *source) Name() string { return s.name }

// Load returns the catalog as it is now. A failure leaves the catalogs that it
// returned before as they are.
func (s *source) Load(ctx context.Context) (*catalog.Catalog, error) {
	loaded, err := s.load(ctx)
	if err != nil {
		return nil, fmt.Errorf("catalog %s: %s: %w", s.name, s.origin, err)
	}
	return loaded, nil
}

func (s *source) load(ctx context.Context) (*catalog.Catalog, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.open.Err() != nil {
		return nil, errClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.open, func() { cancel(errClosed) })()

	good := s.good
	if good.folder != nil && !good.folder.Intact() {
		good = goodCopy{}
	}
	folder, latest, err := s.download(ctx, good.revision)
	if errors.Is(err, errUnchanged) {
		return good.catalog, nil
	}
	if err != nil {
		return nil, err
	}
	if good.folder != nil && good.folder.Equal(folder) {
		folder.Remove()
		s.good.revision = latest
		return good.catalog, nil
	}
	loaded, err := catalog.LoadFS(ctx, s.name, folder)
	if err != nil {
		folder.Remove()
		return nil, cmp.Or(errors.Unwrap(err), err) // without the catalog's name, which Load adds
	}
	// The folder that this replaces goes once no catalog can read from it.
	s.good = goodCopy{catalog: loaded, folder: folder, revision: latest}
	return loaded, nil
}

// Close stops a Load that is under way, and removes all of the source's files.
func (s *source) Close() error {
	s.close()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.good = goodCopy{}
	return s.area.Close()
}
