//go:build unix

package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
)

func link(t *testing.T, dir string, targets map[string]string) {
	t.Helper()
	for name, target := range targets {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.Symlink(target, path+".new"))
		must(t, os.Rename(path+".new", path))
	}
}

func wantOnly(t *testing.T, c *model.Catalog, bundles int) {
	t.Helper()
	if c.BundleCount() != bundles || len(c.Findings()) > 0 {
		t.Errorf("want %d bundles and no finding, got\n%s", bundles, describe(c))
	}
	checkManifests(t, c)
}

func TestConfigMapMountLoadsOnceAndReloads(t *testing.T) {
	dir := folder(t, files{
		"..1/a.yaml": fbc("kiln", ships(service("web"))), "..1/sub/b.yaml": fbc("loom", ""),
		"..2/a.yaml": fbc("mill", ships(service("web"))), "..2/sub/b.yaml": fbc("loom", ""),
	})
	link(t, dir, files{"..data": "..1", "a.yaml": "..data/a.yaml", "sub": "..data/sub"})
	for path, bundles := range map[string]int{dir: 2, filepath.Join(dir, "a.yaml"): 1} {
		source := catalog.NewSource("main", path)
		for version, name := range (files{"..1": "kiln", "..2": "mill"}) {
			link(t, dir, files{"..data": version})
			c, err := source.Load(t.Context())
			must(t, err)
			wantOnly(t, (*model.Catalog)(c), bundles)
			newest(t, (*model.Catalog)(c), name)
		}
	}
}

func TestLinksWithinTheRootCountOnce(t *testing.T) {
	dir := folder(t, files{"z.yaml": fbc("kiln", ""), "shared/web.yaml": service("web")}, bundleDir("loom", "1.0.0", "", nil))
	links := files{
		"latest.yaml": "z.yaml", "loom/0-latest": "1.0.0", "loom/1.0.0/manifests/web.yaml": "../../../shared/web.yaml",
		"self": ".", "loom/up": "..", "a/to-b": "../b", "b/to-a": "../a", "ping": "pong", "pong": "ping", "dangling": "nowhere",
	}
	for i := range 40 { // a path for each of 2^40 choices
		links[fmt.Sprint("d", i, "/left")], links[fmt.Sprint("d", i, "/right")] = fmt.Sprint("../d", i+1), fmt.Sprint("../d", i+1)
	}
	link(t, dir, links)
	c := loadPath(t, dir)
	wantOnly(t, c, 2)
	if b := newest(t, c, "loom"); len(b.Resources) != 2 || !strings.HasPrefix(b.File, "loom/1.0.0/") {
		t.Errorf("got the resources %v from %s", b.Resources, b.File)
	}
}

func TestNoLinkLeavesTheRoot(t *testing.T) {
	outside := folder(t, files{"secret.yaml": fbc("secret", ""), "dependencies.yaml": "{}"})
	for _, there := range []string{outside, filepath.Join("..", filepath.Base(outside))} {
		dir := folder(t, files{"good.yaml": fbc("kiln", "")}, bundleDir("loom", "1.0.0", "", nil))
		link(t, dir, files{"away": there, "loom/1.0.0/metadata/dependencies.yaml": "../../../away/dependencies.yaml"})
		for _, loadAgain := range []func() (*catalog.Catalog, error){
			func() (*catalog.Catalog, error) { return catalog.Load(t.Context(), "main", dir) },
			func() (*catalog.Catalog, error) { return catalog.LoadFS(t.Context(), "main", os.DirFS(dir)) },
		} {
			c, err := loadAgain()
			must(t, err)
			if got := describe((*model.Catalog)(c)); strings.Contains(got, "secret") ||
				!strings.Contains(got, "FileIgnored: away: it leads outside") || !strings.Contains(got, "invalid: loom/1.0.0/metadata/dependencies.yaml: it leads outside") {
				t.Errorf("got\n%s", got)
			}
		}
		link(t, dir, files{"away.yaml": there + "/secret.yaml"})
		_, err := catalog.Load(t.Context(), "main", dir)
		wantError(t, err, "away.yaml: it leads outside")
	}
}

func TestBrokenLinkToACatalogFileFailsTheLoad(t *testing.T) {
	for target, want := range (files{"nowhere": "no such file", "c.yaml": "it leads through too many links"}) {
		dir := folder(t, files{"good.yaml": fbc("kiln", "")})
		link(t, dir, files{"c.yaml": target})
		_, err := catalog.Load(t.Context(), "main", dir)
		wantError(t, err, "c.yaml: "+want)
	}
}

func TestPipes(t *testing.T) {
	dir := folder(t, files{"good.yaml": fbc("kiln", ""), "ref.yaml": fbc("ref", "- {type: olm.bundle.object, value: {ref: pipe.yaml}}")})
	pipe := filepath.Join(dir, "pipe.yaml")
	must(t, syscall.Mkfifo(pipe, 0o600))
	if got := newest(t, loadPath(t, dir), "ref").Invalid; !strings.Contains(got, "not a regular file") {
		t.Errorf("a bundle that refers to a pipe has the fault %q", got)
	}

	source := catalog.NewSource("main", pipe)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := source.Load(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no writer, got the error %v", err)
	}
	written := make(chan error, 1)
	go func() { written <- os.WriteFile(pipe, []byte(fbc("loom", ships(service("web")))), 0) }()
	first, err := source.Load(t.Context())
	must(t, errors.Join(err, <-written))
	wantOnly(t, (*model.Catalog)(first), 1)
	if second, err := source.Load(t.Context()); second != first {
		t.Errorf("the second load gave another catalog, and the error %v", err)
	}

	_, err = catalog.Load(t.Context(), "main", os.DevNull)
	wantError(t, err, "not a file, a folder or a pipe")
}
