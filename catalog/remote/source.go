package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// origin is a place where a catalog is published.
type origin interface {
	// String returns its address, without credentials.
	String() string
	// fetch writes the catalog into d's folder or lists its charts, or returns
	// errUnchanged if it can tell that the catalog is still at have.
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
	revision revision
	// It has either of these.
	folder   *spool.Folder
	archives []heldArchive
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
	latest, err := s.download(ctx, good)
	switch {
	case errors.Is(err, errUnchanged):
		return good.catalog, nil
	case err != nil:
		return nil, err
	case latest.folder == nil:
		err = s.loadCharts(ctx, &latest, good)
	default:
		err = s.loadFolder(ctx, &latest, good)
	}
	if err != nil {
		return nil, err
	}
	// The files that this replaces go once no catalog can read from them.
	s.good = latest
	return latest.catalog, nil
}

// loadFolder gives latest its catalog, which is that of good if they hold the same.
func (s *source) loadFolder(ctx context.Context, latest *goodCopy, good goodCopy) (err error) {
	if good.folder != nil && good.folder.Equal(latest.folder) {
		latest.folder.Remove()
		latest.folder, latest.catalog = good.folder, good.catalog
		return nil
	}
	if latest.catalog, err = s.opts.Loader.LoadFS(ctx, s.name, latest.folder); err != nil {
		latest.folder.Remove()
		err = cmp.Or(errors.Unwrap(err), err) // without the catalog's name, which Load adds
	}
	// A web page fails at its first line.
	if fault, ok := errors.AsType[*decode.Error](err); ok && fault.Line == 1 {
		if stream, ok := s.origin.(stream); ok {
			return stream.withHint(err)
		}
	}
	return err
}

// download fetches a sealed folder or the archives of charts, within the time limit.
func (s *source) download(parent context.Context, good goodCopy) (latest goodCopy, err error) {
	// gRPC would pass a context's deadline on, and the server's error might come first.
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	late := fmt.Errorf("the download did not finish within its time limit of %v", s.opts.Timeout)
	defer time.AfterFunc(s.opts.Timeout, func() { cancel(late) }).Stop()
	giveUp := time.Now().Add(s.opts.Timeout)

	var d *download
	tries, err := s.retries.persist(ctx, giveUp, func(try context.Context) (err error) {
		d = &download{name: s.name, maxBytes: s.opts.MaxBytes, progress: progress.From(ctx)}
		latest.revision, err = s.attempt(try, d, good.revision)
		return err
	})
	if errors.Is(err, errUnchanged) && good.archives != nil {
		// An archive may have been mended, or deleted from the cache.
		latest.revision, err = good.revision, nil
		for _, a := range good.archives {
			d.listed = append(d.listed, a.listedArchive)
		}
	}
	if err == nil && d.listed != nil {
		fetcher := archiveFetcher{download: d, area: s.area, quota: spool.NewQuota(d.maxBytes), retries: s.retries, giveUp: giveUp}
		latest.archives, err = fetcher.fetchAll(ctx, good.archives)
	} else if err == nil {
		if latest.folder, err = d.folder, d.folder.Seal(ctx); err != nil {
			d.folder.Remove()
		}
	}
	switch {
	case err == nil || errors.Is(err, errUnchanged):
		return latest, err
	case parent.Err() != nil:
		return goodCopy{}, context.Cause(parent)
	case tries > 1:
		return goodCopy{}, fmt.Errorf("%s (tried %d times)", d.explain(err), tries)
	}
	return goodCopy{}, errors.New(d.explain(err))
}

// attempt makes one try. It leaves d's folder only if that holds a catalog.
func (s *source) attempt(ctx context.Context, d *download, have revision) (latest revision, err error) {
	if d.tls, err = clientTLS(s.opts.CAFile); err != nil {
		return revision{}, err
	}
	if d.folder, err = s.area.NewFolder(); err != nil {
		return revision{}, err
	}
	d.transport = newTransport(d)
	defer d.transport.close()
	if latest, err = s.origin.fetch(ctx, d, have); err != nil || d.listed != nil {
		d.folder.Remove()
	}
	return latest, err
}

// Close stops a Load that is under way, and removes all of the source's files.
func (s *source) Close() error {
	s.close()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.good = goodCopy{}
	return s.area.Close()
}
