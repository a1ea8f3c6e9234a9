// Package request checks a request, and looks up what it names.
package request

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// Inline is the name of the catalog that a request's own bundles make.
const Inline = "inline"

// Request is a well-formed request, or a part of one. It belongs to one call.
type Request struct {
	*Scope
	Installs  []*Install
	Removes   []string
	Installed []*Installed // by package
	Policy    *Policy
}

// Scope is what all the parts of a request share.
type Scope struct {
	Catalogs []*model.Catalog // to search, best first
	Cluster  *model.Cluster
	Config   *config.Shared
	// Unconfigured leaves configuration out of the plan.
	Unconfigured bool

	installed []*Installed
	owned     map[model.API]bool // what installed provides; made on first use
}

// Parse checks req against the catalogs that are served. Its errors are gRPC
// status errors, or the context's.
func Parse(ctx context.Context, req *tenonv1.ResolveRequest, served []*model.Catalog, configs *config.Cache) (*Request, error) {
	if err := checkCounts(req); err != nil {
		return nil, err
	}
	r := &Request{Scope: new(Scope)}
	var err error
	if r.Catalogs, err = searched(req, served); err != nil {
		return nil, err
	}
	if r.Cluster, err = model.NewCluster(req.GetCluster()); err != nil {
		return nil, malformed("%v", err)
	}
	if r.Config, err = config.Compile(req, configs); errors.Is(err, model.ErrTooCostly) {
		return nil, status.Error(codes.ResourceExhausted, err.Error())
	} else if err != nil {
		return nil, malformed("%v", err)
	}
	if r.Policy, err = parsePolicy(req.GetPolicy()); err != nil {
		return nil, err
	}
	if r.Installed, err = r.parseInstalled(ctx, req.GetCluster().GetInstalled()); err != nil {
		return nil, err
	}
	r.installed = r.Installed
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
			return status.Errorf(codes.ResourceExhausted, "%s: %d entries are more than the limit of %d", list.field, list.count, limits.Installs)
		}
	}
	return nil
}

// parseChanges reads the installs and the removals.
func (r *Request) parseChanges(req *tenonv1.ResolveRequest, served []*model.Catalog) error {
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
		if install.Catalog != "" && r.Catalog(install.Catalog) == nil {
			if _, err := Served(served, install.Catalog); err != nil {
				return at(fmt.Sprintf("installs[%d].catalog", i), err)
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

// Platform reports whether the cluster itself answers for api: it is served, is
// no leftover, and no installed bundle provides it.
func (s *Scope) Platform(api model.API) bool {
	if !s.Cluster.Serves(api) || s.Cluster.Unbacked(api) {
		return false
	}
	if s.owned == nil {
		s.owned = make(map[model.API]bool)
		for _, there := range s.installed {
			for _, provided := range there.Bundle.Provides {
				s.owned[provided] = true
			}
		}
	}
	return !s.owned[api]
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

func malformed(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

// at puts a field's name before a status error's message.
func at(field string, err error) error {
	s := status.Convert(err)
	return status.Error(s.Code(), field+": "+s.Message())
}
