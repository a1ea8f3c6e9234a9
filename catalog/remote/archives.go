package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/parallel"
	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	maxArchives      = 10_000
	maxArchiveBytes  = 100 << 20 // the most that Helm unpacks
	parallelArchives = 8
)

var errTooManyArchives = fmt.Errorf("there are more archives than the limit of %d", maxArchives)

// archivePlace is where one chart's archive is published.
type archivePlace interface {
	host() string
	// readArchive calls read, or returns errUnchanged if it can tell that the archive
	// is still at have. It returns the archive's revision even if read fails.
	readArchive(ctx context.Context, d *download, have revision, read func(io.Reader) error) (revision, error)
}

// listedArchive is an archive that an origin promises.
type listedArchive struct {
	// name and version are empty for a chart that is the whole catalog, whose faults fail the load.
	name, version string
	anyName       bool         // name is only for a bundle that cannot be read
	address       string       // without credentials
	from          archivePlace // nil with a fault
	fault         string
	digest        string // its SHA-256 in hex, if the list gives one
	// identity changes whenever the archive does. If it is empty, only from can tell.
	identity string
}

// archiveKey finds an archive among those of the last download.
type archiveKey struct{ name, version, address, identity string }

func (a listedArchive) key() archiveKey { return archiveKey{a.name, a.version, a.address, a.identity} }

// heldArchive is what came of a listedArchive.
type heldArchive struct {
	listedArchive
	revision revision
	file     *spool.File // nil with a failure
	failure  string
	spec     *build.Spec // nil until it is read
}

// archiveFetcher fetches the archives that a download lists.
type archiveFetcher struct {
	*download
	area    *spool.Area
	quota   *spool.Quota
	retries retryPolicy
	giveUp  time.Time
	// unreachable has the error of each host that never answered an archive's tries.
	unreachable sync.Map
}

// fetchAll takes what it can from last. It fails only for what no one archive is to
// blame for: the time, the quota or the disk.
func (f *archiveFetcher) fetchAll(ctx context.Context, last []heldArchive) ([]heldArchive, error) {
	defer f.transport.close()
	before := make(map[archiveKey]heldArchive, len(last))
	for _, a := range last {
		before[a.key()] = a
	}
	held := make([]heldArchive, len(f.listed))
	err := parallel.Each(ctx, "downloading catalog "+f.name+" (charts)", len(held), parallelArchives, func(ctx context.Context, i int) (err error) {
		if err = context.Cause(ctx); err == nil {
			held[i], err = f.fetch(ctx, f.listed[i], before[f.listed[i].key()])
		}
		return err
	})
	if err != nil {
		discard(held)
		return nil, err
	}
	return held, nil
}

// discard removes the files that no catalog has read.
func discard(archives []heldArchive) {
	for _, a := range archives {
		if a.file != nil && a.spec == nil {
			a.file.Remove()
		}
	}
}

// fetch returns before, with its spec, if nothing has changed.
func (f *archiveFetcher) fetch(ctx context.Context, a listedArchive, before heldArchive) (heldArchive, error) {
	if before.file != nil && !before.file.Intact() {
		before = heldArchive{}
	}
	before.listedArchive = a
	held, err := heldArchive{listedArchive: a}, errUnchanged
	switch {
	case a.from == nil:
		err = errors.New(a.fault)
	case before.file == nil || a.identity == "":
		err = f.persist(ctx, a.from.host(), func(ctx context.Context) (err error) {
			held.revision, err = a.from.readArchive(ctx, f.download, before.revision, func(content io.Reader) (err error) {
				held.file, err = f.save(content, a.digest)
				return err
			})
			return err
		})
	}

	passing := errors.As(err, new(transient))
	switch {
	case err == nil && before.file != nil && before.file.SHA256 == held.file.SHA256:
		held.file.Remove()
		before.revision = held.revision
		return before, nil
	case err == nil:
		return held, nil
	case ctx.Err() != nil:
		return held, context.Cause(ctx)
	case errors.Is(err, errUnchanged) && before.file == nil:
		return before, nil
	case errors.Is(err, errUnchanged) || passing && before.file != nil && a.name != "":
		return before, f.quota.Take(int(before.file.Size))
	case a.name == "" || errors.Is(err, spool.ErrQuota) || errors.As(err, new(*fs.PathError)):
		return held, err
	}
	// Only an archive that is wrong in itself need not be downloaded until it changes.
	if !errors.As(err, new(wrongArchive)) {
		held.revision = revision{}
	}
	if held.failure = f.explain(err); held.failure == before.failure {
		held.spec = before.spec
	}
	return held, nil
}

// persist gives up on a host that has never answered once one archive has spent its
// tries there, so that a retired host does not use up the download's time.
func (f *archiveFetcher) persist(ctx context.Context, host string, work func(context.Context) error) error {
	if cause, ok := f.unreachable.Load(host); ok {
		return cause.(error)
	}
	_, err := f.retries.persist(ctx, f.giveUp, work)
	if _, answered := f.transport.answered.Load(host); !answered && errors.As(err, new(transient)) {
		f.unreachable.Store(host, err)
	}
	return err
}

// wrongArchive marks a fault of an archive's content.
type wrongArchive struct{ error }

// save checks content against a SHA-256, if there is one.
func (f *archiveFetcher) save(content io.Reader, digest string) (*spool.File, error) {
	file, err := f.area.NewFile(f.quota.Reader(io.LimitReader(content, maxArchiveBytes+1)))
	switch {
	case err != nil:
		return nil, err
	case file.Size > maxArchiveBytes:
		err = fmt.Errorf("the archive is larger than the limit of %d MiB", maxArchiveBytes>>20)
	case digest != "" && file.SHA256 != digest:
		err = fmt.Errorf("the archive's SHA-256 is %s, but the index gives the digest %s", file.SHA256, text.Printable(digest))
	default:
		return file, nil
	}
	file.Remove()
	return nil, wrongArchive{err}
}
