// Package request checks a request, and looks up what it names.
package request

import (
	"context"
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
	Explain  tenonv1.Explain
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
	r := &Request{Graphs: served.Graphs, Explain: req.GetExplain()}
	if r.Policy, err = parsePolicy(req.GetPolicy()); err != nil {
		return nil, err
	}
	r.Policy.setInstallers(req.GetCluster().GetInstalled())
	installed, err := parseInstalled(ctx, catalogs, req.GetCluster().GetInstalled())
	if err != nil {
		return nil, err
	}
	if cluster.Neighbors, err = parseNeighbors(ctx, catalogs, req.GetCluster().GetNeighbors()); err != nil {
		return nil, err
	}
	r.Today = state.New(catalogs, cluster, installed)
	installs, err := listAsked(req, r.Today)
	if err != nil {
		return nil, err
	}
	if r.Config, err = compileConfig(req, installs, served); err != nil {
		return nil, err
	}
	if err := r.parseChanges(ctx, req, installs, served); err != nil {
		return nil, err
	}
	r.settleCRDs(ctx)
	return r, nil
}

func checkCounts(req *tenonv1.ResolveRequest) error {
	for _, list := range [...]struct {
		field string
		count int
	}{
		{"installs", len(req.GetInstalls())},
		{"removes", len(req.GetRemoves())},
		{"cluster.installed", len(req.GetCluster().GetInstalled())},
		{"cluster.neighbors", len(req.GetCluster().GetNeighbors())},
		{"cluster.requested", len(req.GetCluster().GetRequested())},
		{"policy.intents", len(req.GetPolicy().GetIntents())},
	} {
		if list.count > limits.Installs {
			return Errorf(OverLimit, "%s: %d entries are more than the limit of %d", list.field, list.count, limits.Installs)
		}
	}
	return nil
}

// Empty returns a request with the same policy and layers, and nothing else.
func (r *Request) Empty() *Request {
	return &Request{Policy: r.Policy, Config: r.Config, Graphs: r.Graphs, Explain: r.Explain}
}

// Install returns the install of a package, or nil.
func (r *Request) Install(name string) *Install {
	if i := slices.IndexFunc(r.Installs, func(i *Install) bool { return i.Package == name }); i >= 0 {
		return r.Installs[i]
	}
	return nil
}
