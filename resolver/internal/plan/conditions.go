package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// maxConditionBytes keeps a message well within what Kubernetes allows a condition.
const maxConditionBytes = 4096

// demand is a constraint of a bundle in the end state that is not simply met.
type demand struct {
	constraint *model.Constraint
	intent     tenonv1.Intent
	providers  []int  // by place in the end state
	lack       string // why it is not met, if that is so whatever its providers' health
}

// member is the health of one package of the end state.
type member struct {
	demands     []demand
	users       []int
	unavailable bool
	degraded    bool
}

type members []member

// addConditions fills in conditions and unsatisfied. statuses are those of the
// end state, in its order.
func (p *Plan) addConditions(statuses []*tenonv1.PackageStatus) {
	installed := p.End().Installed
	all := make(members, len(installed))
	for i, there := range installed {
		all[i].demands = p.demands(there)
		all[i].unavailable = there.Health == tenonv1.Health_HEALTH_UNAVAILABLE || there.Health == tenonv1.Health_HEALTH_TERMINATING
		all[i].degraded = all[i].unavailable || there.Health == tenonv1.Health_HEALTH_DEGRADED
		for _, d := range all[i].demands {
			for _, provider := range d.providers {
				all[provider].users = append(all[provider].users, i)
			}
		}
	}
	for i := range all {
		all.spread(i)
	}
	for i, there := range installed {
		all.describe(statuses, i, there.Bundle, there.Health)
	}
}

func (p *Plan) demands(there *request.Installed) []demand {
	var demands []demand
	b, end := there.Bundle, p.End()
	for _, c := range b.Constraints {
		if !end.Applies(c) {
			continue
		}
		d := demand{constraint: c, intent: p.Request.Policy.Intent(c), lack: Lack(end, b, c)}
		if d.lack == "" && c.Kind == model.Requires && end.Wants(b, c.Target) {
			for _, provider := range end.Matching(c.Target) {
				d.providers = append(d.providers, end.Index(provider))
			}
		}
		if d.lack != "" && c.Kind == model.Requires {
			// A recommendation is tried in the bundle's own hop, and a repair in each.
			if veto := cmp.Or(p.last().Veto(b.Package, c.Target), p.Hops[max(there.Hop-1, 0)].Veto(b.Package, c.Target)); veto != nil {
				d.lack = ", but " + veto.Bundle.Label() + " " + Fault(veto)
			}
		}
		if d.lack != "" || len(d.providers) > 0 {
			demands = append(demands, d)
		}
	}
	return demands
}

// reason returns the condition that a demand causes as things stand, or "".
func (all members) reason(d *demand) string {
	working := func(i int) bool { return !all[i].unavailable }
	sound := func(i int) bool { return !all[i].degraded }
	switch kind := d.constraint.Kind; {
	case d.intent == suggested, slices.ContainsFunc(d.providers, sound):
		return ""
	case slices.ContainsFunc(d.providers, working):
		return tenonv1.ReasonDependencyDegraded
	case d.intent != required:
		return tenonv1.ReasonDependencyNotSatisfied
	case kind == model.Fits || kind == model.Excludes:
		return "" // it was running like that already: a warning says so
	default:
		return tenonv1.ReasonRequiredDependencyNotSatisfied
	}
}

// spread updates one member from its demands, and then whoever uses it. Health
// only ever falls, so a cycle with nothing wrong in it stays well.
func (all members) spread(i int) {
	m, changed := &all[i], false
	for j := range m.demands {
		reason := all.reason(&m.demands[j])
		if reason != "" && !m.degraded {
			m.degraded, changed = true, true
		}
		if reason == tenonv1.ReasonRequiredDependencyNotSatisfied && !m.unavailable {
			m.unavailable, changed = true, true
		}
	}
	if changed {
		for _, user := range m.users {
			all.spread(user)
		}
	}
}

// gravity lists the reasons of conditions, the mildest first.
var gravity = []string{
	tenonv1.ReasonAsExpected, tenonv1.ReasonDependencyDegraded, tenonv1.ReasonDependencyNotSatisfied,
	tenonv1.ReasonUnhealthy, tenonv1.ReasonRequiredDependencyNotSatisfied,
}

func (all members) describe(statuses []*tenonv1.PackageStatus, i int, b *model.Bundle, health tenonv1.Health) {
	status, gravest := statuses[i], tenonv1.ReasonAsExpected
	var messages []string
	note := func(reason, message string) {
		if slices.Index(gravity, reason) > slices.Index(gravity, gravest) {
			gravest, messages = reason, nil
		}
		if reason == gravest {
			messages = append(messages, message)
		}
	}
	if health > tenonv1.Health_HEALTH_AVAILABLE {
		note(tenonv1.ReasonUnhealthy, b.Label()+" reports that it is "+strings.ToLower(strings.TrimPrefix(health.String(), "HEALTH_"))+".")
	}
	for j := range all[i].demands {
		d := &all[i].demands[j]
		reason, lack := all.reason(d), d.lack
		working := slices.IndexFunc(d.providers, func(p int) bool { return !all[p].unavailable })
		switch {
		case working >= 0 && reason == "":
			continue
		case working >= 0:
			note(reason, sentence(b, d.constraint, d.intent, ", and "+statuses[d.providers[working]].Package+" is degraded"))
			continue
		case lack == "":
			lack = ", but " + statuses[d.providers[0]].Package + " is unavailable"
		}
		u := Unsatisfied(b, d.constraint, d.intent, lack)
		status.Unsatisfied = append(status.Unsatisfied, u)
		note(reason, u.Message)
	}
	status.Conditions = conditions(!all[i].unavailable, gravest, strings.Join(messages, " "))
}

// conditions returns Available and Degraded. Any reason but AsExpected degrades.
func conditions(available bool, reason, message string) []*tenonv1.Condition {
	message = text.Clip(message, maxConditionBytes)
	both := &[2]tenonv1.Condition{
		{Type: tenonv1.ConditionAvailable, Status: tenonv1.ConditionTrue, Reason: tenonv1.ReasonAsExpected},
		{Type: tenonv1.ConditionDegraded, Status: tenonv1.ConditionFalse, Reason: reason, Message: message},
	}
	if !available {
		both[0].Status, both[0].Reason, both[0].Message = tenonv1.ConditionFalse, reason, message
	}
	if reason != tenonv1.ReasonAsExpected {
		both[1].Status = tenonv1.ConditionTrue
	}
	return []*tenonv1.Condition{&both[0], &both[1]}
}

// Absent returns the conditions of a blocked package that is not installed.
func Absent(reason, message string) []*tenonv1.Condition { return conditions(false, reason, message) }
