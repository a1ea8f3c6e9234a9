package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/model"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var loadGoals = map[string]report.Goal{
	"JSON": {Target: 6, Aim: 10},
	"YAML": {Target: 2, Aim: 4},
}

func (h *harness) loadCatalogs(ctx context.Context) error {
	for _, dir := range []string{h.catalog, h.yamlCatalog} {
		if err := h.loadCatalog(ctx, dir); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
	}
	return nil
}

func (h *harness) loadCatalog(ctx context.Context, dir string) error {
	format, err := mainFormat(dir)
	if err != nil {
		return err
	}
	bundles, err := h.countBundles(ctx, dir)
	if err != nil {
		return err
	}
	peer := versioned("declcfg", "operator-registry")
	took := report.Row{
		Work:     fmt.Sprintf("Loading %s, wall time (`%s`, %s bundles)", format, filepath.Base(dir), report.Count(bundles)),
		PeerName: peer,
		Label:    "Loading " + format,
		Goal:     loadGoals[format],
	}
	held := report.Row{Work: "Heap after that load", PeerName: peer, Unit: report.Bytes}
	// The two take turns, so that a slow spell of the machine falls on both.
	var ours, theirs loads
	for range h.trials {
		if err := timeLoad(ctx, &ours, dir, loadTenon); err != nil {
			return err
		}
		if !h.peers {
			continue
		}
		if err := timeLoad(ctx, &theirs, dir, loadDeclcfg); err != nil {
			return err
		}
	}
	took.Tenon, held.Tenon = measure.Summarize(ours.times), measure.Summarize(ours.heaps)
	took.Peer, held.Peer = measure.Summarize(theirs.times), measure.Summarize(theirs.heaps)
	took.Ratio, held.Ratio = report.Ratio(took.Peer, took.Tenon), report.Ratio(held.Peer, held.Tenon)
	h.add(took)
	h.add(held)
	return nil
}

// countBundles checks that both loaders find the same number. It also puts the
// files in the page cache for both.
func (h *harness) countBundles(ctx context.Context, dir string) (int, error) {
	r, _, err := h.open(ctx, dir)
	if err != nil {
		return 0, err
	}
	list, err := r.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{})
	if err != nil {
		return 0, err
	}
	count := int(list.GetCatalogs()[0].GetBundleCount())
	if !h.peers {
		return count, nil
	}
	cfg, err := declcfg.LoadFS(ctx, os.DirFS(dir))
	if err != nil {
		return 0, err
	}
	if len(cfg.Bundles) != count {
		return 0, fmt.Errorf("declcfg finds %d bundles, and tenon %d", len(cfg.Bundles), count)
	}
	return count, nil
}

// loads has the wall time of some loads, and the heap that each result holds.
type loads struct{ times, heaps []measure.Sample }

func timeLoad[T any](ctx context.Context, into *loads, dir string, load func(context.Context, string) (T, error)) error {
	before := measure.LiveHeap()
	meter := measure.Start()
	loaded, err := load(ctx, dir)
	into.times = append(into.times, meter.Wall(1))
	into.heaps = append(into.heaps, measure.Sample{Value: measure.LiveHeap() - before})
	runtime.KeepAlive(loaded)
	return err
}

func loadTenon(ctx context.Context, dir string) (*catalog.Catalog, error) {
	return catalog.Load(ctx, catalogName, dir)
}

func loadDeclcfg(ctx context.Context, dir string) (model.Model, error) {
	cfg, err := declcfg.LoadFS(ctx, os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	return declcfg.ConvertToModel(*cfg)
}

// mainFormat returns "JSON" or "YAML", whichever most of dir's files are in.
func mainFormat(dir string) (string, error) {
	files := map[string]int{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		files[filepath.Ext(path)]++
		return err
	})
	switch json, yaml := files[".json"], files[".yaml"]+files[".yml"]; {
	case err != nil:
		return "", err
	case json+yaml == 0:
		return "", errors.New("no JSON or YAML files")
	case json >= yaml:
		return "JSON", nil
	}
	return "YAML", nil
}
