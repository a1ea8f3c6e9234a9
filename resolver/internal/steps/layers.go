package steps

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// suppliers is some of the moves that add APIs, as a tree of halves. So a step
// finds the few that its layers need without trying each.
type suppliers struct {
	move    int            // if there is only one
	halves  []*suppliers   // otherwise
	without *model.Cluster // as the plan would leave it, if they added none
}

// layerEdges makes a move wait for those that add an API without which one of its
// shared layers would not apply.
func (o *ordering) layerEdges(ctx context.Context) ([]edge, error) {
	layers, cluster := o.Request.Config, o.Today().Cluster
	if layers == nil || !layers.ReadsAPIs() || !cluster.KnowsAPIs() {
		return nil, nil
	}
	var adders []int
	added, seen := make([][]model.API, len(o.moves)), make(map[model.API]bool)
	for i, m := range o.moves {
		if !m.brings() {
			continue
		}
		for _, api := range m.To.Provides {
			if !seen[api] && !cluster.Serves(api) {
				seen[api], added[i] = true, append(added[i], api)
			}
		}
		if added[i] != nil {
			adders = append(adders, i)
		}
	}
	if len(adders) == 0 {
		return nil, nil
	}
	all := o.newSuppliers(adders, added)

	var edges []edge
	for i, m := range o.moves {
		if m.To == nil || o.Config(m.To.Bundle).Config == nil {
			continue
		}
		in := config.Input{Bundle: m.To.Bundle, Catalog: o.Record(m.To).Source.Catalog, Cluster: o.End().Cluster}
		applied, err := layers.Reaching(ctx, in)
		for queue := []*suppliers{all}; len(queue) > 0 && err == nil; queue = queue[1:] {
			var remaining []int
			in.Cluster = queue[0].without
			remaining, err = layers.Reaching(ctx, in)
			if !slices.ContainsFunc(applied, func(layer int) bool { return !slices.Contains(remaining, layer) }) {
				continue
			}
			if queue = append(queue, queue[0].halves...); queue[0].halves == nil && queue[0].move != i {
				edges = append(edges, edge{i, queue[0].move})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return edges, nil
}

func (o *ordering) newSuppliers(moves []int, added [][]model.API) *suppliers {
	var apis []model.API
	for _, i := range moves {
		apis = append(apis, added[i]...)
	}
	s := &suppliers{move: moves[0], without: o.End().Cluster.Without(apis)}
	if half := len(moves) / 2; half > 0 {
		s.halves = []*suppliers{o.newSuppliers(moves[:half], added), o.newSuppliers(moves[half:], added)}
	}
	return s
}
