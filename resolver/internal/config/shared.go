package config

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Shared holds a request's checked layers. It is safe for concurrent use.
type Shared struct {
	layers  []*layer
	own     map[*tenonv1.ConfigLayer]*layer
	size    int64 // of the layers, each counted for every package that it may reach
	brief   bool  // documents leave out their values and origins
	cache   *Cache
	brought compiledSet // of the bundles that the request itself has
}

// Compile checks every layer of a request. Its error names the field and never
// quotes a value. It wraps model.ErrTooCostly if the layers pass a limit, and
// otherwise means that the request is malformed.
func Compile(req *tenonv1.ResolveRequest, cache *Cache) (*Shared, error) {
	s := &Shared{cache: cache, brief: req.GetView() == tenonv1.View_VIEW_BRIEF}
	rules := ruleSet{compiled: map[string]*expr.Rule{}}
	shared := map[layerID]int{}
	for i, spec := range req.GetSharedConfig() {
		l, err := newLayer(spec, roleShared)
		if err != nil {
			return nil, fmt.Errorf("sharedConfig[%d].%w", i, err)
		}
		if l.when, err = rules.compile(spec.GetWhen()); err != nil {
			return nil, fmt.Errorf("sharedConfig[%d].when: %w", i, err)
		}
		if first, ok := shared[l.layerID]; ok {
			return nil, fmt.Errorf("sharedConfig[%d].name: the layer %s is also sharedConfig[%d]", i, l.layerID, first)
		}
		if s.size += l.size * int64(mostReached(l, req)); s.size > maxBytes {
			return nil, fmt.Errorf("sharedConfig[%d].values: %w", i, errTooLarge)
		}
		shared[l.layerID], l.position = i, i
		s.layers = append(s.layers, l)
	}
	for i, install := range req.GetInstalls() {
		own := map[layerID]int{}
		for j, spec := range install.GetConfig() {
			l, err := newLayer(spec, roleOwn)
			if err != nil {
				return nil, fmt.Errorf("installs[%d].config[%d].%w", i, j, err)
			}
			if first, ok := own[l.layerID]; ok {
				return nil, fmt.Errorf("installs[%d].config[%d].name: the layer %s is also installs[%d].config[%d]", i, j, l.layerID, i, first)
			}
			if first, ok := shared[l.layerID]; ok && s.layers[first].covers(install.GetPackage()) {
				return nil, fmt.Errorf("installs[%d].config[%d].name: the layer %s is also sharedConfig[%d]", i, j, l.layerID, first)
			}
			if s.size += l.size; s.size > maxBytes {
				return nil, fmt.Errorf("installs[%d].config[%d].values: %w", i, j, errTooLarge)
			}
			own[l.layerID] = j
			if s.own == nil {
				s.own = make(map[*tenonv1.ConfigLayer]*layer)
			}
			s.own[spec] = l
		}
	}
	return s, nil
}

// ruleSet compiles each of a request's rules once.
type ruleSet struct {
	compiled map[string]*expr.Rule
	bytes    int
}

// compile returns nil for an empty rule.
func (r *ruleSet) compile(text string) (*expr.Rule, error) {
	if rule := r.compiled[text]; rule != nil || text == "" {
		return rule, nil
	}
	if r.bytes += valueBytes + len(text); r.bytes > maxRuleBytes {
		return nil, errTooManyRules
	}
	rule, err := expr.Compile(expr.OverLayer, text)
	r.compiled[text] = rule
	return rule, err
}

// mostReached counts the packages named in req that a shared layer may reach.
func mostReached(l *layer, req *tenonv1.ResolveRequest) int {
	if len(l.packages) > 0 {
		return len(l.packages)
	}
	count := len(req.GetInstalls())
	for _, installed := range req.GetCluster().GetInstalled() {
		if installed.GetOrigin() == tenonv1.Origin_ORIGIN_DEPENDENCY {
			count++
		}
	}
	return max(count, 1)
}

// ReadsAPIs reports whether the rule of some shared layer may read the cluster's APIs.
func (s *Shared) ReadsAPIs() bool {
	return slices.ContainsFunc(s.layers, func(l *layer) bool { return l.when != nil && l.when.ReadsAPIs })
}

// Reaching returns the positions in sharedConfig of the layers that apply to a
// package, ascending. It fails as Merge does.
func (s *Shared) Reaching(ctx context.Context, in Input) ([]int, error) {
	in.Own = nil
	layers, _, err := s.reaching(ctx, in)
	var positions []int
	for _, l := range layers {
		positions = append(positions, l.position)
	}
	return positions, err
}

// reaching returns the layers that apply to a package, lowest first, and a
// warning for each whose rule cannot be evaluated.
func (s *Shared) reaching(ctx context.Context, in Input) (layers []*layer, warnings []*tenonv1.Warning, err error) {
	pkg := in.Bundle.Package
	refuses := in.Bundle.Config != nil && in.Bundle.Config.RefuseShared
	for _, l := range s.layers {
		if !l.covers(pkg) || refuses && !l.lists(pkg) {
			continue
		}
		if l.when == nil {
			layers = append(layers, l)
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		switch holds, err := in.Cluster.LayerApplies(l.when, in.Bundle, in.Catalog); {
		case errors.Is(err, model.ErrTooCostly):
			return nil, nil, fmt.Errorf("the rule of %s: %w", l, err)
		case err != nil:
			warnings = append(warnings, &tenonv1.Warning{
				Reason:  tenonv1.ReasonLayerSkipped,
				Package: pkg,
				Message: fmt.Sprintf("The %s is left out of %s, because its rule cannot be evaluated: %v.", l, pkg, err),
			})
		case holds:
			layers = append(layers, l)
		}
	}
	for i, spec := range in.Own {
		l := s.own[spec]
		if l == nil { // a copy of what Compile saw
			if l, err = newLayer(spec, roleOwn); err != nil {
				return nil, nil, fmt.Errorf("config[%d].%w", i, err)
			}
		}
		layers = append(layers, l)
	}
	return layers, warnings, nil
}
