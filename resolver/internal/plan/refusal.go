package plan

import (
	"maps"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
)

// carefulRounds is how many rounds of refusals leave those for later that another
// refusal might make needless. After that a round takes all, which bounds the work.
const carefulRounds = 16

// Refusal gives up the change that brought a bundle which failed a check.
type Refusal struct {
	*check.Failure        // of the package's own bundle, or of one that it brings
	Package        string // the package that must stay as it is
	// Target is set where the package may change, but nothing is added for this
	// recommended or unmet dependency.
	Target *model.Target
}

// refusals are by package. They implement rules.Barred.
type refusals map[string][]*Refusal

func (all refusals) Change(name string) bool { return all.find(name, nil) != nil }

func (all refusals) Addition(name string, t *model.Target) bool { return all.find(name, t) != nil }

func (all refusals) find(name string, t *model.Target) *Refusal {
	for _, r := range all[name] {
		if r.Target.Equal(t) {
			return r
		}
	}
	return nil
}

// with returns a copy that also has more.
func (all refusals) with(more []*Refusal) refusals {
	next := make(refusals, len(all)+len(more))
	maps.Copy(next, all)
	for _, r := range more {
		if next.find(r.Package, r.Target) == nil {
			next[r.Package] = append(slices.Clip(next[r.Package]), r)
		}
	}
	return next
}

// refuse returns one round's refusals for the failures in some hops.
//
// A refusal can change other picks, and so make another failure go away. So the
// round takes the first, and of the others those that are certain to remain.
func refuse(hops []*Hop, failures []*check.Failure, round int) []*Refusal {
	var due []*Refusal
	tracer := newTracer(hops)
	for i, f := range failures {
		for _, c := range tracer.causes(f.Bundle, i == 0) {
			due = append(due, &Refusal{f, c.pkg, c.target})
		}
	}
	if len(due) == 1 || round >= carefulRounds {
		return due
	}
	doubts := newDoubts(hops)
	var taken []*Refusal
	for i, r := range due {
		if i == 0 || doubts.certain(r) {
			if taken = append(taken, r); r.Target == nil {
				doubts.add(r.Package)
			}
		}
	}
	return taken
}
