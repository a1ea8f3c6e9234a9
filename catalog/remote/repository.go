package remote

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
)

// repository is an index.yaml: a chart repository, or else a file-based catalog
// that happens to have that name.
type repository struct {
	stream
	selectors []selector
}

func (r repository) fetch(ctx context.Context, d *download, have revision) (revision, error) {
	latest, err := r.stream.fetch(ctx, d, have)
	if err != nil {
		return latest, err
	}
	path, err := d.folder.Place(r.fileName())
	if err != nil {
		return latest, err
	}
	entries, err := readIndex(ctx, path, r.selectors)
	if errors.Is(err, errNotIndex) {
		return latest, nil
	} else if err != nil {
		return latest, err
	}
	for _, e := range entries {
		d.listed = append(d.listed, r.archiveOf(e))
	}
	return latest, nil
}

// archiveOf says where an entry's archive is. An entry that leads nowhere gets a fault.
func (r repository) archiveOf(e indexEntry) listedArchive {
	a := listedArchive{name: e.chart, version: e.version, address: r.String()}
	u, err := r.resolve(e.url)
	switch {
	case e.url == "" || err != nil:
		a.fault = "the index gives no valid URL for the archive"
	case u.Scheme == "oci":
		address := u.Host + u.Path
		if !strings.ContainsAny(u.Path, ":@") {
			address += ":" + e.version
		}
		if from, err := parseReference(address); err != nil {
			a.fault = "the index gives no valid oci:// address for the archive"
		} else {
			a.from, a.address = from, from.String()
		}
	case u.Scheme != "http" && u.Scheme != "https":
		a.fault = "the archive's URL is not http://, https:// or oci://"
	case r.url.Scheme == "https" && u.Scheme == "http" && e.digest == "":
		a.fault = "refused an archive over plain HTTP, since the index gives no digest to check it against"
	default:
		a.from, a.address = webChart{stream{u}}, stream{u}.String()
	}
	if a.from != nil {
		a.digest, a.identity = e.digest, cmp.Or(e.digest, "created "+e.created)
	}
	return a
}

// resolve makes an archive's URL absolute. As in Helm, a relative one gets the
// index's query, and only one on the index's own server gets its login.
func (r repository) resolve(written string) (*url.URL, error) {
	ref, err := url.Parse(written)
	if err != nil {
		return nil, err
	}
	u := r.url.ResolveReference(ref)
	if ref.Host == "" && ref.Scheme == "" && r.url.RawQuery != "" {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+r.url.RawQuery, "&")
	}
	lendLogin(r.url, u)
	return u, nil
}

// lendLogin gives to the user and password of from, if it has none and both have
// the same scheme, host and port.
func lendLogin(from, to *url.URL) {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	if to.User == nil && to.Scheme == from.Scheme && strings.EqualFold(to.Hostname(), from.Hostname()) && port(to) == port(from) {
		to.User = from.User
	}
}
