package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const maxRedirects = 10

// transport carries the HTTP requests of one download. It tells a request's try
// when data arrives, and marks the failures that are worth another one.
type transport struct {
	secrets  *secrets
	base     *http.Transport
	answered sync.Map // the hosts that have
}

func newTransport(d *download) *transport {
	return &transport{secrets: &d.secrets, base: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     d.tls,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConnsPerHost: parallelArchives,
		// Archives share a connection, which must not take their next tries once it is dead.
		HTTP2: &http.HTTP2Config{SendPingTimeout: defaultRetries.silence},
		// These end what outlives an abandoned attempt.
		TLSHandshakeTimeout: defaultRetries.silence,
		IdleConnTimeout:     defaultRetries.silence,
	}}
}

func (t *transport) close() { t.base.CloseIdleConnections() }

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if redirects(req) > maxRedirects {
		return nil, fmt.Errorf("more than %d redirects", maxRedirects)
	}
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", "tenon")
	req.Header.Del("Referer") // it would pass a token in the query on to another host
	_, credential, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	t.secrets.add(credential)

	resp, err := t.base.RoundTrip(req)
	if err != nil {
		if isPermanent(err) {
			return nil, err
		}
		return nil, transient{err}
	}
	t.answered.Store(req.URL.Host, true)
	try := tryOf(req.Context())
	try.onData()
	if busy(resp.StatusCode) {
		try.retryAfter.Store(int64(retryAfter(resp.Header)))
	}
	resp.Body = &body{ReadCloser: resp.Body, onData: try.onData}
	return resp, nil
}

// redirects counts the redirects that led to req.
func redirects(req *http.Request) (n int) {
	for ; req != nil && req.Response != nil; req = req.Response.Request {
		n++
	}
	return n
}

// isPermanent reports whether a failure to connect is one of configuration.
func isPermanent(err error) bool {
	var dns *net.DNSError
	return errors.As(err, new(*tls.CertificateVerificationError)) ||
		errors.As(err, new(tls.RecordHeaderError)) ||
		errors.As(err, &dns) && dns.IsNotFound
}

// busy reports whether an HTTP status may pass.
func busy(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented
}

var errNotFound = errors.New("the server answered 404 Not Found")

// statusError describes an answer without quoting the server's own words.
func statusError(status int, detail string) error {
	if status == http.StatusNotFound {
		return fmt.Errorf("%w%s", errNotFound, detail)
	}
	err := fmt.Errorf("the server answered %s%s", strings.TrimSpace(strconv.Itoa(status)+" "+http.StatusText(status)), detail)
	if busy(status) {
		return transient{err}
	}
	return err
}

// retryAfter reads a Retry-After header, in seconds or as a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// withoutURL drops the URL that net/http puts before the cause of a failure.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// body is the body of a response.
type body struct {
	io.ReadCloser
	onData func()
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.onData()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = cutOff(err)
	}
	return n, err
}

// cutOff does not wrap cause, which a reader further up might take for an end.
func cutOff(cause error) error {
	return transient{errors.New("the download was cut off: " + cause.Error())}
}
