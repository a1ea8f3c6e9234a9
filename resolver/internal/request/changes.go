package request

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// asked is an install, and the field that it comes from.
type asked struct {
	*tenonv1.Install
	list     string
	index    int
	standing bool // as in Install
}

func (a asked) field() string { return fmt.Sprintf("%s[%d]", a.list, a.index) }

// listAsked returns a request's installs, and after them those that UPGRADES_ALL adds.
func listAsked(req *tenonv1.ResolveRequest, today *state.State) ([]asked, error) {
	all := make([]asked, len(req.GetInstalls()))
	for i, install := range req.GetInstalls() {
		all[i] = asked{install, "installs", i, false}
	}
	if req.GetPolicy().GetUpgrades() != tenonv1.Upgrades_UPGRADES_ALL {
		return all, nil
	}
	named, requested := make(map[string]bool), make(map[string]int)
	for _, install := range all {
		named[install.GetPackage()] = true
	}
	for _, name := range req.GetRemoves() {
		named[name] = true
	}
	for i, entry := range req.GetCluster().GetRequested() {
		name := entry.GetPackage()
		if first, twice := requested[name]; twice {
			return nil, malformed("cluster.requested[%d].package: %q is already in cluster.requested[%d]", i, name, first)
		}
		if requested[name] = i; named[name] {
			continue
		}
		if len(req.GetPolicy().GetVia()) > 0 && today.Find(name) != nil {
			entry = proto.CloneOf(entry)
			entry.Channel = ""
		}
		named[name], all = true, append(all, asked{entry, "cluster.requested", i, true})
	}
	rest := len(all)
	for i, installed := range req.GetCluster().GetInstalled() {
		if !named[installed.GetPackage()] {
			all = append(all, asked{&tenonv1.Install{Package: installed.GetPackage()}, "cluster.installed", i, true})
		}
	}
	// By name, so that the order in which a cluster is read decides nothing.
	slices.SortFunc(all[rest:], func(a, b asked) int { return strings.Compare(a.GetPackage(), b.GetPackage()) })
	for i, install := range req.GetInstalls() {
		_, isRequested := requested[install.GetPackage()]
		all[i].standing = isRequested || today.Find(install.GetPackage()) != nil
	}
	return all, nil
}

// parseChanges reads the installs and the removals.
func (r *Request) parseChanges(ctx context.Context, req *tenonv1.ResolveRequest, installs []asked, served *Served) error {
	const removal = -1
	seen := make(map[string]int, len(installs))
	r.Installs = make([]*Install, len(installs))
	for i, given := range installs {
		install, err := ParseInstall(given.Install)
		if err == nil && len(given.GetConstraints()) > 0 {
			if ctx.Err() != nil { // rules take time to compile
				return ctx.Err()
			}
			err = install.parseDemands(r.Today)
		}
		if err != nil {
			return malformed("%s.%v", given.field(), err)
		}
		if first, twice := seen[install.Package]; twice {
			return malformed("%s.package: %q is already in installs[%d]", given.field(), install.Package, first)
		}
		install.Implied, install.Standing = i >= len(req.GetInstalls()), given.standing
		// A cluster's own object may name a catalog that is not served. That blocks it alone.
		if install.Catalog != "" && !install.Implied && r.Today.Catalogs.Named(install.Catalog) == nil {
			if _, err := served.Catalog(install.Catalog); err != nil {
				return Errorf(NotFound, "%s.catalog: %v", given.field(), err)
			}
		}
		if install.Implied && r.Policy.Installer(install.Package) == OLMv1 {
			install.dropMissingChannels(r.Today)
		}
		install.imposeOn(r.Today.Find(install.Package))
		seen[install.Package], r.Installs[i] = i, install
	}
	for i, name := range req.GetRemoves() {
		switch first, twice := seen[name]; {
		case name == "":
			return malformed("removes[%d]: the package's name is missing", i)
		case !twice:
			seen[name], r.Removes = removal, append(r.Removes, name)
		case first != removal:
			return malformed("removes[%d]: %q is also in installs[%d]", i, name, first)
		}
	}
	return nil
}

// compileConfig reads the layers of the request and of all that it asks for.
func compileConfig(req *tenonv1.ResolveRequest, installs []asked, served *Served) (*config.Shared, error) {
	if len(installs) > len(req.GetInstalls()) {
		req = &tenonv1.ResolveRequest{SharedConfig: req.GetSharedConfig(), Cluster: req.GetCluster(), View: req.GetView()}
		for _, install := range installs {
			req.Installs = append(req.Installs, install.Install)
		}
	}
	shared, err := config.Compile(req, served.Configs)
	if err == nil {
		return shared, nil
	}
	kind, message := Malformed, err.Error()
	if errors.Is(err, model.ErrTooCostly) {
		kind = OverLimit
	}
	for i, install := range installs {
		message = strings.ReplaceAll(message, fmt.Sprintf("installs[%d]", i), install.field())
	}
	return nil, &Error{kind, message}
}

// With returns the request as a caller would change it to apply fix.
func (r *Request) With(fix *tenonv1.Fix) (*Request, error) {
	next := *r
	next.Installs = slices.DeleteFunc(slices.Clone(r.Installs), func(i *Install) bool {
		return slices.Contains(fix.GetDrop(), i.Package) || i.Implied && slices.Contains(fix.GetRemoves(), i.Package)
	})
	for _, install := range r.Installs {
		if install.demands.today != nil && next.Install(install.Package) == nil {
			next.Today = install.liftFrom(next.Today)
		}
	}
	for _, given := range fix.GetInstalls() {
		install, err := ParseInstall(given)
		if err != nil {
			return nil, err
		}
		old := next.Install(install.Package)
		if old != nil {
			install.Config, install.demands = old.Config, old.demands
		}
		if old != nil && !old.Implied {
			next.Installs[slices.Index(next.Installs, old)] = install
			continue
		}
		next.Installs = slices.DeleteFunc(next.Installs, func(i *Install) bool { return i == old })
		named := sort.Search(len(next.Installs), func(i int) bool { return next.Installs[i].Implied })
		next.Installs = slices.Insert(next.Installs, named, install)
	}
	next.Removes = slices.Concat(r.Removes, fix.GetRemoves())
	for _, name := range next.Removes {
		if next.Install(name) != nil {
			return nil, fmt.Errorf("%q would be both installed and removed", name)
		}
	}
	policy := *r.Policy
	policy.intents = slices.Concat(policy.intents, fix.GetIntents())
	next.Policy = &policy
	return &next, nil
}
