package oracle

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// A standing is a package's conditions: the reason that it is unavailable, and
// the reason that it is degraded, each "" if it is not.
type standing struct{ unavailable, degraded string }

// standings starts from a healthy cluster and spreads trouble until nothing changes.
func (q *query) standings(c cluster) map[string]standing {
	all := map[string]standing{}
	for range 2*len(c.installed) + 1 {
		var available, healthy set
		for _, r := range c.installed {
			if all[r.pkg].unavailable == "" {
				available |= r.bit
			}
			if all[r.pkg].degraded == "" {
				healthy |= r.bit
			}
		}
		for _, r := range c.installed {
			lacks := func(among set, intents ...tenonv1.Intent) bool {
				return slices.ContainsFunc(q.needsOf(r.bundle, intents...), func(n *need) bool {
					return !c.serves(n.test) && !n.matches.meets(among|r.bit)
				})
			}
			switch {
			case lacks(available, required):
				all[r.pkg] = standing{tenonv1.ReasonRequiredDependencyNotSatisfied, tenonv1.ReasonRequiredDependencyNotSatisfied}
			case r.health == tenonv1.Health_HEALTH_UNAVAILABLE, r.health == tenonv1.Health_HEALTH_TERMINATING:
				all[r.pkg] = standing{tenonv1.ReasonUnhealthy, tenonv1.ReasonUnhealthy}
			case r.health == tenonv1.Health_HEALTH_DEGRADED:
				all[r.pkg] = standing{degraded: tenonv1.ReasonUnhealthy}
			case lacks(available, recommended, optional):
				all[r.pkg] = standing{degraded: tenonv1.ReasonDependencyNotSatisfied}
			case lacks(healthy, required, recommended, optional):
				all[r.pkg] = standing{degraded: tenonv1.ReasonDependencyDegraded}
			}
		}
	}
	return all
}

func standingOf(p *tenonv1.PackageStatus) (s standing) {
	for _, c := range p.Conditions {
		if c.Type == tenonv1.ConditionAvailable && c.Status == tenonv1.ConditionFalse {
			s.unavailable = c.Reason
		}
		if c.Type == tenonv1.ConditionDegraded && c.Status == tenonv1.ConditionTrue {
			s.degraded = c.Reason
		}
	}
	return s
}
