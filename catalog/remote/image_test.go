package remote

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/compression"
	"github.com/google/go-containerregistry/pkg/name"
	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	oci "github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// imageStore is go-containerregistry's registry, filled without a network.
type imageStore struct{ http.Handler }

func newImageStore() imageStore {
	return imageStore{ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0)))}
}

func (s imageStore) RoundTrip(r *http.Request) (*http.Response, error) {
	if r = r.Clone(r.Context()); r.Body == nil {
		r.Body = http.NoBody
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	resp := w.Result()
	resp.Request = r
	return resp, nil
}

func (s imageStore) push(content oci.Taggable) {
	must(oci.Push(name.MustParseReference("localhost:1/index:v1"), content, oci.WithTransport(s)))
}

// serveImage returns the reference of what is pushed to the store behind handler.
func serveImage(t *testing.T, secure bool, handler http.Handler) (ref, caFile string) {
	url, caFile := serve(t, secure, handler)
	_, host, _ := strings.Cut(url, "://")
	return "oci://" + host + "/index:v1", caFile
}

func openImage(t *testing.T, content oci.Taggable) *source {
	store := newImageStore()
	store.push(content)
	ref, _ := serveImage(t, false, store)
	return open(t, ref, Options{})
}

// startImage has its faults in the download of the catalog's layer.
func startImage(t *testing.T, secure bool) *publisher {
	p, store, edition := &publisher{}, newImageStore(), 0
	p.publish = func(files fs.FS) {
		edition++
		store.push(catalogImage(layer("configs/all.json", joined(files), "edition", fmt.Sprint(edition))))
	}
	p.ref, p.caFile = serveImage(t, secure, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		store.ServeHTTP(whole, r)
		if r.Method == http.MethodGet && r.URL.Path != "/v2/" {
			p.downloads.Add(1)
		}
		if strings.HasPrefix(whole.Body.String(), "configs/") {
			p.faulty(store).ServeHTTP(w, r)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	return p
}

// archive holds files, given as pairs of name and content.
func archive(files ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		must(w.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))}))
		_, _ = io.WriteString(w, files[i+1])
	}
	must(w.Close())
	return out.Bytes()
}

func layer(files ...string) v1.Layer {
	return static.NewLayer(archive(files...), types.OCIUncompressedLayer)
}

func compressedLayer(with compression.Compression, files ...string) v1.Layer {
	l, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(archive(files...))), nil
	}, tarball.WithCompression(with))
	must(err)
	return l
}

func labelledImage(label, value string, layers ...v1.Layer) v1.Image {
	img, err := mutate.AppendLayers(empty.Image, layers...)
	must(err)
	img, err = mutate.Config(img, v1.Config{Labels: map[string]string{label: value}})
	must(err)
	return img
}

func catalogImage(layers ...v1.Layer) v1.Image {
	return labelledImage(configsLabel, "/configs", layers...)
}

func packageImage(name string) v1.Image {
	return catalogImage(layer("configs/"+name+".json", onePackage(name)))
}

// index has an image for each OS/ARCH, with one package named ARCH.
func index(platforms ...string) v1.ImageIndex {
	var all v1.ImageIndex = empty.Index
	for _, text := range platforms {
		platform, err := v1.ParsePlatform(text)
		must(err)
		all = mutate.AppendManifests(all, mutate.IndexAddendum{Add: packageImage(platform.Architecture), Descriptor: v1.Descriptor{Platform: platform}})
	}
	return all
}

func nested(depth int, inner v1.ImageIndex) v1.ImageIndex {
	for range depth {
		inner = mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: inner})
	}
	return inner
}

