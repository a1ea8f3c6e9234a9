package remote

import (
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

// meter reports what is written to it as a download's progress, in KiB, which fit
// an int on every platform.
type meter struct {
	*download
	done, total int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	m.progress("downloading catalog "+m.name+" (KiB)", int(m.done>>10), int(max(m.total, 0)>>10))
	return len(p), nil
}
