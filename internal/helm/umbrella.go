package helm

import (
	"errors"
	"reflect"
	"slices"
)

// Umbrella is a chart with its subcharts, ready for use. It is safe for concurrent use.
type Umbrella struct {
	keys    keySet
	outline *Chart
	missing [][]string
	usual   *Part // what no overrides enable, with its imports done; or nil
}

// NewUmbrella prepares a chart that Read has accepted.
func NewUmbrella(c *Chart) *Umbrella {
	u := &Umbrella{keys: c.switchKeys()}
	u.outline = c.outline(u.keys)
	all := newPart(u.outline)
	all.applyAllAliases()
	for path, p := range all.All() {
		for _, d := range p.dependencies {
			if p.part(d.Name) == nil {
				u.missing = append(u.missing, append(slices.Clip(path), d.Name))
			}
		}
	}
	return u
}

// Prepare does, before u is shared, the work that most calls of Release have in common.
// It returns the values that each enabled chart gets where there are no overrides.
func (u *Umbrella) Prepare(meter Meter) map[*Chart]Values {
	usual, err := u.Release(meter, nil)
	if err != nil || !meter.Spend(0) {
		return nil
	}
	u.usual = usual.Part
	sections := map[*Chart]Values{}
	for path, p := range usual.All() {
		sections[p.Chart()] = Section(usual.Values, path)
	}
	return sections
}

// Missing returns the path to the section of each declared subchart that is not there.
func (u *Umbrella) Missing() [][]string { return u.missing }

// Enable returns the chart with the subcharts that these overrides enable. It
// fails with a *NotMapError. Once the meter has run out, its result is of no use.
func (u *Umbrella) Enable(meter Meter, overrides Values) (*Part, error) {
	r, top := &run{meter: meter}, newPart(u.outline)
	r.enable(top, u.keys.keep(overrides), "")
	return top, r.err
}

// CRDs returns the APIs in the crds/ of the chart, and of the subcharts that some
// overrides enable. It deletes from them any section that is not a map.
func (u *Umbrella) CRDs(meter Meter, overrides Values) []string {
	top, err := u.Enable(meter, overrides)
	if notMap, ok := errors.AsType[*NotMapError](err); ok {
		last := len(notMap.Path) - 1
		in := Section(overrides, notMap.Path[:last])
		if _, given := in[notMap.Path[last]]; given {
			delete(in, notMap.Path[last])
			return u.CRDs(meter, overrides)
		}
	}
	var apis []string
	for _, p := range top.All() {
		apis = append(apis, p.outline.CRDs...)
	}
	return apis
}

// Release is what Helm makes of a chart and its overrides.
type Release struct {
	*Part
	// Values has a section for each part. It shares memory with the overrides and the charts.
	Values Values
}

// Release is Enable, and then computes the values.
func (u *Umbrella) Release(meter Meter, overrides Values) (Release, error) {
	top, err := u.Enable(meter, overrides)
	r := &run{meter: meter, err: err}
	if u.usual != nil && u.usual.sameParts(top) {
		top = u.usual
	} else {
		r.importValues(top, nil)
	}
	values := r.values(top, overrides)
	for _, path := range u.missing { // it would have used up the nulls
		dropNulls(Section(values, path))
	}
	return Release{top, values}, r.err
}

// NeededNulls returns those of some paths where a null, added to overrides, deletes
// what a subchart brings, turns one on or off, or is in the section of a missing one.
func (u *Umbrella) NeededNulls(meter Meter, overrides Values, paths [][]string) [][]string {
	r := &run{meter: meter}
	withNulls := r.clone(overrides, 0)
	for _, path := range paths {
		if in := Section(withNulls, path[:len(path)-1]); in != nil {
			in[path[len(path)-1]] = nil
		}
	}
	after, err := u.Release(meter, withNulls)
	if notMap, ok := errors.AsType[*NotMapError](err); ok {
		if i := slices.IndexFunc(paths, func(path []string) bool { return slices.Equal(path, notMap.Path) }); i >= 0 {
			return u.NeededNulls(meter, overrides, slices.Delete(slices.Clone(paths), i, i+1))
		}
	}
	before := r.values(after.Part, overrides)
	unswitched, _ := u.Enable(meter, overrides)
	switched := !unswitched.sameParts(after.Part)
	return slices.DeleteFunc(slices.Clone(paths), func(path []string) bool {
		if !r.spend(len(u.missing)) || switched && u.keys.hasAll(path) {
			return false
		}
		isAbove := func(section []string) bool {
			return len(path) > len(section) && slices.Equal(path[:len(section)], section)
		}
		return !slices.ContainsFunc(u.missing, isAbove) && !slices.ContainsFunc(after.reached(path), func(to []string) bool {
			return r.spend(len(to)) && loses(valueAt(before, to), valueAt(after.Values, to))
		})
	})
}

// loses reports whether a null has changed a value. A section comes back after one,
// with the subchart's own defaults alone.
func loses(before, after any) bool { return before != nil && !reflect.DeepEqual(before, after) }
