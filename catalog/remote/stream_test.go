package remote

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// startStream serves with http.ServeContent, as catalogd does.
func startStream(t *testing.T, secure bool) *publisher {
	p := &publisher{}
	var content atomic.Value
	var edition atomic.Int32
	p.publish = func(files fs.FS) {
		content.Store(joined(files))
		edition.Add(1)
	}
	p.ref, p.caFile = serve(t, secure, p.faulty(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%d"`, edition.Load())
		if r.Header.Get("If-None-Match") != tag {
			p.downloads.Add(1)
		}
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content.Load().(string)))
	})))
	p.ref += "/catalogs/main/api/v1/all"
	return p
}

func joined(files fs.FS) string {
	names, err := fs.Glob(files, "*")
	must(err)
	var all []byte
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		must(err)
		all = append(all, data...)
	}
	return string(all)
}

func zipped(content string) string {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	_, _ = io.WriteString(zip, content)
	must(zip.Close())
	return out.String()
}

func openHandler(t *testing.T, opts Options, handler http.HandlerFunc) *source {
	url, _ := serve(t, false, handler)
	return open(t, url, opts)
}

// hangUp sends a raw response, and closes the connection.
func hangUp(w http.ResponseWriter, response string) {
	conn, _, err := http.NewResponseController(w).Hijack()
	must(err)
	_, _ = io.WriteString(conn, response)
	conn.Close()
}

func TestLastModified(t *testing.T) {
	type edition struct {
		pkg      string
		modified time.Time
	}
	var current atomic.Pointer[edition]
	var conditional atomic.Bool
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	s := openHandler(t, Options{}, func(w http.ResponseWriter, r *http.Request) {
		e := current.Load()
		conditional.Store(r.Header.Get("If-Modified-Since") != "")
		w.Header().Set("Date", now.Format(http.TimeFormat))
		http.ServeContent(w, r, "", e.modified, strings.NewReader(onePackage(e.pkg)))
	})
	for _, step := range []struct {
		edition
		want        string
		conditional bool
	}{
		{edition{"a", now.Add(-time.Hour)}, "a", false},
		{edition{"unsent", now.Add(-time.Hour)}, "a", true},
		{edition{"newer", now.Add(-time.Minute)}, "newer", true},
		{edition{"rolled-back", now.Add(-2 * time.Hour)}, "rolled-back", false},
		{edition{"fresh", now}, "fresh", true},
		{edition{"same-second", now}, "same-second", false},
	} {
		current.Store(&step.edition)
		if got := packageNames(load(t, s)); got != step.want || conditional.Load() != step.conditional {
			t.Errorf("%s: got %s, conditional %v", step.pkg, got, conditional.Load())
		}
	}
}

func TestResponses(t *testing.T) {
	whole := onePackage("a") + onePackage("b")
	zip := zipped(whole)
	ok := func(headers, body string) string { return "HTTP/1.1 200 OK\r\n" + headers + "\r\n" + body }
	sized := func(body string) string { return ok(fmt.Sprintf("Content-Length: %d\r\n", len(body)), body) }
	for name, c := range map[string]struct{ response, fails string }{
		"gzip":                   {ok("Content-Encoding: gzip\r\n", zip), ""},
		"a .gz file":             {sized(zip), ""},
		"no length":              {ok("", whole), ""},
		"short of its length":    {ok(fmt.Sprintf("Content-Length: %d\r\n", len(whole)), onePackage("a")), "cut off"},
		"no last chunk":          {ok("Transfer-Encoding: chunked\r\n", fmt.Sprintf("%x\r\n%s\r\n", len(whole), whole)), "cut off"},
		"gzip without a trailer": {ok("Content-Encoding: gzip\r\n", zip[:len(zip)-8]), "cut off"},
		"torn in a document":     {ok("", whole[:len(whole)-20]), "catalog.json:6"},
		"gzip bomb":              {sized(zipped(strings.Repeat(" ", 2<<20))), "size limit of 1 MiB"},
		"empty":                  {sized(""), "it is empty"},
		"a login page":           {sized("<html><body>Sign in</body></html>"), "catalog main"},
		"another encoding":       {ok("Content-Encoding: br\r\n", "x"), `encoding "br"`},
		"a part":                 {"HTTP/1.1 206 Partial Content\r\n\r\n" + onePackage("a"), "206"},
		"not modified, unasked":  {"HTTP/1.1 304 Not Modified\r\n\r\n", "304"},
		"a redirect loop":        {"HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /\r\n\r\n", "more than 10 redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			s := openHandler(t, Options{MaxBytes: 1 << 20}, func(w http.ResponseWriter, _ *http.Request) { hangUp(w, c.response) })
			if c.fails != "" {
				loadFails(t, s, c.fails)
				waitForCopies(t, s, 0)
			} else if got := packageNames(load(t, s)); got != "a b" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestABodyThatMayBeTornIsNotKeptForGood(t *testing.T) {
	var asked atomic.Int32
	s := openHandler(t, Options{}, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			hangUp(w, "HTTP/1.0 200 OK\r\nETag: \"1\"\r\n\r\n"+onePackage("a"))
			return
		}
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(onePackage("a")+onePackage("b")))
	})
	load(t, s)
	if got := packageNames(load(t, s)); got != "a b" {
		t.Errorf("got %s", got)
	}
}

