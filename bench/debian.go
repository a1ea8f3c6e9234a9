package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/bench/internal/libsolv"
	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (h *harness) openDebian(ctx context.Context) (archive, error) {
	return h.openArchive(ctx, libsolv.Debian, h.debian, "Packages")
}

// checkDebian times a load and a check of every package, against installcheck.
func (h *harness) checkDebian(ctx context.Context) error {
	a, err := h.openDebian(ctx)
	if err != nil {
		return err
	}
	var want libsolv.Check
	var theirs []measure.Sample
	for i := 0; a.peer != nil && i < h.trials; i++ {
		if want, err = a.peer.InstallCheck(ctx, a.repository); err != nil {
			return err
		}
		theirs = append(theirs, measure.Sample{Value: want.Seconds})
	}
	ours, err := h.timeTenon(ctx, func(ctx context.Context) error {
		packages, broken, err := a.check(ctx)
		if err == nil && a.peer != nil && (packages != want.Packages || !slices.Equal(broken, want.Broken)) {
			return fmt.Errorf("of %d packages installcheck cannot install %q; of %d tenon cannot install %q", want.Packages, want.Broken, packages, broken)
		}
		return err
	})
	if err != nil {
		return err
	}
	if a.peer != nil {
		h.note("Debian: of %s packages, tenon and `installcheck` find the same %d uninstallable.", report.Count(want.Packages), len(want.Broken))
	}
	h.addLibsolvRow(a.peer, "Loading and checking Debian", ours, theirs, report.Goal{Target: 3, Aim: 1})
	return nil
}

// check loads the catalog, and returns the package of each uninstallable bundle, sorted.
func (a archive) check(ctx context.Context) (bundles int, broken []string, err error) {
	r, err := a.load(ctx)
	if err != nil {
		return 0, nil, err
	}
	found, err := r.CheckCatalog(ctx, &tenonv1.CheckCatalogRequest{})
	for _, b := range found.GetUninstallable() {
		broken = append(broken, b.GetPackage())
	}
	slices.Sort(broken)
	return int(found.GetBundleCount()), broken, err
}

func (h *harness) installDesktops(ctx context.Context) error {
	a, err := h.openDebian(ctx)
	if err != nil {
		return err
	}
	return h.installEach(ctx, a, strings.Join(h.desktops, " and "), h.desktops, report.Goal{Target: 5, Aim: 2})
}

// explainBroken times a request for each package that cannot be installed.
func (h *harness) explainBroken(ctx context.Context) error {
	a, err := h.openDebian(ctx)
	if err != nil {
		return err
	}
	var found libsolv.Check
	if a.peer != nil {
		found, err = a.peer.InstallCheck(ctx, a.repository)
	} else {
		_, found.Broken, err = a.check(ctx)
	}
	if err != nil {
		return err
	}
	names := slices.Compact(found.Broken)
	if len(names) == 0 {
		return fmt.Errorf("%w: every package can be installed", errSkipped)
	}
	return h.installEach(ctx, a, text.Count(len(names), "broken package")+", explained", names, report.Goal{Target: 8, Aim: 2})
}

// installEach adds a row for one request for each package.
func (h *harness) installEach(ctx context.Context, a archive, label string, names []string, goal report.Goal) (err error) {
	if a.resolver, err = a.load(ctx); err != nil {
		return err
	}
	var pairs []pair
	for _, name := range names {
		pairs = append(pairs, pair{installs(name), name})
	}
	if _, err := h.checkVerdicts(ctx, a.comparison, label, pairs); err != nil {
		return err
	}
	return h.againstLibsolv(ctx, a.comparison, label, pairs, pairs, goal)
}
