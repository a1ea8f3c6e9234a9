package remote

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	oci "github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// chartRegistry is a registry that counts the blobs that it sends.
type chartRegistry struct {
	store   imageStore
	host    string
	blobs   atomic.Int32
	failing atomic.Bool // for manifests
}

func newChartRegistry(t *testing.T) *chartRegistry {
	r := &chartRegistry{store: newImageStore()}
	url, _ := serve(t, false, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodGet && strings.Contains(req.URL.Path, "/blobs/") {
			r.blobs.Add(1)
		}
		if r.failing.Load() && strings.Contains(req.URL.Path, "/manifests/") {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		r.store.ServeHTTP(w, req)
	}))
	r.host = strings.TrimPrefix(url, "http://")
	return r
}

func (r *chartRegistry) push(tagged string, img v1.Image) {
	ref, err := name.ParseReference(r.host + "/" + tagged)
	must(err)
	must(oci.Push(ref, img, oci.WithTransport(r.store)))
}

func chartImage(layerType types.MediaType, content []byte) v1.Image {
	img, err := mutate.AppendLayers(mutate.MediaType(empty.Image, types.OCIManifestSchema1), static.NewLayer(content, layerType))
	must(err)
	return mutate.ConfigMediaType(img, chartConfigType)
}

func shopImage(version, values string) v1.Image {
	return chartImage(chartLayerType, packagedChart("shop", version, values))
}

func TestChartsInARegistry(t *testing.T) {
	r := newChartRegistry(t)
	r.push("mirror:1.0.0", shopImage("1.0.0", ""))
	r.push("mirror:latest", shopImage("1.0.0", ""))
	r.push("mirror:v1.1.0_7", chartImage(legacyChartLayerType, packagedChart("shop", "1.1.0+7", "")))
	r.push("mirror:1.2.0-rc.1", shopImage("1.2.0-rc.1", ""))
	r.push("mirror:2.0.0", packageImage("a"))
	r.push("mirror:2.1.0", shopImage("1.0.0", ""))
	digest, err := shopImage("1.0.0", "").Digest()
	must(err)
	mirror := "oci://" + r.host + "/mirror"
	for suffix, want := range map[string]map[string]string{
		":latest":             valid("shop.v1.0.0"),
		":v1.1.0+7":           valid("shop.v1.1.0+7"),
		"@" + digest.String(): valid("shop.v1.0.0"),
		"#1.x":                valid("shop.v1.0.0 shop.v1.1.0+7"),
		"#>=1.2.0-0 <2":       valid("shop.v1.2.0-rc.1"),
		"#>1.0.0":             {"shop.v1.1.0+7": "", "mirror.v2.0.0": "not a chart", "mirror.v2.1.0": "holds shop.v1.0.0"},
	} {
		wantBundles(t, load(t, open(t, mirror+suffix, Options{})), want)
	}
	loadFails(t, open(t, mirror+"#3.x", Options{}), "of the repository's 6 tags, none is a version in that range")
	loadFails(t, open(t, mirror+"s", Options{}), "404 Not Found", "REPO#RANGE")
	loadFails(t, open(t, mirror+"s#*", Options{}), "404 Not Found")

	s := newSite(t, false)
	s.list("shop", "1.0.0", "urls: ['"+mirror+"']")
	s.list("shop", "1.2.0-rc.1", "urls: ['"+mirror+":1.2.0-rc.1'], digest: 'sha256:00'")
	wantBundles(t, load(t, s.open(t, indexFile)), map[string]string{"shop.v1.0.0": "", "shop.v1.2.0-rc.1": "the index gives the digest 00"})
}

func TestAReloadFollowsTags(t *testing.T) {
	r := newChartRegistry(t)
	r.push("shop:1.0.0", shopImage("1.0.0", ""))
	r.push("shop:1.1.0", shopImage("1.1.0", ""))
	var ranged *source
	for _, suffix := range []string{":1.1.0", "#1.x"} {
		ranged = open(t, "oci://"+r.host+"/shop"+suffix, Options{})
		first := load(t, ranged)
		if r.blobs.Store(0); load(t, ranged) != first || r.blobs.Load() != 0 {
			t.Errorf("%s: an unchanged registry gave another catalog, or sent %d blobs", suffix, r.blobs.Load())
		}
		r.push("shop:1.1.0", shopImage("1.1.0", "moved: '"+suffix+"'"))
		if load(t, ranged).Digest() == first.Digest() || r.blobs.Load() != 1 {
			t.Errorf("%s: a tag that moved gave the same catalog, or %d blobs", suffix, r.blobs.Load())
		}
	}
	last := load(t, ranged)
	if r.failing.Store(true); load(t, ranged) != last {
		t.Error("a passing failure lost the charts that were held")
	}
}
