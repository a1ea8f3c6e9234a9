package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/tenon-resolver/tenon/bench/internal/olm"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/bench/internal/workload"
	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/resolver"
)

// catalogName is what every catalog is loaded as.
const catalogName = "bench"

// solveLimit is high enough that a slow answer is reported as slow, not as an error.
const solveLimit = 5 * time.Minute

// harness is the state of one run. It holds no catalog: each section loads its
// own, so that none is timed with another's heap.
type harness struct {
	options
	scratch string
	olm     olm.Process
	report  report.Report
}

// newHarness generates the catalogs that opts does not name.
func newHarness(opts options) (*harness, error) {
	scratch, err := os.MkdirTemp("", "tenon-bench")
	if err != nil {
		return nil, err
	}
	h := &harness{options: opts, scratch: scratch}
	if h.catalog == "" {
		h.catalog, err = h.generate("json", declcfg.WriteJSON)
	}
	if h.yamlCatalog == "" && err == nil {
		h.yamlCatalog, err = h.generate("yaml", declcfg.WriteYAML)
	}
	if err != nil {
		h.close()
		return nil, err
	}
	h.olm.Config = olm.Config{CatalogDir: h.catalog, CacheDir: scratch, Limit: opts.olmLimit}
	h.note("Command: `%s`", opts.command)
	h.note("Machine: %s", machine())
	return h, nil
}

func (h *harness) generate(format string, write declcfg.WriteFunc) (dir string, err error) {
	dir = filepath.Join(h.scratch, format, "generated")
	return dir, declcfg.WriteFS(workload.Catalog(h.seed, h.packages), dir, write, "."+format)
}

func (h *harness) close() {
	h.olm.Stop()
	os.RemoveAll(h.scratch)
}

// add records a row, and shows it at once in case the run fails later.
func (h *harness) add(row report.Row) {
	h.report.Rows = append(h.report.Rows, row)
	fmt.Fprintln(os.Stderr, row.Markdown())
}

func (h *harness) note(format string, args ...any) {
	h.report.Notes = append(h.report.Notes, fmt.Sprintf(format, args...))
}

// open returns a resolver over the catalog in dir, and requests for it.
func (h *harness) open(ctx context.Context, dir string) (*resolver.Resolver, *workload.Requests, error) {
	c, err := catalog.Load(ctx, catalogName, dir)
	if err != nil {
		return nil, nil, err
	}
	r, err := newResolver(c)
	if err != nil {
		return nil, nil, err
	}
	requests, err := workload.NewRequests(ctx, r, h.seed)
	return r, requests, err
}

func newResolver(catalogs ...*catalog.Catalog) (*resolver.Resolver, error) {
	return resolver.New(catalogs, resolver.Options{Timeout: solveLimit})
}
