package remote

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
)

// packagedChart returns the archive of a chart with the given values.yaml.
func packagedChart(name, version, values string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(archive(name+"/Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", name, version), name+"/values.yaml", values))
	must(w.Close())
	return out.Bytes()
}

// site is a chart repository that tests can change, and that records what it is asked.
type site struct {
	url, caFile string

	mu      sync.Mutex
	files   map[string][]byte
	entries map[string][]string // by chart, as YAML
	status  map[string]int      // in place of a file
	sent    []string            // the archives that it has sent
	asked   []*http.Request
}

func newSite(t testing.TB, secure bool) *site {
	s := &site{files: map[string][]byte{}, entries: map[string][]string{}, status: map[string]int{}}
	s.url, s.caFile = serve(t, secure, s)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, r)
	name := r.URL.Path[1:]
	content, ok := s.files[name]
	if !ok && name == indexFile {
		content, ok = []byte("apiVersion: v1\nentries:\n"), true
		for _, chart := range slices.Sorted(maps.Keys(s.entries)) {
			content = fmt.Appendf(content, "  %s: [%s]\n", chart, strings.Join(s.entries[chart], ", "))
		}
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	switch {
	case s.status[name] != 0:
		w.WriteHeader(s.status[name])
	case !ok:
		http.NotFound(w, r)
	case r.Header.Get("If-None-Match") == tag:
		w.WriteHeader(http.StatusNotModified)
	default:
		if name != indexFile {
			s.sent = append(s.sent, name)
		}
		w.Header().Set("ETag", tag)
		_, _ = w.Write(content)
	}
}

func (s *site) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *site) put(file string, content []byte) { s.change(func() { s.files[file] = content }) }

func (s *site) fail(file string, status int) { s.change(func() { s.status[file] = status }) }

// list adds an entry with the given further fields.
func (s *site) list(chart, version, fields string) {
	s.change(func() { s.entries[chart] = append(s.entries[chart], fmt.Sprintf("{version: %q, %s}", version, fields)) })
}

// publish adds and lists an archive, as helm repo index does.
func (s *site) publish(chart, version, values string) {
	file, content := chart+"-"+version+".tgz", packagedChart(chart, version, values)
	s.put(file, content)
	s.list(chart, version, fmt.Sprintf("urls: [%s], digest: '%x'", file, sha256.Sum256(content)))
}

// wantSent checks the archives that were sent since it was last called.
func (s *site) wantSent(t *testing.T, want ...string) {
	t.Helper()
	s.change(func() {
		if slices.Sort(s.sent); !slices.Equal(s.sent, want) {
			t.Errorf("the server sent %q, want %q", s.sent, want)
		}
		s.sent = nil
	})
}

func (s *site) open(t *testing.T, path string) *source {
	return open(t, s.url+"/"+path, Options{CAFile: s.caFile})
}

func shopSite(t *testing.T) *site {
	s := newSite(t, false)
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0-rc.1"} {
		s.publish("shop", version, "replicas: 1")
	}
	s.publish("till", "0.1.0", "")
	return s
}

