package report

import (
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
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
	probe       string // what its own probe reports, unless all is well
	unavailable bool
	degraded    bool
}

type members []member

// addMember fills in the i-th package of the end state, and adds it to its providers' users.
func (r *reporter) addMember(all members, i int) {
	m, installed := &all[i], r.End().Installed[i]
	health := installed.Health
	m.demands = r.demands(installed.Bundle)
	m.unavailable = health == tenonv1.Health_HEALTH_UNAVAILABLE || health == tenonv1.Health_HEALTH_TERMINATING
	if m.degraded = m.unavailable || health == tenonv1.Health_HEALTH_DEGRADED; m.degraded {
		// The probe is of the bundle that runs today, whatever the plan puts in its place.
		m.probe = r.Today().Find(installed.Package).Label() + " reports that it is " + strings.ToLower(strings.TrimPrefix(health.String(), "HEALTH_")) + "."
	}
	for _, d := range m.demands {
		for _, provider := range d.providers {
			all[provider].users = append(all[provider].users, i)
		}
	}
}

// addConditions fills in conditions and unsatisfied. statuses are those of the
// end state, in its order.
func (all members) addConditions(end *state.State, statuses []*tenonv1.PackageStatus) {
	for i := range all {
		all.spread(i)
	}
	for i, installed := range end.Installed {
		all.describe(statuses, i, installed.Bundle)
	}
}

func (r *reporter) demands(b *model.Bundle) []demand {
	var demands []demand
	end := r.End()
	for i, c := range b.Constraints {
		if !end.Applies(c) {
			continue
		}
		d := demand{constraint: c, intent: r.Request.Policy.Intent(b, c)}
		if c.Kind == model.Requires && end.NeedsProvider(b, c.Target) {
			for _, provider := range end.Matching(c.Target) {
				d.providers = append(d.providers, end.Index(provider.Package))
			}
		}
		if len(d.providers) == 0 {
			d.lack = Lack(end, b, c)
		}
		if d.lack != "" && c.Kind == model.Requires {
			if refusal := r.RefusedFor(b, c.Target); refusal != nil {
				d.lack = ", but " + refusal.Bundle.Label() + " " + Fault(r.Request.Policy, refusal.Failure)
			}
		}
		if d.lack != "" || len(d.providers) > 0 {
			demands = append(slices.Grow(demands, len(b.Constraints)-i), d)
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

// bySeverity lists the reasons of conditions, the mildest first.
var bySeverity = []string{
	tenonv1.ReasonAsExpected, tenonv1.ReasonDependencyDegraded, tenonv1.ReasonDependencyNotSatisfied,
	tenonv1.ReasonUnhealthy, tenonv1.ReasonRequiredDependencyNotSatisfied,
}

func (all members) describe(statuses []*tenonv1.PackageStatus, i int, b *model.Bundle) {
	status, worst := statuses[i], tenonv1.ReasonAsExpected
	var messages []string
	note := func(reason, message string) {
		if slices.Index(bySeverity, reason) > slices.Index(bySeverity, worst) {
			worst, messages = reason, nil
		}
		if reason == worst {
			messages = append(messages, message)
		}
	}
	if all[i].probe != "" {
		note(tenonv1.ReasonUnhealthy, all[i].probe)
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
	status.Conditions = conditions(!all[i].unavailable, worst, strings.Join(messages, " "))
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

// NotInstalled returns the conditions of a blocked package that is not installed.
func NotInstalled(reason, message string) []*tenonv1.Condition {
	return conditions(false, reason, message)
}