func TestAnUnreadableEditionIsNotTakenForUnchanged(t *testing.T) {
	p := startStream(t, false)
	p.publish(pottery())
	s := open(t, p.ref, Options{})
	good := load(t, s)
	broken := pottery()
	broken["kiln.json"].Data = []byte("{\"schema\": oops}\n")
	p.publish(broken)
	for range 2 {
		loadFails(t, s, "catalog main: "+p.ref+": catalog.json:6")
	}
	p.publish(pottery())
	if load(t, s) != good {
		t.Error("the good content came back as a new catalog")
	}
}

func TestATrickleEndsAtTheTimeLimit(t *testing.T) {
	s := openHandler(t, Options{Timeout: 200 * time.Millisecond}, func(w http.ResponseWriter, r *http.Request) {
		for ; r.Context().Err() == nil; time.Sleep(time.Millisecond) {
			_, _ = io.WriteString(w, " ")
			w.(http.Flusher).Flush()
		}
	})
	loadFails(t, s, "time limit of 200ms")
}

func TestRetryAfter(t *testing.T) {
	for after, want := range map[string]int32{"0": 4, "30": 1, "86400": 1} {
		var asked atomic.Int32
		s := openHandler(t, Options{Timeout: 20 * time.Second}, func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		if loadFails(t, s, "429 Too Many Requests"); asked.Load() != want {
			t.Errorf("Retry-After %s: asked %d times, want %d", after, asked.Load(), want)
		}
	}
}

func TestYAMLByItsExtension(t *testing.T) {
	url, _ := serve(t, false, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "# a catalog\n"+strings.ReplaceAll(onePackage("a"), "\n", "\n---\n"))
	}))
	if got := packageNames(load(t, open(t, url+"/index.yaml", Options{}))); got != "a" {
		t.Errorf("got %s", got)
	}
}

func TestCredentialsInAURLAreSentButNeverShown(t *testing.T) {
	var referer atomic.Value
	elsewhere, _ := serve(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		referer.Store(r.Referer())
		hangUp(w, "")
	}))
	url, _ := serve(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, elsewhere+"?signature=secret-3", http.StatusFound)
		case r.URL.Path == "/echo":
			hangUp(w, password+" "+r.URL.RawQuery+"\r\n\r\n")
		case r.URL.Path == "/all" && password == "secret-1":
			_, _ = io.WriteString(w, onePackage("a"))
		default:
			http.Error(w, password, http.StatusUnauthorized)
		}
	}))
	ref := func(path string) string {
		return strings.Replace(url, "//", "//me:secret-1@", 1) + path + "?token=secret-2"
	}
	load(t, open(t, ref("/all"), Options{}))
	for _, path := range []string{"/denied", "/moved", "/echo"} {
		if message := loadFails(t, open(t, ref(path), Options{}), url+path); strings.Contains(message, "secret") {
			t.Errorf("a secret is in %q", message)
		}
	}
	if got := referer.Load(); got != "" {
		t.Errorf("the other host was told of %q", got)
	}
}

func TestHTTPSIsNotRedirectedToHTTP(t *testing.T) {
	plain := startStream(t, false)
	plain.publish(pottery())
	url, caFile := serve(t, true, http.RedirectHandler(plain.ref, http.StatusFound))
	loadFails(t, open(t, url, Options{CAFile: caFile}), "from HTTPS to plain HTTP")
}
