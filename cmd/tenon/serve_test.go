//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/internal/tlsconf/tlstest"
)

// serveProcess is `tenon serve` in a process of its own, so that signals are real.
type serveProcess struct {
	t                *testing.T
	cmd              *exec.Cmd
	log              *bufio.Scanner
	address, metrics string
}

func startServe(t *testing.T, env []string, args ...string) *serveProcess {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	args = append([]string{"serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"}, args...)
	p := &serveProcess{t: t, cmd: exec.CommandContext(ctx, "tenon", args...)} // TestMain put it first in PATH
	p.cmd.Env = append(os.Environ(), env...)
	stderr, err := p.cmd.StderrPipe()
	p.check(err)
	p.check(p.cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = p.cmd.Wait() // it was killed, or the test has had its status
	})
	p.log = bufio.NewScanner(stderr)
	p.metrics = p.await(`"serving metrics" address=(\S+)`)
	p.address = p.await(`"serving gRPC" address=(\S+)`)
	return p
}

func (p *serveProcess) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// await reads the log up to a line that matches, and returns the pattern's last group.
func (p *serveProcess) await(pattern string) string {
	p.t.Helper()
	var passed strings.Builder
	for re := regexp.MustCompile(pattern); p.log.Scan(); {
		if match := re.FindStringSubmatch(p.log.Text()); match != nil {
			return match[len(match)-1]
		}
		fmt.Fprintln(&passed, p.log.Text())
	}
	p.t.Fatalf("the log ended without %s:\n%s", pattern, &passed)
	return ""
}

func (p *serveProcess) wantPage(path string, want int) {
	p.t.Helper()
	response, err := http.Get("http://" + p.metrics + path)
	p.check(err)
	defer response.Body.Close()
	if response.StatusCode != want {
		p.t.Errorf("%s answers %d, want %d", path, response.StatusCode, want)
	}
}

// wantPlan resolves the package of serveCatalog through the server.
func (p *serveProcess) wantPlan(want string, flags ...string) {
	p.t.Helper()
	var out strings.Builder
	_ = run(p.t.Context(), append([]string{"resolve", "app", "-o", "json", "--server", p.address}, flags...), nil, &out, &out)
	if !strings.Contains(out.String(), want) {
		p.t.Errorf("%q is not in:\n%s", want, &out)
	}
}

func (p *serveProcess) terminate() {
	p.t.Helper()
	p.check(p.cmd.Process.Signal(syscall.SIGTERM))
	p.await("msg=stopped")
	p.check(p.cmd.Wait())
}

func serveCatalog(version string) []byte {
	return fmt.Appendf(nil, `{"schema":"olm.package","name":"app","defaultChannel":"stable"}
{"schema":"olm.channel","package":"app","name":"stable","entries":[{"name":"app.v%[1]s"}]}
{"schema":"olm.bundle","package":"app","name":"app.v%[1]s","image":"example.com/app","properties":[{"type":"olm.package","value":{"packageName":"app","version":"%[1]s"}}]}
`, version)
}

func writeServeCatalog(t *testing.T, dir string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "catalog.json"), content, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestServeSignals(t *testing.T) {
	dir := writeServeCatalog(t, t.TempDir(), serveCatalog("1.0.0"))
	p := startServe(t, []string{"TENON_CATALOG=main=" + dir}, "--poll-interval=0")
	p.await("msg=ready")
	p.wantPlan("app.v1.0.0")
	p.wantPage("/metrics", http.StatusOK)
	p.wantPage("/debug/pprof/heap", http.StatusNotFound)

	writeServeCatalog(t, dir, serveCatalog("2.0.0")[:100])
	p.check(p.cmd.Process.Signal(syscall.SIGHUP))
	p.await("keeping the last good copy.*catalog.json")
	p.wantPlan("app.v1.0.0")
	p.wantPlan("CatalogStale")

	writeServeCatalog(t, dir, serveCatalog("2.0.0"))
	p.check(p.cmd.Process.Signal(syscall.SIGHUP))
	p.await("loaded catalog")
	p.wantPlan("app.v2.0.0")
	p.terminate()
}

func TestServeWaitsForARemoteCatalog(t *testing.T) {
	var up atomic.Bool
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !up.Load() {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(serveCatalog("1.0.0")) // the server would load again
	}))
	defer source.Close()
	cache, files := t.TempDir(), tlstest.New(t)
	p := startServe(t, nil, "--catalog=main="+source.URL, "--cache-dir="+cache, "--pprof",
		"--tls-cert="+files.Cert, "--tls-key="+files.Key, "--tls-client-ca="+files.CA)
	p.await("cannot load catalog")
	p.wantPage("/livez", http.StatusOK)
	p.wantPage("/readyz", http.StatusServiceUnavailable)
	p.wantPage("/debug/pprof/heap", http.StatusOK)

	up.Store(true)
	p.await("msg=ready")
	p.wantPage("/readyz", http.StatusOK)
	p.wantPlan("app.v1.0.0", "--tls-ca="+files.CA, "--tls-cert="+files.Cert, "--tls-key="+files.Key)
	p.wantPlan("unavailable", "--tls-ca="+files.CA)
	p.terminate()
	if left, err := os.ReadDir(cache); err != nil || len(left) > 0 {
		t.Errorf("left in the cache: %v, %v", left, err)
	}
}

func TestServeFailsToStart(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	broken := writeServeCatalog(t, t.TempDir(), append(serveCatalog("1.0.0"), `{"schema": oops}`...))
	for flag, want := range map[string]string{
		"--catalog=main=" + broken:                  "catalog.json:4",
		"--catalog=main=" + broken + "/missing":     "missing",
		"--listen=" + taken.Addr().String():         "--listen",
		"--metrics-listen=" + taken.Addr().String(): "--metrics-listen",
		"--listen=":             "--listen",
		"--solve-timeout=0":     "--solve-timeout",
		"--max-memory=1MiB":     "at least 128MiB",
		"--max-memory=lots":     "--max-memory",
		"--max-queue=-1":        "--max-queue",
		"--log-level=loud":      "--log-level",
		"--log-format=xml":      "--log-format",
		"--tls-cert=a.crt":      "--tls-key",
		"--tls-client-ca=a.crt": "--tls-cert",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		var stderr strings.Builder
		exit := run(ctx, []string{"serve", "--listen=127.0.0.1:0", "--metrics-listen=off", flag}, nil, io.Discard, &stderr)
		cancel()
		if _, last, _ := strings.Cut(stderr.String(), "tenon: "); exit != exitFailed || !strings.Contains(last, want) {
			t.Errorf("%s: exit %d, want 2 and %q in:\n%s", flag, exit, want, &stderr)
		}
	}
}

func TestServeFlagsAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/operating.md")
	if err != nil {
		t.Fatal(err)
	}
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(catalogFlags).register(shared)
	newServeCommand().Flags().VisitAll(func(f *pflag.Flag) {
		if shared.Lookup(f.Name) == nil && !strings.Contains(string(page), "`--"+f.Name+"`") {
			t.Errorf("--%s is not in docs/operating.md", f.Name)
		}
	})
}
