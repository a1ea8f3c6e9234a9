package config

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// applyBranches applies the subschemas of s that hold only in some cases.
func (f finder) applyBranches(v *verdict, s *jsonschema.Schema, at position) {
	for _, branches := range [...][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		if len(branches) > 0 {
			verdicts := f.applyEach(branches, at)
			v.and(f.either(f.narrow(branches, verdicts, at)))
		}
	}
	for _, targets := range f.dynamicTargets(s) {
		v.and(f.either(f.applyEach(targets, at)))
	}
	if s.If != nil {
		v.and(f.applyIf(s, at))
	}
	for _, d := range dependents(s) {
		if f.whole && at.fields[d.key] == nil {
			f.spend(1)
			continue
		}
		w := f.apply(d.schema, at)
		if w.never && at.fields[d.key] != nil {
			f.applyToField(v, s, falseSchema, at, d.key)
		}
		if v.addEvaluated(w); at.fields[d.key] != nil && f.whole {
			v.addForbidden(w)
		}
	}
}

func (f finder) applyEach(schemas []*jsonschema.Schema, at position) []verdict {
	verdicts := make([]verdict, len(schemas))
	for i, s := range schemas {
		verdicts[i] = f.apply(s, at)
	}
	return verdicts
}

func (f finder) applyIf(s *jsonschema.Schema, at position) verdict {
	var v verdict
	switch {
	case !f.whole:
		v = f.either(f.applyEach([]*jsonschema.Schema{s.Then, s.Else}, at))
		v.addEvaluated(f.apply(s.If, at))
		return v
	case f.accepts(s.If, at.node):
		v = f.apply(s.Then, at)
		v.addEvaluated(f.apply(s.If, at))
	default:
		v = f.apply(s.Else, at)
	}
	// A branch that accepts nothing rules out this value, not its key.
	v.never, v.mismatch = false, v.mismatch || v.never
	return v
}

// narrow returns the verdicts of the branches that a whole document is meant
// for: those that it meets; or else that it would meet without some keys of
// shared layers; or else without some other keys; or else all.
func (f finder) narrow(branches []*jsonschema.Schema, verdicts []verdict, at position) []verdict {
	if !f.whole {
		return verdicts
	}
	var meets, ifPruned, ifCorrected []verdict
	for i, v := range verdicts {
		if v.never || v.mismatch {
			continue
		}
		rest := without(f.budget, at.node, v.forbidden)
		switch {
		case len(rest.fields) == 0 && len(at.fields) > 0: // nothing speaks for this branch
		case !f.accepts(branches[i], rest):
		case len(v.forbidden) == 0:
			meets = append(meets, v)
		case f.allShared(v.forbidden):
			ifPruned = append(ifPruned, v)
		default:
			ifCorrected = append(ifCorrected, v)
		}
	}
	for _, best := range [][]verdict{meets, ifPruned, ifCorrected} {
		if len(best) > 0 {
			return best
		}
	}
	return verdicts
}

// allShared reports whether only shared layers set the keys.
func (f finder) allShared(keys map[string]forbidden) bool {
	for _, k := range keys {
		if !f.spend(len(k.in.parts)/bytesPerStep) || slices.ContainsFunc(k.setters(), func(n *node) bool { return n.from.role != roleShared }) {
			return false
		}
	}
	return true
}

// either returns what holds whichever of several verdicts applies.
func (f finder) either(verdicts []verdict) verdict {
	v := verdict{never: true}
	var live []verdict
	for _, w := range verdicts {
		v.never = v.never && w.never
		if !w.never && !w.mismatch {
			live = append(live, w)
		}
	}
	v.mismatch = len(live) == 0
	for _, w := range live {
		v.addEvaluated(w)
		if !f.spend(len(w.forbidden) * len(live)) {
			break
		}
		for path, k := range w.forbidden {
			if !slices.ContainsFunc(live, func(other verdict) bool { return !other.covers(path) }) {
				v.forbid(path, k)
			}
		}
	}
	return v
}