// wantBundles checks a catalog's bundles. Each has a part of why it is invalid, or "".
func wantBundles(t *testing.T, c *catalog.Catalog, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, p := range (*model.Catalog)(c).Packages() {
		for _, b := range p.Bundles {
			got[b.Name] = b.Invalid
		}
	}
	if !maps.EqualFunc(got, want, func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func valid(names string) map[string]string {
	bundles := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		bundles[name] = ""
	}
	return bundles
}

func archivesOnDisk(s *source) []string {
	found, err := filepath.Glob(filepath.Join(s.opts.CacheDir, "*", "file-*"))
	must(err)
	return found
}

func TestChoosingChartsOfARepository(t *testing.T) {
	s := shopSite(t)
	s.list("common", "1.0.0", "type: library, urls: [common.tgz]")
	s.list("shop", "v1.1", "urls: [second.tgz]")
	for path, want := range map[string]string{
		"index.yaml":                          "shop.v1.0.0 shop.v1.1.0 shop.v2.0.0-rc.1 till.v0.1.0",
		"index.yaml#till":                     "till.v0.1.0",
		"index.yaml#shop@1.0.x;till;":         "shop.v1.0.0 till.v0.1.0",
		"index.yaml#shop@>=1.1 <3":            "shop.v1.1.0",
		"index.yaml#shop@%3E1.1.0-0":          "shop.v1.1.0 shop.v2.0.0-rc.1",
		"index.yaml#shop@1.0.0;shop@~1.1, <2": "shop.v1.0.0 shop.v1.1.0",
		"shop-1.0.0.tgz":                      "shop.v1.0.0",
	} {
		wantBundles(t, load(t, s.open(t, path)), valid(want))
		s.wantSent(t, strings.Fields(strings.ReplaceAll(strings.ReplaceAll(want+" ", " ", ".tgz "), ".v", "-"))...)
	}
	s.put("notes.tgz", []byte("<html>"))
	s.put("page/", []byte("<html>"))
	for path, want := range map[string]string{
		"index.yaml#shp":      "lists no chart shp: did you mean shop?",
		"index.yaml#shop@3.x": "lists no chart shop in the range 3.x",
		"index.yaml#common":   "no chart that can be installed",
		"gone-1.0.0.tgz":      "404 Not Found",
		"notes.tgz":           "main: " + s.url + "/notes.tgz: it is not a chart archive",
		"charts":              "404 Not Found (for a chart repository, give the address of its index.yaml)",
		"page/":               "give the address of its index.yaml",
	} {
		source := s.open(t, path)
		if loadFails(t, source, want); len(archivesOnDisk(source))+copies(source) > 0 {
			t.Errorf("%s: the failed download is still on disk", path)
		}
	}
	for _, ref := range []string{s.url + "/index.yaml#@1.x", s.url + "/index.yaml#shop@", s.url + "/index.yaml#shop@newest", "oci://registry.example/shop#"} {
		if _, err := NewSource("main", ref, Options{}); err == nil || !strings.Contains(err.Error(), "after the #") {
			t.Errorf("%s: got %v", ref, err)
		}
	}
}

func TestWhatAnIndexMayHold(t *testing.T) {
	s := shopSite(t)
	const index = "entries:\n  till:\n  - null\n  - {version: 0.1.0, urls: [till-0.1.0.tgz]}\n"
	for _, content := range []string{index, "\ufeff" + strings.ReplaceAll(index, "\n", "\r\n"), `{"entries":{"till":[{"version":"0.1.0","urls":["/till-0.1.0.tgz"]}]}}`} {
		s.put(indexFile, []byte(content))
		wantBundles(t, load(t, s.open(t, indexFile)), valid("till.v0.1.0"))
	}
	s.put(indexFile, []byte(onePackage("kiln")))
	wantBundles(t, load(t, s.open(t, indexFile)), valid("kiln.v1"))

	var many strings.Builder
	for i := range maxArchives + 1 {
		fmt.Fprintf(&many, "{version: 1.0.%d},", i)
	}
	for content, want := range map[string]string{
		"entries:\n  till: [\n":                 "index.yaml:2",
		"entries:\n  till: 1\n":                 "index.yaml:2",
		"apiVersion: v1\nentries: {}\n":         "lists no chart",
		"entries: {a: [" + many.String() + "]}": "the limit of 10000: name the charts",
	} {
		s.put(indexFile, []byte(content))
		loadFails(t, s.open(t, indexFile), want)
	}
}

func TestABadArchiveSpoilsOnlyItsBundle(t *testing.T) {
	s := newSite(t, true)
	for i := range 5 {
		s.publish("shop", fmt.Sprint("1.0.", i), "")
	}
	s.fail("shop-1.0.1.tgz", http.StatusNotFound)
	s.fail("shop-1.0.2.tgz", http.StatusBadGateway)
	s.put("shop-1.0.3.tgz", packagedChart("shop", "1.0.3", "other: true"))
	s.publish("shop", "1.1.0", "a: [")
	s.put("page.tgz", []byte("<html>"))
	plain := shopSite(t)
	s.list("shop", "1.2.0", "urls: [page.tgz]")
	s.list("shop", "1.3.0", "urls: [shop-1.0.0.tgz]")
	s.list("shop", "1.4.0", "urls: []")
	s.list("shop", "1.5.0", "urls: ['s3://bucket/shop.tgz']")
	s.list("till", "0.1.0", "urls: ['"+plain.url+"/till-0.1.0.tgz']")
	wantBundles(t, load(t, s.open(t, indexFile)), map[string]string{
		"shop.v1.0.0": "",
		"shop.v1.0.1": s.url + "/shop-1.0.1.tgz: the server answered 404",
		"shop.v1.0.2": "502 Bad Gateway",
		"shop.v1.0.3": "but the index gives the digest",
		"shop.v1.0.4": "",
		"shop.v1.1.0": "values.yaml",
		"shop.v1.2.0": "page.tgz",
		"shop.v1.3.0": "published as shop.v1.3.0, but holds shop.v1.0.0",
		"shop.v1.4.0": "no valid URL",
		"shop.v1.5.0": "is not http://",
		"till.v0.1.0": "refused an archive over plain HTTP",
	})
	plain.wantSent(t)
}

func TestAReloadFetchesOnlyWhatChanged(t *testing.T) {
	s := newSite(t, false)
	s.publish("shop", "1.0.0", "")
	s.put("till.tgz", packagedChart("till", "1.0.0", ""))
	s.list("till", "1.0.0", "urls: [till.tgz]")
	source := s.open(t, indexFile)
	last := load(t, source)
	reload := func(changed bool, sent ...string) {
		t.Helper()
		next := load(t, source)
		if s.wantSent(t, sent...); (next != last) != changed || (next.Digest() != last.Digest()) != changed {
			t.Errorf("another catalog: %v, with another digest: %v, want %v", next != last, next.Digest() != last.Digest(), changed)
		}
		last = next
	}
	reload(false, "shop-1.0.0.tgz", "till.tgz")
	s.list("common", "1.0.0", "type: library")
	reload(false)

	// The index is published before its archives are.
	s.publish("shop", "1.1.0", "")
	s.publish("shop", "1.2.0", "")
	s.fail("shop-1.1.0.tgz", http.StatusNotFound)
	s.put("shop-1.2.0.tgz", []byte("half"))
	reload(true, "shop-1.2.0.tgz")
	reload(false)
	s.fail("shop-1.1.0.tgz", 0)
	s.put("shop-1.2.0.tgz", packagedChart("shop", "1.2.0", ""))
	reload(true, "shop-1.1.0.tgz", "shop-1.2.0.tgz")
	wantBundles(t, last, valid("shop.v1.0.0 shop.v1.1.0 shop.v1.2.0 till.v1.0.0"))

	s.fail(indexFile, http.StatusInternalServerError)
	loadFails(t, source, "500")
	s.fail(indexFile, 0)
	reload(false)

	s.change(func() { delete(s.entries, "shop") })
	reload(true)
	for deadline := time.Now().Add(time.Minute); len(archivesOnDisk(source)) > 1; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("archives that no catalog uses are still on disk")
		}
	}
	must(os.Remove(archivesOnDisk(source)[0]))
	wantBundles(t, load(t, source), valid("till.v1.0.0"))
	s.wantSent(t, "till.tgz")
}

