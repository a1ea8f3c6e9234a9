package spool

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// MaxEntries bounds the files of an image's catalog, and the packages and
// channel entries of a registry.
const MaxEntries = 500_000

// ErrQuota is the error for bytes past a Quota.
var ErrQuota = errors.New("the download unpacks to more than its size limit")

// Quota counts bytes against a limit. It is safe for concurrent use.
type Quota struct {
	limit int64
	used  atomic.Int64
}

// NewQuota returns a quota of limit bytes.
func NewQuota(limit int64) *Quota { return &Quota{limit: limit} }

// Take counts n bytes, and fails once the limit is passed.
func (q *Quota) Take(n int) error {
	if q.used.Add(int64(n)) <= q.limit {
		return nil
	}
	size, unit := q.limit, "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size%1024 != 0 {
			break
		}
		size, unit = size/1024, larger
	}
	return fmt.Errorf("%w of %d %s", ErrQuota, size, unit)
}

// Write counts p, and keeps nothing.
func (q *Quota) Write(p []byte) (int, error) {
	if err := q.Take(len(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Reader counts what is read from r.
func (q *Quota) Reader(r io.Reader) io.Reader { return io.TeeReader(r, q) }
