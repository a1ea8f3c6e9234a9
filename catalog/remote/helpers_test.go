package remote

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
)

// TestMain keeps the tests away from the credentials of whoever runs them.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "tenon-home-")
	must(err)
	defer os.RemoveAll(home)
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "REGISTRY_AUTH_FILE"} {
		must(os.Setenv(name, home))
	}
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// pottery returns the test catalog, with the given packages added to it.
func pottery(extra ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range []string{"glaze.json", "kiln.json", "loom.json"} {
		data, err := os.ReadFile(filepath.Join("testdata/catalog", name))
		must(err)
		files[name] = &fstest.MapFile{Data: data}
	}
	for _, name := range extra {
		files[name+".json"] = &fstest.MapFile{Data: []byte(onePackage(name))}
	}
	return files
}

func onePackage(name string) string {
	return strings.ReplaceAll(`{"schema":"olm.package","name":"P","defaultChannel":"stable"}
{"schema":"olm.channel","package":"P","name":"stable","entries":[{"name":"P.v1"}]}
{"schema":"olm.bundle","package":"P","name":"P.v1","image":"registry.example/P:1","properties":[{"type":"olm.package","value":{"packageName":"P","version":"1.0.0"}}]}
`, "P", name)
}

// fault is a way for a test server to fail.
type fault int32

const (
	healthy fault = iota
	hangs         // before it answers
	stalls        // halfway through
	breaks        // with a 500, or Internal
	cutsOff       // halfway through
	refuses       // with a 403, or PermissionDenied
)

// publisher is a server that the tests can fill and break.
type publisher struct {
	ref     string
	caFile  string
	publish func(files fs.FS)

	fault     atomic.Int32
	faultsMet atomic.Int32
	healAfter atomic.Int32 // faults, if not 0
	downloads atomic.Int32 // answers that carried the catalog's content
}

// meet returns the fault that a request meets.
func (p *publisher) meet() fault {
	f := fault(p.fault.Load())
	if f != healthy && p.faultsMet.Add(1) == p.healAfter.Load() {
		p.fault.Store(int32(healthy))
	}
	return f
}

// kinds starts a publisher of each kind, with or without TLS.
var kinds = map[string]func(t *testing.T, secure bool) *publisher{
	"image": startImage,
	"grpc":  startRegistry,
	"http":  startStream,
}

func forEachKind(t *testing.T, test func(t *testing.T, p *publisher)) {
	for kind, start := range kinds {
		t.Run(kind, func(t *testing.T) {
			p := start(t, false)
			p.publish(pottery())
			test(t, p)
		})
	}
}

// faulty serves content through next, unless p has a fault.
func (p *publisher) faulty(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch f := p.meet(); f {
		case healthy:
			next.ServeHTTP(w, r)
		case hangs:
			<-r.Context().Done()
		case breaks:
			http.Error(w, "broken", http.StatusInternalServerError)
		case refuses:
			http.Error(w, "no", http.StatusForbidden)
		default:
			whole := httptest.NewRecorder()
			next.ServeHTTP(whole, r)
			sendHalf(w, r, whole.Body.String(), f)
		}
	})
}

// sendHalf stops at the edge of a line where there is one.
func sendHalf(w http.ResponseWriter, r *http.Request, body string, f fault) {
	half := len(body) / 2
	if edge := strings.LastIndex(body[:half], "}\n"); edge > 0 {
		half = edge + 2
	}
	_, _ = io.WriteString(w, body[:half])
	w.(http.Flusher).Flush()
	if f != cutsOff {
		<-r.Context().Done()
	}
	panic(http.ErrAbortHandler)
}

// serve starts an HTTP server, and returns its URL and its CA's file, if any.
func serve(t testing.TB, secure bool, handler http.Handler) (url, caFile string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	if !secure {
		server.Start()
		return server.URL, ""
	}
	server.EnableHTTP2 = true
	server.StartTLS()
	return server.URL, writeCA(t, server.TLS.Certificates[0])
}

func writeCA(t testing.TB, cert tls.Certificate) string {
	file := filepath.Join(t.TempDir(), "ca.pem")
	must(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}), 0o600))
	return file
}

// open returns a source that retries without delay.
func open(t testing.TB, ref string, opts Options) *source {
	t.Helper()
	if opts.CacheDir == "" {
		opts.CacheDir = t.TempDir()
	}
	opened, err := NewSource("main", ref, opts)
	if err != nil {
		t.Fatal(err)
	}
	s := opened.(*source)
	s.retries.firstWait = time.Millisecond
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func load(t testing.TB, s catalog.Source) *catalog.Catalog {
	t.Helper()
	loaded, err := s.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// loadFails returns the message of an error that has all of the wanted parts.
func loadFails(t *testing.T, s catalog.Source, wanted ...string) string {
	t.Helper()
	_, err := s.Load(t.Context())
	if err == nil {
		t.Fatalf("the load succeeded, want an error with %q", wanted)
	}
	for _, part := range wanted {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
	return err.Error()
}

// copies counts the downloads on disk.
func copies(s *source) int {
	found, err := filepath.Glob(filepath.Join(s.opts.CacheDir, "*", "copy-*"))
	must(err)
	return len(found)
}
