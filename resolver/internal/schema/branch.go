package schema

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// applyBranches applies the subschemas of s that hold only in some cases.
func (f finder) applyBranches(v *finding, s *jsonschema.Schema, at position) {
	for _, branches := range [...][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		if len(branches) > 0 {
			findings := f.applyEach(branches, at)
			v.and(f.either(f.narrow(branches, findings, at)))
		}
	}
	for _, targets := range f.dynamicTargets(s) {
		v.and(f.either(f.applyEach(targets, at)))
	}
	if s.If != nil {
		v.and(f.applyIf(s, at))
	}
	for _, d := range dependents(s) {
		if f.whole && !at.has(d.key) {
			f.Spend(1)
			continue
		}
		w := f.apply(d.schema, at)
		if w.never && at.has(d.key) {
			f.applyToField(v, s, falseSchema, at, d.key)
		}
		if v.addEvaluated(w); at.has(d.key) && f.whole {
			v.addForbidden(w)
		}
	}
}

func (f finder) applyEach(schemas []*jsonschema.Schema, at position) []finding {
	findings := make([]finding, len(schemas))
	for i, s := range schemas {
		findings[i] = f.apply(s, at)
	}
	return findings
}

func (f finder) applyIf(s *jsonschema.Schema, at position) finding {
	var v finding
	switch {
	case !f.whole:
		v = f.either(f.applyEach([]*jsonschema.Schema{s.Then, s.Else}, at))
		v.addEvaluated(f.apply(s.If, at))
		return v
	case f.accepts(s.If, at.value):
		v = f.apply(s.Then, at)
		v.addEvaluated(f.apply(s.If, at))
	default:
		v = f.apply(s.Else, at)
	}
	// A branch that accepts nothing rules out this value, not its key.
	v.never, v.mismatch = false, v.mismatch || v.never
	return v
}

// narrow returns the findings of the branches that a whole document is meant
// for: those that it meets; or else that it would meet without some prunable
// keys; or else without some other keys; or else all.
func (f finder) narrow(branches []*jsonschema.Schema, findings []finding, at position) []finding {
	if !f.whole {
		return findings
	}
	var meets, ifPruned, ifCorrected []finding
	for i, v := range findings {
		if v.never || v.mismatch {
			continue
		}
		rest := f.without(at.value, at.path, v.forbidden)
		left, _ := members(rest)
		switch {
		case len(left) == 0 && len(at.fields) > 0: // the branch allows none of the keys
		case !f.accepts(branches[i], rest):
		case len(v.forbidden) == 0:
			meets = append(meets, v)
		case !slices.ContainsFunc(sortedKeys(v.forbidden), func(key jsontext.Pointer) bool { return !f.prunable(key) }):
			ifPruned = append(ifPruned, v)
		default:
			ifCorrected = append(ifCorrected, v)
		}
	}
	for _, best := range [][]finding{meets, ifPruned, ifCorrected} {
		if len(best) > 0 {
			return best
		}
	}
	return findings
}

// either returns what holds whichever of several findings applies.
func (f finder) either(findings []finding) finding {
	v := finding{never: true}
	var live []finding
	for _, w := range findings {
		v.never = v.never && w.never
		if !w.never && !w.mismatch {
			live = append(live, w)
		}
	}
	v.mismatch = len(live) == 0
	for _, w := range live {
		v.addEvaluated(w)
		if !f.Spend(len(w.forbidden) * len(live)) {
			break
		}
		for path, parent := range w.forbidden {
			if !slices.ContainsFunc(live, func(other finding) bool { return !other.covers(path) }) {
				v.forbid(path, parent)
			}
		}
	}
	return v
}
