package remote

import (
	"context"
	"crypto/tls"
	"sync/atomic"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// download is one attempt to fetch a catalog.
type download struct {
	name     string
	folder   *spool.Folder
	tls      *tls.Config
	maxBytes int64
	secrets  secrets
	progress progress.Func

	// onData is called whenever data arrives, to put off the attempt's timeout.
	onData func()
	// retryAfter is the time.Duration that the server asked to be left alone for.
	retryAfter atomic.Int64
}

func newDownload(ctx context.Context, s *source) *download {
	return &download{name: s.name, maxBytes: s.opts.MaxBytes, progress: progress.From(ctx)}
}

// reportBytes reports progress in KiB, which fit an int on every platform.
func (d *download) reportBytes(done, total int64) {
	d.progress("downloading catalog "+d.name+" (KiB)", int(done>>10), int(max(total, 0)>>10))
}
