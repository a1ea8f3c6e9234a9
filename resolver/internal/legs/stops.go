package legs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// A stage is the cluster between two upgrades. Stage 0 is today, and stage k is
// stop k. Leg k runs on stage k, and leads to stage k+1.
type stage struct {
	stop                  *tenonv1.Stop // nil for today
	kubernetes, openShift model.Platform
	catalogs              state.Catalogs // in the order of today's
}

// name is the version that people know a stage by.
func (s *stage) name() string {
	if s.stop.GetOpenshiftVersion() != "" {
		return "OpenShift " + s.openShift.Given
	}
	return "Kubernetes " + s.kubernetes.Given
}

// Trip is a well-formed request for a cluster upgrade.
type Trip struct {
	request  *request.Request
	installs map[string]*request.Install // those of packages that are installed
	stages   []stage
}

// Parse checks req. Its error is a *request.Error, or the context's.
func Parse(ctx context.Context, req *tenonv1.PlanClusterUpgradeRequest, served *request.Served) (*Trip, error) {
	switch count := len(req.GetStops()); {
	case count == 0:
		return nil, request.Errorf(request.Malformed, "stops: give at least one version to pass through")
	case count > limits.Stops:
		return nil, request.Errorf(request.OverLimit, "stops: %d entries are more than the limit of %d", count, limits.Stops)
	}
	r, err := request.Parse(ctx, withoutStandIns(req, served), served)
	if refused, ok := errors.AsType[*request.Error](err); ok {
		return nil, request.Errorf(refused.Kind, "request.%s", refused.Message)
	} else if err != nil {
		return nil, err
	}
	t := &Trip{r, make(map[string]*request.Install), []stage{{nil, r.Today.Cluster.Kubernetes, r.Today.Cluster.OpenShift, r.Today.Catalogs}}}
	if today := &t.stages[0]; today.kubernetes.Given == "" && today.openShift.Given != "" {
		today.implyKubernetes()
		r.Today = t.on(r.Today, 0)
	}
	for _, install := range r.Installs {
		if r.Today.Find(install.Package) != nil {
			t.installs[install.Package] = install
		}
	}
	for i, stop := range req.GetStops() {
		next := t.stages[i]
		if err := next.moveTo(stop); err != nil {
			return nil, request.Errorf(request.Malformed, "stops[%d]%v", i, err)
		}
		if err := next.standIn(r.Today.Catalogs, served); err != nil {
			return nil, request.Errorf(request.NotFound, "stops[%d].catalogs: %v", i, err)
		}
		t.stages = append(t.stages, next)
	}
	return t, nil
}

// withoutStandIns returns today's request. By default it searches every catalog
// but those that only come in at a stop.
func withoutStandIns(req *tenonv1.PlanClusterUpgradeRequest, served *request.Served) *tenonv1.ResolveRequest {
	today := cmp.Or(req.GetRequest(), new(tenonv1.ResolveRequest))
	if len(today.GetCatalogs()) > 0 {
		return today
	}
	later := make(map[string]bool)
	for _, stop := range slices.Backward(req.GetStops()) {
		for _, standIn := range stop.GetCatalogs() {
			later[standIn] = true
		}
		for name := range stop.GetCatalogs() {
			delete(later, name)
		}
	}
	if len(later) > 0 {
		today = proto.CloneOf(today)
		for _, c := range served.Catalogs {
			if !later[c.Name()] {
				today.Catalogs = append(today.Catalogs, c.Name())
			}
		}
	}
	return today
}

// moveTo gives s the versions of a stop. An error continues the stop's field.
func (s *stage) moveTo(stop *tenonv1.Stop) error {
	s.stop = proto.CloneOf(stop)
	if stop.GetOpenshiftVersion()+stop.GetKubernetesVersion() == "" {
		return errors.New(": give an openshiftVersion or a kubernetesVersion")
	}
	if err := advance(&s.openShift, stop.GetOpenshiftVersion(), versions.CompareOpenShift); err != nil {
		return fmt.Errorf(".openshiftVersion: %w", err)
	}
	if s.stop.KubernetesVersion == "" {
		s.stop.KubernetesVersion = s.implyKubernetes()
	} else if err := advance(&s.kubernetes, stop.GetKubernetesVersion(), versions.CompareMinor); err != nil {
		return fmt.Errorf(".kubernetesVersion: %w", err)
	}
	return nil
}

// implyKubernetes moves s to the Kubernetes that its OpenShift runs, and returns that.
// It returns "" if none is known, or the cluster was said to run a later one.
func (s *stage) implyKubernetes() string {
	implied := versions.KubernetesOf(s.openShift.Version)
	if advance(&s.kubernetes, implied, versions.CompareMinor) != nil {
		return ""
	}
	return implied
}

// advance sets a platform to a version that is not earlier, if one is given. The
// platform's own minor version, without a patch, leaves it as it is.
func advance(p *model.Platform, given string, compare func(a, b model.Version) int) error {
	if given == "" {
		return nil
	}
	v, err := versions.ParsePlatform(given, 2)
	hasPatch := strings.Contains(given, v.String())
	switch {
	case err != nil:
		return err
	case p.Version.IsZero() || cmp.Or(compare(v, p.Version), v.Compare(p.Version)) > 0:
		*p = model.Platform{Given: given, Version: v}
	case compare(v, p.Version) < 0 || hasPatch && v.Compare(p.Version) < 0:
		return fmt.Errorf("%q goes backwards from %q", text.Excerpt(given), text.Excerpt(p.Given))
	}
	return nil
}

// standIn replaces the catalogs that the stop names, by their name today or until now.
func (s *stage) standIn(today state.Catalogs, served *request.Served) error {
	before := s.catalogs
	s.catalogs = slices.Clone(before)
	for _, name := range slices.Sorted(maps.Keys(s.stop.GetCatalogs())) {
		standIn, err := served.Catalog(s.stop.GetCatalogs()[name])
		if err != nil {
			return err
		}
		at := slices.Index(today, today.Named(name))
		if at < 0 {
			at = slices.Index(before, before.Named(name))
		}
		if at >= 0 {
			s.catalogs[at] = standIn
		} else if _, err := served.Catalog(name); err != nil {
			return err
		}
	}
	return nil
}

// rename returns what stands, at one stage, for a catalog of another.
func (t *Trip) rename(name string, from, to int) string {
	catalogs := t.stages[from].catalogs
	if at := slices.Index(catalogs, catalogs.Named(name)); at >= 0 {
		return t.stages[to].catalogs[at].Name()
	}
	return name
}

// arrive returns the state that a leg starts in, given the end of the leg before it.
func (t *Trip) arrive(end *state.State, leg int) *state.State {
	installed := make([]*state.Installed, len(end.Installed))
	for i, record := range end.Installed {
		installed[i] = new(*record)
		installed[i].Source.Catalog = t.rename(record.CatalogName(), leg-1, leg)
	}
	on := t.on(end, leg)
	return state.New(on.Catalogs, on.Cluster, installed)
}

// on returns a state as it would be at a stage.
func (t *Trip) on(s *state.State, stage int) *state.State {
	at := &t.stages[stage]
	return s.On(s.Cluster.Running(at.kubernetes, at.openShift), at.catalogs)
}
