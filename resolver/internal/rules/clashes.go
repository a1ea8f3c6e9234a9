package rules

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// separateVersions allows each package one bundle.
func (b *builder) separateVersions() {
	for _, s := range b.Slots {
		if len(s.Vars) > 1 {
			b.Clauses.AtMost(solve.Always, 1, b.Clauses.NewList(s.Vars...))
		}
	}
}

// separateProviders allows each API one provider. Installed bundles that share
// one already may go on sharing it. APIs with the same providers are one fact.
func (b *builder) separateProviders() {
	b.updateIndex()
	var facts map[string]solve.Fact
	var key []byte
	for _, api := range b.index.contested {
		var installed, others []solve.Var
		var groups [][]solve.Var
		for _, s := range b.index.all[api] {
			start := len(others)
			for _, v := range s.Vars {
				if !b.Candidates[v].Bundle.Owns(api) {
					continue
				}
				if v == s.Current {
					installed = append(installed, v)
				} else {
					others = append(others, v)
				}
			}
			if len(others) > start {
				groups = append(groups, others[start:])
			}
		}
		if len(installed) > 0 {
			groups = append(groups, installed)
		}
		if len(groups) < 2 {
			continue
		}

		all := slices.Concat(installed, others)
		key = key[:0]
		for _, v := range slices.Sorted(slices.Values(all)) {
			key = binary.AppendUvarint(key, uint64(v))
		}
		if id, ok := facts[string(key)]; ok {
			b.Facts[id].APIs = append(b.Facts[id].APIs, api)
			continue
		}
		if facts == nil {
			facts = make(map[string]solve.Fact)
		}
		id := b.addFact(Fact{Kind: SharedAPI, Others: all, APIs: []model.API{api}})
		facts[string(key)] = id
		lists := make([]solve.List, len(groups))
		for i, group := range groups {
			lists[i] = b.Clauses.NewList(group...)
		}
		b.Clauses.Exclusive(id, lists...)
	}
}

// separateConflicts gives each top-level "not" its clause, now that all candidates are
// known. Two installed bundles that conflict already may both stay. Once ctx
// ends, the problem is of no use.
func (b *builder) separateConflicts(ctx context.Context) {
	matches := map[*model.Target][]solve.Var{} // many packages may have one rule, which runs on every candidate
	for id, f := range b.Facts {
		if f.Kind != Conflicts || ctx.Err() != nil {
			continue
		}
		all, known := matches[f.Target]
		if !known {
			all = b.matching(f.Target, func(*Slot) bool { return true })
			matches[f.Target] = all
		}
		f.Others = slices.DeleteFunc(slices.Clone(all), func(v solve.Var) bool {
			return b.Candidates[v].Slot == f.Slot || f.Vars[0] == f.Slot.Current && b.IsCurrent(v)
		})
		if len(f.Others) > 0 {
			b.Clauses.Exclusive(solve.Fact(id), b.Clauses.NewList(f.Vars...), b.Clauses.NewList(f.Others...))
		}
	}
}
