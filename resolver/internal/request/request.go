// Package request checks a request, and looks up what it names.
package request

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// Request is a well-formed request, or a part of one. It belongs to one
// goroutine, and never changes.
type Request struct {
	Installs []*Install
	Removes  []string
	Today    *state.State
	Policy   *Policy
	Config   *config.Shared // nil to leave configuration out of the plan
	Graphs   *upgrade.Graphs
}

// Parse checks req. Its error is an *Error, or the context's.
func Parse(ctx context.Context, req *tenonv1.ResolveRequest, served *Served) (*Request, error) {
	if err := checkCounts(req); err != nil {
		return nil, err
	}
	catalogs, err := served.searched(req)
	if err != nil {
		return nil, err
	}
	cluster, err := model.NewCluster(req.GetCluster())
	if err != nil {
		return nil, malformed("%v", err)
	}
	r := &Request{Graphs: served.Graphs}
	if r.Config, err = config.Compile(req, served.Configs); errors.Is(err, model.ErrTooCostly) {
		return nil, Errorf(OverLimit, "%v", err)
	} else if err != nil {
		return nil, malformed("%v", err)
	}
	if r.Policy, err = parsePolicy(req.GetPolicy()); err != nil {
		return nil, err
	}
	installed, err := parseInstalled(ctx, catalogs, req.GetCluster().GetInstalled())
	if err != nil {
		return nil, err
	}
	r.Today = state.New(catalogs, cluster, installed)
	return r, r.parseChanges(req, served)
}

func checkCounts(req *tenonv1.ResolveRequest) error {
	for _, list := range [...]struct {
		field string
		count int
	}{
		{"installs", len(req.GetInstalls())},
		{"removes", len(req.GetRemoves())},
		{"cluster.installed", len(req.GetCluster().GetInstalled())},
		{"policy.intents", len(req.GetPolicy().GetIntents())},
	} {
		if list.count > limits.Installs {
			return Errorf(OverLimit, "%s: %d entries are more than the limit of %d", list.field, list.count, limits.Installs)
		}
	}
	return nil
}

// parseChanges reads the installs and the removals.
func (r *Request) parseChanges(req *tenonv1.ResolveRequest, served *Served) error {
	const removal = -1
	seen := make(map[string]int, len(req.GetInstalls()))
	r.Installs = make([]*Install, len(req.GetInstalls()))
	for i, given := range req.GetInstalls() {
		install, err := ParseInstall(given)
		if err != nil {
			return malformed("installs[%d].%v", i, err)
		}
		if first, twice := seen[install.Package]; twice {
			return malformed("installs[%d].package: %q is already in installs[%d]", i, install.Package, first)
		}
		if install.Catalog != "" && r.Today.Catalogs.Named(install.Catalog) == nil {
			if _, err := served.Catalog(install.Catalog); err != nil {
				return Errorf(NotFound, "installs[%d].catalog: %v", i, err)
			}
		}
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

// Empty returns a request with the same policy and layers, and nothing else.
func (r *Request) Empty() *Request {
	return &Request{Policy: r.Policy, Config: r.Config, Graphs: r.Graphs}
}

// Install returns the install of a package, or nil.
func (r *Request) Install(name string) *Install {
	if i := slices.IndexFunc(r.Installs, func(i *Install) bool { return i.Package == name }); i >= 0 {
		return r.Installs[i]
	}
	return nil
}

// With returns the request as a caller would change it to apply fix.
func (r *Request) With(fix *tenonv1.Fix) (*Request, error) {
	next := *r
	next.Installs = slices.DeleteFunc(slices.Clone(r.Installs), func(i *Install) bool { return slices.Contains(fix.GetDrop(), i.Package) })
	for _, given := range fix.GetInstalls() {
		install, err := ParseInstall(given)
		if err != nil {
			return nil, err
		}
		if old := next.Install(install.Package); old != nil {
			install.Config = old.Config
			next.Installs[slices.Index(next.Installs, old)] = install
		} else {
			next.Installs = append(next.Installs, install)
		}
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
