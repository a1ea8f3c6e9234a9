package helm

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// GlobalKey holds the values that a chart passes on to its subcharts.
const GlobalKey = "global"

const tagsKey = "tags"

// Meter bounds work.
type Meter interface {
	// Spend counts some steps, and reports whether the work may go on.
	Spend(steps int) bool
}

// NotMapError means that the value at Path, where Helm looks for a subchart's
// section, is not a map.
type NotMapError struct{ Path []string }

func (e *NotMapError) Error() string { return strings.Join(e.Path, ".") + " is not a map" }

var errEndless = errors.New("its import-values put a map inside itself")

// run is one computation. After its first fault it does nothing more.
//
// Maps are shared and changed in place just where Helm does that, because it shows:
// a subchart's defaults deep under global reach its parent and its later siblings.
type run struct {
	meter Meter
	err   error
}

// spend counts the work on some values.
func (r *run) spend(values int) bool {
	const valuesPerStep = 4
	return r.err == nil && r.meter.Spend(1+values/valuesPerStep)
}

// enter is spend for a map at some depth.
func (r *run) enter(values Values, depth int) bool {
	if r.err == nil && depth > 3*limits.Nesting {
		r.err = errEndless
	}
	return r.spend(len(values))
}

// values lays the defaults of p and of its parts under a copy of overrides.
func (r *run) values(p *Part, overrides Values) Values {
	values := r.clone(overrides, 0)
	r.coalesce(p, values, nil, false)
	return values
}

// importValues gives each part its whole defaults, from the bottom up. Those of a
// chart that has dependencies include its subcharts', and below all, what it imports.
func (r *run) importValues(p *Part, path []string) {
	for _, sub := range p.parts {
		r.importValues(sub, append(slices.Clip(path), sub.name))
	}
	if p.defaults = p.Chart().Defaults; p.dependencies == nil {
		return
	}
	all := Values{}
	r.coalesce(p, all, path, true)
	imported := Values{}
	for _, d := range p.dependencies {
		for _, i := range d.Imports {
			if table := Section(all, strings.Split(d.Name+"."+i.Child, ".")); table != nil && r.spend(len(i.Parent)) {
				r.underlay(imported, nest(i.Parent, table), true, 0)
			}
		}
	}
	if p.defaults = all; len(imported) > 0 {
		p.defaults = r.clone(all, 0)
		r.underlay(p.defaults, r.clone(imported, 0), true, 0)
	}
}

// coalesce lays the defaults of p and of its parts under values. Unless keepNulls
// is set, a null in values deletes a default, and goes with it.
func (r *run) coalesce(p *Part, values Values, path []string, keepNulls bool) {
	if !r.spend(len(p.defaults)) {
		return
	}
	for key, fallback := range p.defaults {
		given, isGiven := values[key]
		givenMap, _ := given.(Values)
		fallbackMap, _ := fallback.(Values)
		// The nulls in a section that was given are left for its subchart.
		keep := keepNulls || givenMap != nil && p.part(key) != nil
		if givenMap != nil && fallbackMap != nil && r.covers(givenMap, fallbackMap, keep, 1) {
			continue // as is usual in a subchart, whose parent's defaults include its own
		}
		if fallbackMap != nil {
			if !keep {
				fallbackMap, _ = r.withoutNulls(fallbackMap, 1)
			}
			// Nothing changes the top chart's own defaults later, so they need no copy.
			if keep || isGiven || path != nil || key == GlobalKey || p.part(key) != nil {
				fallbackMap = r.clone(fallbackMap, 1)
			}
			fallback = fallbackMap
		}
		switch {
		case givenMap != nil && fallbackMap != nil:
			r.underlay(givenMap, fallbackMap, keep, 0)
		case given == nil && !keep && (isGiven || fallback == nil):
			delete(values, key)
		case !isGiven:
			values[key] = fallback
		}
	}
	for _, sub := range p.parts {
		within := append(slices.Clip(path), sub.name)
		section := ensureMap(values, sub.name)
		if section == nil && r.err == nil {
			r.err = &NotMapError{within}
		}
		if !r.spend(len(p.parts)) {
			return
		}
		r.passGlobals(section, values)
		r.coalesce(sub, section, within, keepNulls)
	}
}

// passGlobals lays a parent's globals over those of a section. A map never
// replaces another kind of value, nor the reverse.
func (r *run) passGlobals(section, parent Values) {
	given, isGiven := parent[GlobalKey]
	from, isMap := given.(Values)
	if isGiven && !isMap {
		return
	}
	to := ensureMap(section, GlobalKey)
	if to == nil || !r.spend(len(from)) {
		return
	}
	for key, value := range from {
		old, had := to[key]
		oldMap, _ := old.(Values)
		if valueMap, ok := value.(Values); !ok && oldMap == nil {
			to[key] = value
		} else if ok && (!had || oldMap != nil) && r.spend(len(valueMap)) {
			valueMap = maps.Clone(valueMap)
			r.underlay(valueMap, oldMap, true, 0)
			to[key] = valueMap
		}
	}
}

// underlay gives over the keys of under that it lacks, at any depth. It changes both.
func (r *run) underlay(over, under Values, keepNulls bool, depth int) {
	if under == nil || !r.enter(over, depth) || !r.spend(len(under)) {
		return
	}
	for key, value := range over {
		switch {
		case value != nil:
		case !keepNulls && under[key] != nil:
			delete(over, key)
			delete(under, key)
		default:
			under[key] = nil
		}
	}
	var both []string
	for key, value := range under {
		given, isGiven := over[key]
		if _, isMap := given.(Values); isMap {
			both = append(both, key)
		} else if !isGiven {
			over[key] = value
		}
	}
	slices.Sort(both) // two keys may lead to one map
	for _, key := range both {
		givenMap, _ := over[key].(Values)
		if fallbackMap, _ := under[key].(Values); givenMap != nil {
			r.underlay(givenMap, fallbackMap, keepNulls, depth+1)
		}
	}
}

// covers reports whether over has a value for each of under's, so that underlay would leave
// it as it is. It goes on past a gap, so that what it spends does not depend on the order of maps.
func (r *run) covers(over, under Values, keepNulls bool, depth int) bool {
	if !r.enter(under, depth) {
		return false
	}
	all := true
	for key, value := range under {
		given, isGiven := over[key]
		givenMap, _ := given.(Values)
		switch inner, _ := value.(Values); {
		case value == nil:
			all = all && (isGiven || !keepNulls)
		case givenMap != nil && inner != nil:
			all = r.covers(givenMap, inner, keepNulls, depth+1) && all
		default:
			all = all && given != nil
		}
	}
	return all
}

// clone copies the maps in values, but not those in lists, which never change.
func (r *run) clone(values Values, depth int) Values {
	if !r.enter(values, depth) || len(values) == 0 {
		return Values{}
	}
	copied := maps.Clone(values)
	for key, value := range values {
		if inner, ok := value.(Values); ok {
			copied[key] = r.clone(inner, depth+1)
		}
	}
	return copied
}

// withoutNulls is dropNulls, but copies each map that it changes.
func (r *run) withoutNulls(values Values, depth int) (rest Values, changed bool) {
	if !r.enter(values, depth) {
		return Values{}, true
	}
	rest = values
	for key, value := range values {
		inner, differs := value.(Values)
		if differs {
			inner, differs = r.withoutNulls(inner, depth+1)
		}
		if !changed && (differs || value == nil) {
			rest, changed = maps.Clone(values), true
		}
		if differs {
			rest[key] = inner
		} else if value == nil {
			delete(rest, key)
		}
	}
	return rest, changed
}
