package helm

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/limits"
)

const (
	globalKey = "global"
	tagsKey   = "tags"
)

// Meter bounds work.
type Meter interface {
	// Spend counts some steps, and reports whether the work may go on.
	Spend(steps int) bool
}

// Unlimited is a Meter for work that the size of a chart bounds.
var Unlimited Meter = unlimited{}

type unlimited struct{}

func (unlimited) Spend(int) bool { return true }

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

// Values returns the values that Helm computes from overrides, with a section for
// each part below p. P is from Enable. The result may share lists with the
// overrides and the charts. Once the meter has run out, it is of no use.
func (p *Part) Values(meter Meter, overrides Values) (Values, error) {
	r := &run{meter: meter}
	r.importValues(p, nil)
	values := r.clone(overrides, 0)
	r.coalesce(p, values, nil, false)
	for path, part := range p.All() {
		for _, name := range part.missing() { // it would have used up the nulls
			dropNulls(Section(Section(values, path), []string{name}))
		}
	}
	return values, r.err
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
	p.imported = Values{}
	for _, d := range p.dependencies {
		for _, i := range d.Imports {
			if table := Section(all, strings.Split(d.Name+"."+i.Child, ".")); table != nil && r.spend(len(i.Parent)) {
				r.underlay(p.imported, nest(i.Parent, table), true, 0)
			}
		}
	}
	if p.defaults = all; len(p.imported) > 0 {
		p.defaults = r.clone(all, 0)
		r.underlay(p.defaults, r.clone(p.imported, 0), true, 0)
	}
}

// coalesce lays the defaults of p and of its parts under values. Unless keepNulls
// is set, a null in values deletes a default, and goes with it.
func (r *run) coalesce(p *Part, values Values, path []string, keepNulls bool) {
	for key, fallback := range r.clone(p.defaults, 0) {
		given, isGiven := values[key]
		givenMap, _ := given.(Values)
		fallbackMap, _ := fallback.(Values)
		// The nulls in a section that was given are left for its subchart.
		keep := keepNulls || givenMap != nil && p.hasPart(key)
		if !keep {
			dropNulls(fallbackMap)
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
	given, isGiven := parent[globalKey]
	from, isMap := given.(Values)
	if isGiven && !isMap {
		return
	}
	to := ensureMap(section, globalKey)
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

// clone copies the maps in values, but not those in lists, which never change.
func (r *run) clone(values Values, depth int) Values {
	copied := make(Values, len(values))
	if !r.enter(values, depth) {
		return copied
	}
	for key, value := range values {
		if inner, ok := value.(Values); ok {
			value = r.clone(inner, depth+1)
		}
		copied[key] = value
	}
	return copied
}