func TestOneArchiveIsWatchedAtItsURL(t *testing.T) {
	s := shopSite(t)
	source := s.open(t, "till-0.1.0.tgz")
	first := load(t, source)
	if load(t, source) != first {
		t.Error("an unchanged archive gave another catalog")
	}
	s.wantSent(t, "till-0.1.0.tgz")
	s.fail("till-0.1.0.tgz", http.StatusBadGateway)
	loadFails(t, source, "502")
	s.fail("till-0.1.0.tgz", 0)
	s.put("till-0.1.0.tgz", packagedChart("till", "0.2.0", ""))
	wantBundles(t, load(t, source), valid("till.v0.2.0"))
}

func TestLargeValuesOutliveTheirRepository(t *testing.T) {
	s := newSite(t, false)
	s.publish("shop", "1.0.0", manyValues(50_000, 0))
	source := s.open(t, indexFile)
	first := load(t, source)
	s.change(func() { clear(s.entries); clear(s.files) })
	s.publish("till", "1.0.0", "")
	load(t, source)
	runtime.GC()
	step := plan(t, first, `{"installs":[{"package":"shop"}]}`).GetSteps()[0]
	if want := s.url + "/shop-1.0.0.tgz"; step.GetImage() != want {
		t.Errorf("the image is %s, want %s", step.GetImage(), want)
	}
	if got := plan(t, first, `{"installs":[{"package":"shop"}]}`).String(); !strings.Contains(got, "registry.example/part7") {
		t.Errorf("the plan lacks the chart's values: %.300s", got)
	}
}

