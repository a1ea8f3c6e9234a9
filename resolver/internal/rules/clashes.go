package rules

import (
	"encoding/binary"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// apiIndex says which slots have a node that provides an API.
type apiIndex struct {
	first     map[model.API]*Slot
	all       map[model.API][]*Slot // only for APIs of several slots
	contested []model.API           // the keys of all, in the order found
	nodes     int                   // how many are indexed
}

func (h *Hop) indexAPIs() {
	x := &h.apis
	if x.first == nil {
		x.first, x.all, x.nodes = make(map[model.API]*Slot, 8*len(h.Slots)), make(map[model.API][]*Slot), 1
	}
	for ; x.nodes < len(h.Nodes); x.nodes++ {
		n, previous := &h.Nodes[x.nodes], &h.Nodes[x.nodes-1]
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

func (h *Hop) slotsProviding(api model.API) []*Slot {
	h.indexAPIs()
	if all := h.apis.all[api]; all != nil {
		return all
	}
	if first := h.apis.first[api]; first != nil {
		return []*Slot{first}
	}
	return nil
}

// separateProviders allows each API one provider. Installed bundles that share
// one already may go on sharing it. APIs with the same providers are one fact.
func (h *Hop) separateProviders() {
	h.indexAPIs()
	var facts map[string]solve.Fact
	var key []byte
	for _, api := range h.apis.contested {
		var installed, others []solve.Var
		var groups [][]solve.Var
		for _, s := range h.apis.all[api] {
			start := len(others)
			for _, v := range s.Vars {
				if !h.Nodes[v].Bundle.HasAPI(api) {
					continue
				}
				if v == s.Stay {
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
			h.Facts[id].APIs = append(h.Facts[id].APIs, api)
			continue
		}
		if facts == nil {
			facts = make(map[string]solve.Fact)
		}
		id := h.AddFact(Fact{Kind: tenonv1.FactKind_FACT_KIND_SHARED_API, Others: all, APIs: []model.API{api}})
		facts[string(key)] = id
		lists := make([]solve.List, len(groups))
		for i, group := range groups {
			lists[i] = h.Problem.NewList(group...)
		}
		h.Problem.Exclusive(id, lists...)
	}
}

// separateConflicts gives each top-level "not" its rule, now that all nodes are
// known. Two installed bundles that conflict already may both stay.
func (h *Hop) separateConflicts() {
	for id := range h.Facts {
		f := &h.Facts[id]
		if f.Kind != tenonv1.FactKind_FACT_KIND_CONFLICTS {
			continue
		}
		f.Others = h.matching(f.Target, func(s *Slot) bool { return s != f.Slot })
		if f.Vars[0] == f.Slot.Stay {
			f.Others = slices.DeleteFunc(f.Others, h.Stays)
		}
		if len(f.Others) > 0 {
			h.Problem.Exclusive(solve.Fact(id), h.Problem.NewList(f.Vars...), h.Problem.NewList(f.Others...))
		}
	}
}

// Stays reports whether v is a bundle that is installed before the hop.
func (h *Hop) Stays(v solve.Var) bool { return v == h.Nodes[v].Slot.Stay }
