package helm

import "slices"

// Umbrella is a chart with its subcharts, ready for use. It is safe for concurrent use.
type Umbrella struct {
	keys    keySet
	outline *Chart
	all     *Part // with every subchart enabled
}

// NewUmbrella prepares a chart that Read has accepted.
func NewUmbrella(meter Meter, c *Chart) *Umbrella {
	u := &Umbrella{keys: c.switchKeys()}
	u.outline = c.outline(u.keys)
	u.all = newPart(u.outline)
	u.all.applyAllAliases()
	// A fault shows again in Values, if the subchart that has it is enabled.
	(&run{meter: meter}).importValues(u.all, nil)
	return u
}

// Enable returns the chart with the subcharts that these overrides enable. It
// fails with a *NotMapError. Once the meter has run out, its result is of no use.
func (u *Umbrella) Enable(meter Meter, overrides Values) (*Part, error) {
	r, top := &run{meter: meter}, newPart(u.outline)
	r.enable(top, u.keys.keep(overrides), "")
	return top, r.err
}

// Missing returns the path to the section of each declared subchart that is not there.
func (u *Umbrella) Missing() [][]string {
	var paths [][]string
	for path, p := range u.all.All() {
		for _, name := range p.missing() {
			paths = append(paths, append(slices.Clip(path), name))
		}
	}
	return paths
}

// NeedsNull reports whether a null at path deletes a default of some subchart,
// enabled or not, or lies in the section of one that is missing.
func (u *Umbrella) NeedsNull(meter Meter, path []string) bool { return u.all.needsNull(meter, path) }

func (p *Part) needsNull(meter Meter, path []string) bool {
	if !meter.Spend(len(path)+len(p.parts)+len(p.dependencies)) || valueAt(p.imported, path) != nil {
		return true
	}
	if len(path) == 1 {
		return false
	}
	for _, sub := range p.parts {
		within := path
		if path[0] == sub.name {
			within = path[1:]
		} else if path[0] != globalKey {
			continue
		}
		if valueAt(sub.Chart().Defaults, within) != nil || sub.needsNull(meter, within) {
			return true
		}
	}
	return slices.Contains(p.missing(), path[0])
}
