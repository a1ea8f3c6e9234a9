package rules

import (
	"encoding/binary"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// apiIndex says which slots have a candidate that provides an API.
type apiIndex struct {
	first     map[model.API]*Slot
	all       map[model.API][]*Slot // only for APIs of several slots
	contested []model.API           // the keys of all, in the order found
	indexed   int                   // how many candidates
}

func (b *builder) indexAPIs() {
	x := &b.apis
	if x.first == nil {
		x.first, x.all, x.indexed = make(map[model.API]*Slot, 8*len(b.Slots)), make(map[model.API][]*Slot), 1
	}
	for ; x.indexed < len(b.Candidates); x.indexed++ {
		n, previous := &b.Candidates[x.indexed], &b.Candidates[x.indexed-1]
		if n.Slot == previous.Slot && slices.Equal(n.Bundle.Provides, previous.Bundle.Provides) {
			continue
		}
		for _, api := range n.Bundle.Provides {
			switch first := x.first[api]; {
			case first == nil:
				x.first[api] = n.Slot
			case first == n.Slot:
			case x.all[api] == nil:
				x.all[api], x.contested = []*Slot{first, n.Slot}, append(x.contested, api)
			case !slices.Contains(x.all[api], n.Slot):
				x.all[api] = append(x.all[api], n.Slot)
			}
		}
	}
}

func (b *builder) slotsProviding(api model.API) []*Slot {
	b.indexAPIs()
	if all := b.apis.all[api]; all != nil {
		return all
	}
	if first := b.apis.first[api]; first != nil {
		return []*Slot{first}
	}
	return nil
}

// separateProviders allows each API one provider. Installed bundles that share
// one already may go on sharing it. APIs with the same providers are one fact.
func (b *builder) separateProviders() {
	b.indexAPIs()
	var facts map[string]solve.Fact
	var key []byte
	for _, api := range b.apis.contested {
		var installed, others []solve.Var
		var groups [][]solve.Var
		for _, s := range b.apis.all[api] {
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
// known. Two installed bundles that conflict already may both stay.
func (b *builder) separateConflicts() {
	for id := range b.Facts {
		f := &b.Facts[id]
		if f.Kind != Conflicts {
			continue
		}
		f.Others = b.matching(f.Target, func(s *Slot) bool { return s != f.Slot })
		if f.Vars[0] == f.Slot.Current {
			f.Others = slices.DeleteFunc(f.Others, b.IsCurrent)
		}
		if len(f.Others) > 0 {
			b.Clauses.Exclusive(solve.Fact(id), b.Clauses.NewList(f.Vars...), b.Clauses.NewList(f.Others...))
		}
	}
}
