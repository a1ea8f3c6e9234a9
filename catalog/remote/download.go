package remote

import (
	"crypto/tls"
	"strings"
	"sync"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// download is one attempt to fetch a catalog.
type download struct {
	name      string
	tls       *tls.Config
	transport *transport
	pullers   sync.Map // by repository, those that have worked
	maxBytes  int64
	secrets   secrets
	progress  progress.Func

	// An origin either writes a catalog's files into folder, or lists charts.
	folder *spool.Folder
	listed []listedArchive
}

// explain words a failure. Only these words go on: the error may hold a request,
// with its credentials.
func (d *download) explain(err error) string {
	message := d.secrets.hide(err.Error())
	if strings.Contains(message, "signed by unknown authority") {
		message += ": add that authority to the catalogs' CA file"
	}
	return message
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
