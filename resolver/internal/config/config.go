// Package config works out the configuration that a package ends with.
//
// Compile checks a request's layers once. Merge then picks those that reach a
// bundle, prunes the shared ones by its schema, merges them over its defaults,
// checks the result with package schema, and hashes it. No error, problem or
// warning quotes a configured value, which may be a secret.
package config

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/progress"
	"github.com/tenon-resolver/tenon/internal/readonly"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// memory is about what the response's documents take, with their encoding.
func (s *Shared) memory() int64 {
	if s.brief {
		return s.size / 2 // overrides stay
	}
	return 2 * s.size
}

// Input is one package in a plan's end state.
type Input struct {
	Bundle  *model.Bundle
	Catalog string // what rules see as bundle.catalog
	Cluster *model.Cluster
	Own     []*tenonv1.ConfigLayer // its install's layers
	Applied *tenonv1.AppliedConfig // nil unless it is installed
}

// Result is a package's configuration. It shares no memory with the request or with other
// results, unless the context has the promise of package readonly.
type Result struct {
	// Config is nil only if the bundle has no tenon.config, no layer reaches it
	// and it has no stored hash. It is set even where there are Problems.
	Config *tenonv1.Config
	// Problems are sorted sentences. Any of them means InvalidConfig.
	Problems []string
	Warnings []*tenonv1.Warning
	// Reconfigure means that the bundle, if it is installed and has no other step,
	// needs ACTION_RECONFIGURE.
	Reconfigure bool
}

// Merge configures one package. Its error is the context's, wraps
// model.ErrTooCostly, or says why a published chart cannot be read again.
func (s *Shared) Merge(ctx context.Context, in Input) (Result, error) {
	layers, warnings, err := s.reaching(ctx, in)
	stored := in.Applied.GetHash()
	unconfigured := len(layers) == 0 && stored == ""
	if err != nil || unconfigured && in.Bundle.Config == nil {
		return Result{Warnings: warnings}, err
	}
	if err := progress.Pace(ctx, s.memory()); err != nil {
		return Result{}, err
	}

	bundle, err := s.compiled(in.Bundle)
	if err != nil {
		return Result{}, fmt.Errorf("the configuration of %s: %w", in.Bundle.Name, err)
	}
	documents := group(bundle.defaults, layers)
	values := documents[0]
	b := schema.NewBudget(ctx)
	problems, judged := values.mergeAndCheck(b, bundle)
	for _, d := range documents[1:] {
		d.mergeLayers(b)
	}
	if b.Err() != nil {
		return Result{}, fmt.Errorf("the configuration of %s: %w", in.Bundle.Name, b.Err())
	}

	warn := func(reason string, messages []string) {
		for _, message := range messages {
			warnings = append(warnings, &tenonv1.Warning{Reason: reason, Package: in.Bundle.Package, Message: message})
		}
	}
	warn(tenonv1.ReasonSubchartMissing, bundle.missing)
	seen := map[*compiledSchema]bool{} // aliases share one
	for _, s := range judged {
		if !seen[s.compiledSchema] {
			warn(tenonv1.ReasonSchemaUnresolved, s.unresolved)
			if s.problem != "" {
				problems = slices.Insert(problems, 0, s.problem)
			}
		}
		seen[s.compiledSchema] = true
	}
	if unconfigured && !in.Bundle.Config.Stated {
		return Result{Problems: problems, Warnings: warnings}, nil
	}

	config := &tenonv1.Config{Hash: hashDocuments(documents), Layers: track(layers, in.Applied)}
	inForce := 0
	for _, d := range documents {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		inForce += len(d.layers)
		if len(d.layers)+len(d.pruned)+len(d.defaults.fields) > 0 {
			config.Documents = append(config.Documents, d.proto(s.brief, readonly.Promised(ctx)))
		}
	}
	for _, l := range layers {
		for _, path := range slices.Sorted(slices.Values(values.pruned[l])) {
			config.Pruned = append(config.Pruned, &tenonv1.PrunedKey{Layer: l.name, Path: path})
		}
	}
	return Result{
		Config:      config,
		Problems:    problems,
		Warnings:    warnings,
		Reconfigure: len(problems) == 0 && config.Hash != stored && (stored != "" || inForce > 0),
	}, nil
}

// group sorts layers into documents, by kind. The first is always the values.
func group(defaults *node, layers []*layer) []*document {
	byKind := map[string]*document{"": {defaults: defaults}}
	for _, l := range layers {
		d := byKind[l.kind]
		if d == nil {
			d = &document{kind: l.kind, defaults: noDefaults}
			byKind[l.kind] = d
		}
		d.layers = append(d.layers, l.values)
	}
	documents := make([]*document, 0, len(byKind))
	for _, kind := range sortedKeys(byKind) {
		documents = append(documents, byKind[kind])
	}
	return documents
}

// track lists layers, each with the tracking fields that it had when applied.
func track(layers []*layer, applied *tenonv1.AppliedConfig) []*tenonv1.LayerStatus {
	before := make(map[layerID]*tenonv1.LayerStatus, len(applied.GetLayers()))
	for _, status := range applied.GetLayers() {
		before[layerID{status.GetKind(), status.GetName()}] = status
	}
	var statuses []*tenonv1.LayerStatus
	for _, l := range layers {
		statuses = append(statuses, &tenonv1.LayerStatus{
			Kind:                   l.kind,
			Name:                   l.name,
			Hash:                   l.hash,
			LastAppliedHash:        before[l.layerID].GetLastAppliedHash(),
			LastObservedGeneration: before[l.layerID].GetLastObservedGeneration(),
		})
	}
	return statuses
}
