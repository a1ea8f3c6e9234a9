package remote

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/progress"
)

func TestReferences(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for ref, want := range map[string]string{
		"oci://registry.example/index:v1":            "",
		"oci://registry.example/index":               "",
		"oci://localhost:5000/a/b" + digest:          "",
		"oci://registry.example/index:v1" + digest:   "",
		"GRPC://registry.example:50051":              "",
		"grpcs://[::1]:50051/":                       "",
		"https://me:hunter2@catalogd.example/all":    "",
		"oci://index:v1":                             "oci://HOST/REPO:TAG",
		"oci://team/index:v1":                        "oci://HOST/REPO:TAG",
		"oci://registry.example/index@sha256:12":     "oci://HOST/REPO:TAG",
		"oci://me:hunter2@registry.example/index:v1": "Docker's config.json",
		"grpc://registry.example":                    "grpc://HOST:PORT",
		"grpc://registry.example:1/path":             "grpc://HOST:PORT",
		"grpc://me:hunter2@registry.example:1":       "grpc://HOST:PORT",
		"https://":                                   "not a URL",
		"https://me:hunter2/x@catalogd.example":      "not a URL",
		"ftp://me:hunter2@files.example/all":         "unknown scheme ftp://",
	} {
		_, err := NewSource("main", ref, Options{})
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: got %v, want %q and no password", ref, err, want)
		}
	}
}

func TestAPathIsLoadedInPlace(t *testing.T) {
	s, err := NewSource("main", "testdata/catalog", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := packageNames(load(t, s)); got != "glaze kiln loom" {
		t.Errorf("got %s", got)
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]Options{
		"timeout is negative":      {Timeout: -1},
		"size limit is negative":   {MaxBytes: -1},
		"cannot read the CA file":  {CAFile: "testdata/missing.pem"},
		"holds no PEM certificate": {CAFile: "testdata/catalog/kiln.json"},
	} {
		if _, err := NewSource("main", "https://catalogd.example/all", opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	loadFails(t, open(t, startStream(t, false).ref, Options{CacheDir: "testdata/catalog/kiln.json"}), "cannot use the cache folder")
}

func TestAFailingSourceLeavesTheLastGoodCopy(t *testing.T) {
	failures := []struct {
		name    string
		fault   fault
		silence time.Duration
		timeout time.Duration
		want    string
	}{
		{"hangs", hangs, 50 * time.Millisecond, time.Minute, "sent nothing for 50ms (tried 4 times)"},
		{"stalls", stalls, 50 * time.Millisecond, time.Minute, "sent nothing for 50ms (tried 4 times)"},
		{"runs out of time", stalls, time.Minute, 100 * time.Millisecond, "within its time limit of 100ms"},
		{"breaks", breaks, time.Minute, time.Minute, "Internal"},
		{"cuts off", cutsOff, time.Minute, time.Minute, "(tried 4 times)"},
	}
	forEachKind(t, func(t *testing.T, p *publisher) {
		s := open(t, p.ref, Options{})
		good := load(t, s)
		want := contents(t, good)
		p.publish(pottery("wheel"))
		for _, failure := range failures {
			t.Run(failure.name, func(t *testing.T) {
				p.fault.Store(int32(failure.fault))
				s.retries.silence, s.opts.Timeout = failure.silence, failure.timeout
				loadFails(t, s, "catalog main: "+p.ref+": ", failure.want)
				runtime.GC()
				wantSameLines(t, contents(t, good), want)
				if n := copies(s); n != 1 {
					t.Errorf("%d copies are on disk, want the good one", n)
				}
			})
		}
		p.fault.Store(int32(healthy))
		if got := packageNames(load(t, s)); got != "glaze kiln loom wheel" {
			t.Errorf("once healthy, it has %s", got)
		}
	})
}

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		p.fault.Store(int32(refuses))
		loadFails(t, open(t, p.ref, Options{}))
		if n := p.faultsMet.Swap(0); n != 1 {
			t.Errorf("a refusal was met %d times, want 1", n)
		}
		for _, f := range []fault{breaks, cutsOff} {
			p.healAfter.Store(3)
			p.fault.Store(int32(f))
			load(t, open(t, p.ref, Options{}))
			if n := p.faultsMet.Swap(0); n != 3 {
				t.Errorf("fault %d was met %d times, want 3", f, n)
			}
		}
	})
}