func TestImages(t *testing.T) {
	for name, c := range map[string]struct {
		content     oci.Taggable
		want, fails string
	}{
		"layers and whiteouts": {content: catalogImage(
			compressedLayer(compression.GZip, "configs/a.json", onePackage("a"), "configs/b.json", onePackage("b"), "configs/d/c.json", onePackage("c"), "etc/x.json", onePackage("x")),
			compressedLayer(compression.ZStd, "configs/.wh.a.json", "", "configs/d/e.json", onePackage("e"), "configs/d/.wh..wh..opq", ""),
		), want: "b e"},
		".indexignore":         {content: catalogImage(layer("configs/.indexignore", "b.json\n", "configs/a.json", onePackage("a"), "configs/b.json", "{")), want: "a"},
		"another folder":       {content: labelledImage(configsLabel, "var/catalog/", layer("./var/catalog/a.json", onePackage("a"), "configs/b.json", onePackage("b"))), want: "a"},
		"amd64 from an index":  {content: index("linux/arm64", "linux/amd64"), want: "amd64"},
		"else its first image": {content: index("unknown/unknown", "linux/s390x", "linux/arm64"), want: "s390x"},
		"a nested index":       {content: nested(1, index("linux/arm64")), want: "arm64"},
		"nested too deep":      {content: nested(maxIndexDepth, index("linux/arm64")), fails: "nested more than 4 deep"},
		"only attestations":    {content: index("unknown/unknown"), fails: "lists no image"},
		"no label":             {content: labelledImage("other", "x", layer("configs/a.json", onePackage("a"))), fails: "no " + configsLabel + " label"},
		"SQLite":               {content: labelledImage(databaseLabel, "/index.db"), fails: "opm migrate"},
		"no such folder":       {content: catalogImage(layer("other/a.json", onePackage("a"))), fails: `no folder "/configs"`},
		"a path that escapes":  {content: catalogImage(layer("configs/../../a.json", onePackage("a"))), fails: "reaches outside"},
		"a bad file":           {content: catalogImage(layer("configs/p/a.json", onePackage("a")+"{oops}\n")), fails: "p/a.json:4"},
	} {
		t.Run(name, func(t *testing.T) {
			if s := openImage(t, c.content); c.fails != "" {
				loadFails(t, s, c.fails)
			} else if got := packageNames(load(t, s)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestADigestIsPulledOnce(t *testing.T) {
	store, p := newImageStore(), &publisher{}
	img := packageImage("a")
	store.push(img)
	store.push(packageImage("b"))
	digest, err := img.Digest()
	must(err)
	tagged, _ := serveImage(t, false, p.faulty(store))
	loadFails(t, open(t, tagged+"-missing", Options{}), "404 Not Found")

	s := open(t, strings.TrimSuffix(tagged, ":v1")+"@"+digest.String(), Options{})
	first := load(t, s)
	p.fault.Store(int32(breaks))
	if packageNames(first) != "a" || load(t, s) != first {
		t.Errorf("got %s, or another catalog the second time", packageNames(first))
	}
	loadFails(t, open(t, tagged, Options{}), "500 Internal Server Error (tried 4 times)")
	if n := p.faultsMet.Load(); n != 4 {
		t.Errorf("the registry was asked %d times, want 4", n)
	}
}

func TestAnotherServerIsNotAnImageRegistry(t *testing.T) {
	for _, answer := range []string{"{}", "<html></html>"} {
		ref, _ := serveImage(t, false, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) }))
		loadFails(t, open(t, ref, Options{}), "not an OCI or Docker v2 image manifest")
	}
}

func TestALayerMustMatchItsDigest(t *testing.T) {
	store := newImageStore()
	store.push(packageImage("a"))
	ref, _ := serveImage(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		store.ServeHTTP(whole, r)
		w.Header()["Content-Type"] = whole.Header()["Content-Type"]
		_, _ = io.WriteString(w, strings.ReplaceAll(whole.Body.String(), "1.0.0", "6.6.6"))
	}))
	loadFails(t, open(t, ref, Options{}), "layer 1 of 1", "checksum")
}

func TestDockerCredentials(t *testing.T) {
	store := newImageStore()
	store.push(packageImage("a"))
	for _, scheme := range []string{"Basic", "Bearer"} {
		t.Run(scheme, func(t *testing.T) {
			ref, _ := serveImage(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, password, _ := r.BasicAuth()
				switch {
				case r.URL.Path == "/token" && password == "secret-right":
					_, _ = io.WriteString(w, `{"token":"secret-token"}`)
				case r.URL.Path == "/token" && password == "secret-odd":
					_, _ = io.WriteString(w, `{"refresh_token":"secret-refresh"}`)
				case password == "secret-right" || r.Header.Get("Authorization") == "Bearer secret-token":
					store.ServeHTTP(w, r)
				default:
					w.Header().Set("WWW-Authenticate", scheme+` realm="http://`+r.Host+`/token"`)
					http.Error(w, "unknown password "+password, http.StatusUnauthorized)
				}
			}))
			s := open(t, ref, Options{})
			dir := t.TempDir()
			t.Setenv("DOCKER_CONFIG", dir)
			logIn := func(auth string) {
				config := fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, strings.Split(ref, "/")[2], base64.StdEncoding.EncodeToString([]byte(auth)))
				must(os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600))
			}
			loadFails(t, s, "401 Unauthorized", "config.json")
			for _, auth := range []string{"me:secret-wrong", "me:secret-odd", "secret-without-a-user"} {
				logIn(auth)
				if message := loadFails(t, s); strings.Contains(message, "secret") {
					t.Errorf("a secret is in %q", message)
				}
			}
			logIn("me:secret-right")
			load(t, s)
		})
	}
}

func TestPlainHTTPStaysOnThisMachine(t *testing.T) {
	inMemory := tlsOnly{newImageStore()}
	for url, allowed := range map[string]bool{
		"https://registry.example/v2/": true,
		"http://localhost:5000/v2/":    true,
		"http://[::1]:5000/v2/":        true,
		"http://registry.example/v2/":  false,
		"http://10.0.0.1:5000/v2/":     false,
	} {
		resp, err := inMemory.RoundTrip(httptest.NewRequest(http.MethodGet, url, nil))
		if err == nil {
			resp.Body.Close()
		}
		if (err == nil) != allowed {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
