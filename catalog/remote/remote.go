// Package remote loads catalogs from where they are published: images, running
// registries, HTTP servers and chart repositories.
//
// Each download goes to disk and is loaded from there, so a catalog stays
// whole, manifests included, whatever later happens to its source.
package remote

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
)

// Options configures a remote source. The zero value is ready to use.
type Options struct {
	// CacheDir is the folder under which downloads are kept while they are in
	// use. Processes may share it. The default is the system's temporary folder.
	CacheDir string
	// Timeout bounds one download, with its retries. The default is 10 minutes.
	Timeout time.Duration
	// MaxBytes bounds the unpacked size of one download. The default is 4 GiB.
	MaxBytes int64
	// CAFile names a PEM file of certificate authorities to trust besides the
	// system's. It is read again for each download.
	CAFile string
	// Loader loads what is downloaded, and paths. The default knows only the
	// built-in constraint types.
	Loader *catalog.Loader
}

const (
	defaultTimeout  = 10 * time.Minute
	defaultMaxBytes = 4 << 30
)

var schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+)://`)

// NewSource returns the source that ref names. It does not connect.
//
//	oci://HOST/REPO:TAG, oci://HOST/REPO@DIGEST   a catalog image, or one chart
//	oci://HOST/REPO#RANGE                         the charts whose tags are in the range
//	grpc://HOST:PORT, grpcs://HOST:PORT           a running registry, without or with TLS
//	https://.../index.yaml[#CHART[@RANGE];...]    a chart repository, or part of one
//	https://.../NAME.tgz                          one chart
//	any other http://... or https://...           a JSON stream, as catalogd serves
//	anything without a scheme                     a file or a folder
//
// A source with a scheme keeps files on disk, and implements [io.Closer]. Close
// it when its catalogs are no longer in use: their manifests go with it.
func NewSource(name, ref string, opts Options) (catalog.Source, error) {
	match := schemePattern.FindStringSubmatch(ref)
	if match == nil {
		return opts.Loader.NewSource(name, ref), nil
	}
	origin, err := parseOrigin(strings.ToLower(match[1]), ref[len(match[0]):])
	if err == nil {
		err = opts.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("catalog %s: %w", name, err)
	}
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	opts.MaxBytes = cmp.Or(opts.MaxBytes, defaultMaxBytes)
	return newSource(name, origin, opts), nil
}

// parseOrigin never quotes address in an error, since it may hold a password.
func parseOrigin(scheme, address string) (origin, error) {
	switch scheme {
	case "oci":
		return parseImage(address)
	case "grpc", "grpcs":
		return parseRegistry(scheme, address)
	case "http", "https":
		return parseStream(scheme, address)
	}
	return nil, fmt.Errorf("unknown scheme %s://: use oci://, grpc://, grpcs://, http://, https:// or a plain path", scheme)
}

func (o Options) validate() error {
	if o.Timeout < 0 {
		return errors.New("the download timeout is negative")
	}
	if o.MaxBytes < 0 {
		return errors.New("the download size limit is negative")
	}
	_, err := clientTLS(o.CAFile)
	return err
}
