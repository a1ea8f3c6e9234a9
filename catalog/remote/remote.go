// Package remote loads catalogs from where they are published: images, running
// registries and HTTP servers.
package remote

import (
	"fmt"
	"strings"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
)

// Options configures a remote source. The zero value is ready to use.
type Options struct {
	// CacheDir is the folder under which downloads are kept while they are in
	// use. The default is the system's temporary folder.
	CacheDir string
	// Timeout bounds one download, with its retries. The default is 10 minutes.
	Timeout time.Duration
	// MaxBytes bounds the unpacked size of one download. The default is 4 GiB.
	MaxBytes int64
	// CAFile names a PEM file of certificate authorities to trust besides the
	// system's.
	CAFile string
}

// NewSource returns the source that ref names. It does not connect.
//
// A source that keeps files on disk implements io.Closer. Close it when its
// catalogs are no longer in use.
func NewSource(name, ref string, opts Options) (catalog.Source, error) {
	if scheme, _, ok := strings.Cut(ref, "://"); ok {
		return nil, fmt.Errorf("catalog %s: unknown scheme %q", name, scheme)
	}
	return catalog.NewSource(name, ref), nil
}
