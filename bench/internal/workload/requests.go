package workload

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// Requests draws requests from the packages of one catalog.
type Requests struct {
	resolver *resolver.Resolver
	seed     uint64
	packages []string
}

// NewRequests lists the packages that r serves.
func NewRequests(ctx context.Context, r *resolver.Resolver, seed uint64) (*Requests, error) {
	list, err := r.ListPackages(ctx, &tenonv1.ListPackagesRequest{})
	if err != nil {
		return nil, err
	}
	w := &Requests{resolver: r, seed: seed}
	for _, p := range list.GetPackages() {
		w.packages = append(w.packages, p.GetName())
	}
	if len(w.packages) == 0 {
		return nil, errors.New("the catalog has no packages")
	}
	return w, nil
}

// Single returns a request for each package, shuffled, so that any prefix is a
// fair sample. Those that cannot be met stay in.
func (w *Requests) Single() []*tenonv1.ResolveRequest {
	var requests []*tenonv1.ResolveRequest
	for _, name := range w.draw(singleStream.random(w.seed), len(w.packages)) {
		requests = append(requests, install(name))
	}
	return requests
}

// Several returns count requests whose sizes are spread evenly from least to
// most packages. Those that cannot be met stay in.
func (w *Requests) Several(count, least, most int) []*tenonv1.ResolveRequest {
	random := severalStream.random(w.seed)
	requests := make([]*tenonv1.ResolveRequest, count)
	for i := range requests {
		requests[i] = install(w.draw(random, least+i*(most-least)/max(1, count-1))...)
	}
	return requests
}

// Large returns a request for size packages that can be installed together, or
// for as many as can be. A blind draw of that size almost never can.
func (w *Requests) Large(ctx context.Context, size int) (*tenonv1.ResolveRequest, error) {
	names := w.draw(largeStream.random(w.seed), len(w.packages))
	plan, err := w.resolver.Resolve(ctx, install(names...))
	if err != nil {
		return nil, err
	}
	blocked := map[string]bool{}
	for _, p := range plan.GetPackages() {
		blocked[p.GetPackage()] = p.GetState() == tenonv1.State_STATE_BLOCKED
	}
	names = slices.DeleteFunc(names, func(name string) bool { return blocked[name] })
	return install(names[:min(size, len(names))]...), nil
}

// Upgrades returns up to count requests, each to upgrade one installed package.
// The installed bundle is one whose requirements can be met: otherwise OLM fails
// the whole request, and tenon by design does not.
func (w *Requests) Upgrades(ctx context.Context, count int) ([]*tenonv1.ResolveRequest, error) {
	random := upgradeStream.random(w.seed)
	var requests []*tenonv1.ResolveRequest
	for _, name := range w.draw(random, count) {
		entries, err := w.defaultChannel(ctx, name)
		if err != nil {
			return nil, err
		}
		bundle := entries[random.IntN(len(entries))].GetBundle()
		plan, err := w.resolver.Resolve(ctx, &tenonv1.ResolveRequest{Installs: []*tenonv1.Install{{Package: name, Bundle: bundle}}})
		if err != nil {
			return nil, err
		}
		if plan.GetOutcome() == tenonv1.Outcome_OUTCOME_COMPLETE {
			req := install(name)
			req.Cluster = &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: name, Bundle: bundle}}}
			requests = append(requests, req)
		}
	}
	return requests, nil
}

// Fleet returns requests for count clusters, no two alike. Each has 3 to 8
// packages at one of their four newest bundles, upgrades about half of them, and
// installs one more.
func (w *Requests) Fleet(ctx context.Context, count int) ([]*tenonv1.ResolveRequest, error) {
	newest := map[string][]*tenonv1.ChannelEntry{}
	for _, name := range w.packages {
		entries, err := w.defaultChannel(ctx, name)
		if err != nil {
			return nil, err
		}
		newest[name] = entries[:min(4, len(entries))]
	}

	random := fleetStream.random(w.seed)
	var requests []*tenonv1.ResolveRequest
	seen := map[string]bool{}
	for tries := 0; len(requests) < count; tries++ {
		if tries > 10*count {
			return nil, fmt.Errorf("the catalog is too small for %d different clusters", count)
		}
		names := w.draw(random, 4+random.IntN(6))
		req := install(names[0])
		req.Cluster = &tenonv1.Cluster{KubernetesVersion: fmt.Sprintf("v1.%d.%d", 29+random.IntN(6), random.IntN(10))}
		for _, name := range names[1:] {
			bundle := newest[name][random.IntN(len(newest[name]))].GetBundle()
			req.Cluster.Installed = append(req.Cluster.Installed, &tenonv1.InstalledPackage{Package: name, Bundle: bundle})
			if random.IntN(2) == 0 {
				req.Installs = append(req.Installs, &tenonv1.Install{Package: name})
			}
		}
		if key := req.String(); !seen[key] {
			seen[key] = true
			requests = append(requests, req)
		}
	}
	return requests, nil
}

// defaultChannel returns at least one entry, the head first.
func (w *Requests) defaultChannel(ctx context.Context, name string) ([]*tenonv1.ChannelEntry, error) {
	p, err := w.resolver.GetPackage(ctx, &tenonv1.GetPackageRequest{Package: name})
	if err != nil {
		return nil, err
	}
	if len(p.GetChannels()) == 0 || len(p.GetChannels()[0].GetEntries()) == 0 {
		return nil, fmt.Errorf("package %s has no bundle in its default channel", name)
	}
	return p.GetChannels()[0].GetEntries(), nil
}

// draw returns count different packages, or all if there are fewer.
func (w *Requests) draw(random *rand.Rand, count int) []string {
	names := make([]string, min(count, len(w.packages)))
	for i, p := range random.Perm(len(w.packages))[:len(names)] {
		names[i] = w.packages[p]
	}
	return names
}

func install(names ...string) *tenonv1.ResolveRequest {
	req := &tenonv1.ResolveRequest{}
	for _, name := range names {
		req.Installs = append(req.Installs, &tenonv1.Install{Package: name})
	}
	return req
}
