package remote

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

// stream is a whole file-based catalog at one URL.
type stream struct{ url *url.URL }

func parseStream(scheme, address string) (origin, error) {
	u, err := url.Parse(scheme + "://" + address)
	if err != nil || u.Hostname() == "" {
		return nil, fmt.Errorf("the address is not a URL such as %s://HOST/catalogs/NAME/api/v1/all", scheme)
	}
	switch {
	case path.Base(u.Path) == indexFile:
		selectors, err := parseSelectors(u.Fragment)
		return repository{stream{u}, selectors}, err
	case path.Ext(u.Path) == ".tgz":
		return webChart{stream{u}}, nil
	}
	return stream{u}, nil
}

func (s stream) String() string { return s.url.Scheme + "://" + s.url.Host + s.url.EscapedPath() }

func (s stream) fetch(ctx context.Context, d *download, have revision) (revision, error) {
	resp, err := s.get(ctx, d, have, "gzip")
	if errors.Is(err, errNotFound) {
		return revision{}, s.withHint(err)
	} else if err != nil {
		return revision{}, err
	}
	defer resp.Body.Close()
	return revisionOf(resp), s.save(d, resp)
}

// withHint adds to err if s may be the address that helm repo add takes.
func (s stream) withHint(err error) error {
	if path.Ext(s.url.Path) != "" || strings.Contains(s.url.Path, "/api/v1/") {
		return err
	}
	return fmt.Errorf("%w (for a chart repository, give the address of its %s)", err, indexFile)
}

// get returns a response with the content, or errUnchanged if that is still at have.
func (s stream) get(ctx context.Context, d *download, have revision, encoding string) (*http.Response, error) {
	password, _ := s.url.User.Password()
	d.secrets.add(password, s.url.RawQuery)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	req.Header.Set("Accept-Encoding", encoding)
	if have.tag != "" {
		req.Header.Set("If-None-Match", have.tag)
	} else if have.modified != "" {
		req.Header.Set("If-Modified-Since", have.modified)
	}
	client := http.Client{Transport: d.transport, CheckRedirect: checkRedirect}
	resp, err := client.Do(req)
	if err != nil || resp.StatusCode == http.StatusOK {
		return resp, withoutURL(err)
	}
	resp.Body.Close()
	if resp.StatusCode != http.StatusNotModified || have == (revision{}) {
		return nil, statusError(resp.StatusCode, "")
	}
	// A server that went back to an older copy also says "not modified since".
	if modified := resp.Header.Get("Last-Modified"); have.tag == "" && modified != "" && modified != have.modified {
		return s.get(ctx, d, revision{}, encoding)
	}
	return nil, errUnchanged
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if via[len(via)-1].URL.Scheme == "https" && req.URL.Scheme != "https" {
		return errors.New("refused a redirect from HTTPS to plain HTTP")
	}
	lendLogin(via[0].URL, req.URL)
	return nil
}

// revisionOf returns those of resp's validators that can be relied on.
func revisionOf(resp *http.Response) revision {
	// A body that ends only by hanging up may be torn, and must not be kept for good.
	if resp.ProtoMajor == 1 && resp.ContentLength < 0 && len(resp.TransferEncoding) == 0 {
		return revision{}
	}
	r := revision{tag: resp.Header.Get("ETag"), modified: resp.Header.Get("Last-Modified")}
	// A date counts whole seconds, so it misses a second change in the same one.
	modified, badModified := http.ParseTime(r.modified)
	now, badNow := http.ParseTime(resp.Header.Get("Date"))
	if badModified != nil || badNow == nil && now.Sub(modified) < time.Second {
		r.modified = ""
	}
	return r
}

func (s stream) save(d *download, resp *http.Response) error {
	switch encoding := strings.ToLower(resp.Header.Get("Content-Encoding")); encoding {
	case "", "identity", "gzip", "x-gzip":
	default:
		return fmt.Errorf("the server used the encoding %q, which was not asked for", encoding)
	}
	content, err := gunzip(io.TeeReader(resp.Body, &meter{download: d, total: resp.ContentLength}))
	if err == nil {
		err = d.folder.Write(s.fileName(), spool.NewQuota(d.maxBytes).Reader(content))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return cutOff(err)
	}
	return err
}

// fileName tells the loader whether to expect JSON or YAML.
func (s stream) fileName() string {
	if ext := path.Ext(strings.TrimSuffix(s.url.Path, ".gz")); ext == ".yaml" || ext == ".yml" {
		return "catalog.yaml"
	}
	return "catalog.json"
}

// gunzip goes by content, since a .gz file is served without a Content-Encoding.
func gunzip(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}