func TestUnchangedContentIsTheSameCatalog(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		s := open(t, p.ref, Options{})
		first := load(t, s)
		p.downloads.Store(0)
		var loads sync.WaitGroup
		for range 3 {
			loads.Go(func() {
				if again, err := s.Load(t.Context()); again != first {
					t.Errorf("an unchanged source gave a new catalog, or %v", err)
				}
			})
		}
		loads.Wait()
		if n := p.downloads.Load(); n > 0 && !strings.HasPrefix(p.ref, "grpc") {
			t.Errorf("an unchanged source was downloaded %d times", n)
		}
		p.publish(pottery()) // under a new digest or ETag
		if load(t, s) != first || copies(s) != 1 {
			t.Errorf("the same content gave a new catalog, or left %d copies", copies(s))
		}
	})
}

func TestASupersededCopyLastsWhileItsCatalogIsHeld(t *testing.T) {
	p := startStream(t, false)
	p.publish(pottery())
	s := open(t, p.ref, Options{})
	held := load(t, s)
	want := contents(t, held)
	for _, name := range []string{"a", "b", "c"} {
		p.publish(pottery(name))
		load(t, s)
	}
	waitForCopies(t, s, 2)
	wantSameLines(t, contents(t, held), want)
	waitForCopies(t, s, 1)
}

func waitForCopies(t *testing.T, s *source, want int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); copies(s) != want; time.Sleep(5 * time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d copies are on disk, want %d", copies(s), want)
		}
	}
}

func TestACopyThatWasCleanedAwayIsFetchedAgain(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		s := open(t, p.ref, Options{CacheDir: filepath.Join(t.TempDir(), "cache")})
		want := contents(t, load(t, s))
		must(os.RemoveAll(s.opts.CacheDir))
		wantSameLines(t, contents(t, load(t, s)), want)
	})
}

func TestCloseStopsALoadAndLeavesNothing(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		s, err := NewSource("main", p.ref, Options{})
		must(err)
		load(t, s)
		if left, _ := os.ReadDir(temp); len(left) != 1 {
			t.Fatalf("the temporary folder holds %v, want one folder", left)
		}
		p.publish(pottery("wheel"))
		failed := hangingLoad(t.Context(), p, s)
		if err := s.(io.Closer).Close(); err != nil {
			t.Error(err)
		}
		if err := <-failed; !errors.Is(err, errClosed) {
			t.Errorf("the load under way ended with %v", err)
		}
		loadFails(t, s, "closed")
		if left, _ := os.ReadDir(temp); len(left) != 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestCancellingStopsALoad(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		ctx, cancel := context.WithCancel(t.Context())
		failed := hangingLoad(ctx, p, open(t, p.ref, Options{}))
		cancel()
		if err := <-failed; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

// hangingLoad returns once a load is waiting for p.
func hangingLoad(ctx context.Context, p *publisher, s catalog.Source) <-chan error {
	p.fault.Store(int32(hangs))
	failed := make(chan error, 1)
	go func() {
		_, err := s.Load(ctx)
		failed <- err
	}()
	for p.faultsMet.Load() == 0 && len(failed) == 0 {
		time.Sleep(time.Millisecond)
	}
	return failed
}

func TestSizeLimit(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		s := open(t, p.ref, Options{MaxBytes: 2048})
		if message := loadFails(t, s, "size limit of 2 KiB"); strings.Contains(message, "tried") || copies(s) != 0 {
			t.Errorf("it was retried, or left %d copies: %s", copies(s), message)
		}
	})
}

func TestPrivateCA(t *testing.T) {
	for kind, start := range kinds {
		t.Run(kind, func(t *testing.T) {
			p := start(t, true)
			p.publish(pottery())
			if message := loadFails(t, open(t, p.ref, Options{}), "x509: ", "CA file"); strings.Contains(message, "tried") {
				t.Errorf("it was retried: %s", message)
			}
			load(t, open(t, p.ref, Options{CAFile: p.caFile}))
		})
	}
}

func TestProgressReachesItsTotal(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *publisher) {
		var mu sync.Mutex
		var most, total int
		ctx := progress.With(t.Context(), func(what string, done, of int) {
			mu.Lock()
			defer mu.Unlock()
			if strings.HasPrefix(what, "downloading catalog main") {
				most, total = max(most, done), of
			}
		})
		if _, err := open(t, p.ref, Options{}).Load(ctx); err != nil || most == 0 || most != total {
			t.Errorf("progress reached %d of %d: %v", most, total, err)
		}
	})
}
