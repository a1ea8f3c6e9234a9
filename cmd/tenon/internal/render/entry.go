package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// verb is what a plan does to a package, all its steps together.
type verb string

const (
	install     verb = "install"
	upgrade     verb = "upgrade"
	downgrade   verb = "downgrade"
	reconfigure verb = "reconfigure"
	remove      verb = "remove"
	keep        verb = "keep"
	absent      verb = "absent" // to be removed, but not installed
	blocked     verb = "blocked"
)

const (
	arrow       = " -> "
	longestPath = 7 // versions shown of an upgrade path
)

// entry gathers what a request and its plan say of one package.
type entry struct {
	*tenonv1.PackageStatus
	before *tenonv1.InstalledPackage // nil unless it is installed
	asked  bool                      // the request installs, upgrades or removes it
	steps  []*tenonv1.Step
	needs  []*entry
}

// entries returns a plan's packages in its order, but the blocked ones last.
func entries(req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse) []*entry {
	var others, last []*entry
	byName := make(map[string]*entry, len(resp.GetPackages()))
	for _, status := range resp.GetPackages() {
		e := &entry{PackageStatus: status}
		byName[e.Package] = e
		if e.State == tenonv1.State_STATE_BLOCKED {
			last = append(last, e)
		} else {
			others = append(others, e)
		}
	}
	all := append(others, last...)
	named := func(name string) *entry { return cmp.Or(byName[name], &entry{}) }
	for _, e := range all {
		for _, name := range e.RequiredBy {
			dependent := named(name)
			dependent.needs = append(dependent.needs, e)
		}
	}
	for _, step := range resp.GetSteps() {
		e := named(step.Package)
		e.steps = append(e.steps, step)
	}
	upgradesAll := req.GetPolicy().GetUpgrades() == tenonv1.Upgrades_UPGRADES_ALL
	for _, installed := range req.GetCluster().GetInstalled() {
		e := named(installed.Package)
		e.before, e.asked = installed, upgradesAll
	}
	for _, wanted := range req.GetCluster().GetRequested() {
		named(wanted.Package).asked = upgradesAll
	}
	for _, wanted := range req.GetInstalls() {
		named(wanted.Package).asked = true
	}
	for _, name := range req.GetRemoves() {
		named(name).asked = true
	}
	return all
}

var stateVerbs = map[tenonv1.State]verb{
	tenonv1.State_STATE_BLOCKED: blocked, tenonv1.State_STATE_ADDED: install, tenonv1.State_STATE_UPGRADED: upgrade,
	tenonv1.State_STATE_DOWNGRADED: downgrade, tenonv1.State_STATE_REMOVED: remove,
}

func (e *entry) verb() verb {
	switch v := stateVerbs[e.State]; {
	case len(e.steps) > 0:
		return cmp.Or(v, reconfigure)
	case v == remove:
		return absent
	default:
		return cmp.Or(v, keep)
	}
}

// path returns the versions that the package goes through, the installed one first.
func (e *entry) path() []string {
	var versions []string
	for _, step := range e.moves() {
		if step.Action != tenonv1.Action_ACTION_INSTALL && versions == nil {
			versions = append(versions, cmp.Or(e.before.GetVersion(), step.Replaces))
		}
		versions = append(versions, cmp.Or(step.Version, step.Bundle))
	}
	return versions
}

// moves returns the steps that bring a bundle.
func (e *entry) moves() []*tenonv1.Step {
	return slices.DeleteFunc(slices.Clone(e.steps), func(step *tenonv1.Step) bool {
		return step.Action == tenonv1.Action_ACTION_REMOVE || step.Action == tenonv1.Action_ACTION_RECONFIGURE
	})
}

// stretch is the part of a path that is in one channel.
type stretch struct {
	channel  string
	versions []string
}

// route returns the package's path, split where the channel changes.
func (e *entry) route() []stretch {
	path, moves := e.path(), e.moves()
	var route []stretch
	for i, version := range path {
		channel := e.before.GetChannel()
		if at := i - (len(path) - len(moves)); at >= 0 {
			channel = moves[at].Channel
		} else if channel == "" {
			channel = moves[0].Channel
		}
		if len(route) == 0 || route[len(route)-1].channel != channel {
			route = append(route, stretch{channel: channel})
		}
		last := &route[len(route)-1]
		last.versions = append(last.versions, version)
	}
	return route
}

// versions returns the package's version, or the two ends of its path.
func (e *entry) versions() string {
	path := e.path()
	if len(path) < 2 {
		return e.Version
	}
	ends := path[0] + arrow + path[len(path)-1]
	if len(path) > 2 {
		ends += fmt.Sprintf(" (%d hops)", len(path)-1)
	}
	return ends
}

// shortPath joins versions, leaving out the middle of a long path.
func shortPath(versions []string) string {
	if len(versions) > longestPath {
		const end = longestPath / 2
		middle := fmt.Sprintf("(%d more)", len(versions)-2*end)
		versions = slices.Concat(versions[:end], []string{middle}, versions[len(versions)-end:])
	}
	return strings.Join(versions, arrow)
}

// worstCondition returns the most serious condition that is not as expected, or nil.
func (e *entry) worstCondition() *tenonv1.Condition {
	var degraded *tenonv1.Condition
	for _, c := range e.Conditions {
		if c.Type == tenonv1.ConditionAvailable && c.Status == tenonv1.ConditionFalse {
			return c
		}
		if c.Type == tenonv1.ConditionDegraded && c.Status == tenonv1.ConditionTrue {
			degraded = c
		}
	}
	return degraded
}

// isOfRejectedBundle reports whether u is unmet by the bundle that the package could
// not have, rather than by the one that it ends with.
func (e *entry) isOfRejectedBundle(u *tenonv1.Unsatisfied) bool {
	return u.Bundle != e.Bundle
}

// status says in a word or two what is wrong with the package, if anything.
func (e *entry) status() cell {
	if e.verb() == blocked {
		return cell{e.Reason, red}
	}
	short := map[string]string{tenonv1.ReasonHeldBack: "held back", tenonv1.ReasonStranded: "stranded"}
	reason := cmp.Or(short[e.Reason], e.Reason)
	if c := e.worstCondition(); c != nil {
		word := conditionWord(c)
		return cell{joined(", ", reason, word.text), word.color}
	}
	return cell{reason, yellow}
}

func conditionWord(c *tenonv1.Condition) cell {
	if c.Type == tenonv1.ConditionAvailable {
		return cell{"unavailable", red}
	}
	return cell{"degraded", yellow}
}

func intentWord(intent tenonv1.Intent) string {
	return strings.ToLower(strings.TrimPrefix(intent.String(), "INTENT_"))
}