// manyValues returns a values.yaml of about size bytes.
func manyValues(size, seed int) string {
	var values strings.Builder
	for i := 0; values.Len() < size; i++ {
		fmt.Fprintf(&values, "part%d:\n  # Where the part's image is pulled from.\n  image: registry.example/part%[1]d:%d\n  replicas: 1\n  ports: [80, 443]\n", i, seed)
	}
	return values.String()
}

func TestALoginStaysWithItsHost(t *testing.T) {
	home, other := shopSite(t), newSite(t, false)
	other.put("far.tgz", packagedChart("far", "1.0.0", ""))
	home.put("near.tgz", packagedChart("near", "1.0.0", ""))
	home.list("far", "1.0.0", "urls: ['"+other.url+"/far.tgz']")
	home.list("near", "1.0.0", "urls: ['"+home.url+"/near.tgz']")
	home.fail("till-0.1.0.tgz", http.StatusNotFound)
	loaded := load(t, open(t, strings.Replace(home.url, "://", "://me:secret-word@", 1)+"/index.yaml?token=secret-token", Options{}))

	for _, r := range home.asked {
		if _, password, _ := r.BasicAuth(); password != "secret-word" || (r.URL.RawQuery == "") != (r.URL.Path == "/near.tgz") {
			t.Errorf("%s was asked for with the password %q", r.URL, password)
		}
	}
	if len(other.asked) != 1 || other.asked[0].Header.Get("Authorization")+other.asked[0].URL.RawQuery != "" {
		t.Errorf("the other host was asked %v", other.asked)
	}
	for _, p := range (*model.Catalog)(loaded).Packages() {
		for _, b := range p.Bundles {
			if shown := b.Image + b.File + b.Invalid; strings.Contains(shown, "secret") {
				t.Errorf("a secret is in %q", shown)
			}
		}
	}
}

func TestALoginFollowsOnlyRedirectsWithinItsHost(t *testing.T) {
	other := shopSite(t)
	url, _ := serve(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "secret-word":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/till.tgz":
			http.Redirect(w, r, "http://"+r.Host+"/moved.tgz", http.StatusFound)
		default:
			http.Redirect(w, r, other.url+"/till-0.1.0.tgz", http.StatusFound)
		}
	}))
	load(t, open(t, strings.Replace(url, "://", "://me:secret-word@", 1)+"/till.tgz", Options{}))
	if sent := other.asked[0].Header; sent.Get("Authorization")+sent.Get("Referer") != "" {
		t.Errorf("the other host was sent %v", sent)
	}
}

func TestASilentHostIsWaitedForOnce(t *testing.T) {
	retired := &publisher{}
	retired.fault.Store(int32(hangs))
	url, _ := serve(t, false, retired.faulty(nil))
	s, want := newSite(t, false), valid("till.v1.0.0")
	s.publish("till", "1.0.0", "")
	for i := range 100 {
		s.list("shop", fmt.Sprint("1.0.", i), fmt.Sprintf("urls: ['%s/%d.tgz']", url, i))
		want[fmt.Sprint("shop.v1.0.", i)] = "the server sent nothing"
	}
	source := s.open(t, indexFile)
	source.retries.silence, source.retries.attempts = time.Second, 1
	wantBundles(t, load(t, source), want)
	if n := retired.faultsMet.Load(); n > parallelArchives {
		t.Errorf("the silent host was asked %d times", n)
	}
}

func TestArchivesCountTowardsTheSizeLimit(t *testing.T) {
	s := newSite(t, false)
	for i := range 4 {
		s.put(fmt.Sprint(i, ".tgz"), append(packagedChart("shop", fmt.Sprint("1.0.", i), ""), make([]byte, 1024)...))
		s.list("shop", fmt.Sprint("1.0.", i), fmt.Sprintf("urls: [%d.tgz]", i))
	}
	source := open(t, s.url+"/index.yaml", Options{MaxBytes: 4 << 10})
	if loadFails(t, source, "size limit of 4 KiB"); len(archivesOnDisk(source)) > 0 {
		t.Error("the failed download is still on disk")
	}
}
