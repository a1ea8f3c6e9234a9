package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// ClusterUpgrade writes the answer to req as a checklist, leg by leg.
func ClusterUpgrade(p *Page, req *tenonv1.PlanClusterUpgradeRequest, resp *tenonv1.PlanClusterUpgradeResponse) {
	today := req.GetRequest().GetCluster()
	at := stopName(&tenonv1.Stop{OpenshiftVersion: today.GetOpenshiftVersion(), KubernetesVersion: today.GetKubernetesVersion()})
	p.heading(outcomeWord(resp.Outcome), cell{text: ": " + tripSummary(req, resp)})
	installed, warned := today.GetInstalled(), map[string]bool{}
	for i, leg := range resp.Legs {
		p.heading(cell{fmt.Sprintf("%d. From %s to %s", i+1, cmp.Or(at, "today's version"), stopName(leg.Stop)), bold})
		all := entries(&tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{Installed: installed}}, leg.Plan)
		if len(leg.Blockers) == 0 {
			p.table(gap, checklist(leg, all))
		}
		var rows [][]cell
		for _, w := range leg.Plan.GetWarnings() {
			// What lasts from leg to leg is said once.
			if key := w.Reason + " " + w.Package; !warned[key] || w.Reason != tenonv1.ReasonPackageNotFound && !warned[w.Message] {
				warned[key], warned[w.Message] = true, true
				rows = append(rows, warningRow(w))
			}
		}
		for _, blocker := range leg.Blockers {
			p.blank()
			headline, causes, more := strings.Cut(cmp.Or(blocker.Explanation.GetText(), blocker.Package+": "+blocker.Reason), "\n\n")
			if p.paragraph(gap, headline); more {
				p.paragraph(gap+gap, causes)
			}
		}
		p.block(gap, rows)
		at, installed = stopName(leg.Stop), nil
		for _, e := range all {
			p.explanation(e)
			installed = append(installed, &tenonv1.InstalledPackage{Package: e.Package, Version: e.Version, Channel: e.Channel})
		}
	}
}

func stopName(stop *tenonv1.Stop) string {
	switch {
	case stop.GetOpenshiftVersion() != "":
		return "OpenShift " + stop.OpenshiftVersion
	case stop.GetKubernetesVersion() != "":
		return "Kubernetes " + stop.KubernetesVersion
	}
	return ""
}

func tripSummary(req *tenonv1.PlanClusterUpgradeRequest, resp *tenonv1.PlanClusterUpgradeResponse) string {
	steps, packages, blockers := 0, map[string]bool{}, 0
	for _, leg := range resp.Legs {
		steps, blockers = steps+len(leg.Plan.GetSteps()), len(leg.Blockers)
		for _, step := range leg.Plan.GetSteps() {
			packages[step.Package] = true
		}
	}
	work := "no package has to move"
	if steps > 0 {
		work = text.Count(steps, "step") + " for " + text.Count(len(packages), "package")
	}
	last := len(resp.Legs) - 1
	switch {
	case blockers == 0:
		return stopName(req.Stops[len(req.Stops)-1]) + " is reached; " + work + "."
	case last == 0:
		return text.Count(blockers, "package") + " in the way of " + stopName(resp.Legs[last].Stop) + "."
	}
	return stopName(resp.Legs[last-1].Stop) + " is reached; " + work + "; " + text.Count(blockers, "package") + " in the way of " + stopName(resp.Legs[last].Stop) + "."
}

// checklist returns a row for each turn that a package takes, and last the cluster's own.
func checklist(leg *tenonv1.Leg, all []*entry) [][]cell {
	const box = "[ ]"
	at := make(map[string]*tenonv1.InstalledPackage, len(all))
	for _, e := range all {
		at[e.Package] = e.before
	}
	var rows [][]cell
	for steps := byTurn(leg.Plan.GetSteps()); len(steps) > 0; {
		first, length := steps[0], 1
		for length < len(steps) && steps[length].Package == first.Package && steps[length].Channel == first.Channel && first.Action == tenonv1.Action_ACTION_UPGRADE {
			length++
		}
		turn := &entry{PackageStatus: &tenonv1.PackageStatus{Version: first.Version}, before: at[first.Package], steps: steps[:length]}
		action, where := verb(strings.ToLower(strings.TrimPrefix(first.Action.String(), "ACTION_"))), joined("/", first.Catalog, first.Channel)
		if was := turn.before.GetChannel(); was != "" && was != first.Channel {
			where += " (change the channel first)"
		}
		rows = append(rows, []cell{{text: box}, {string(action), verbColors[action]}, {first.Package, bold}, {text: cmp.Or(shortPath(turn.path()), first.Version)}, {where, faint}})
		at[first.Package], steps = &tenonv1.InstalledPackage{Version: steps[length-1].Version, Channel: first.Channel}, steps[length:]
	}
	var catalogs []string
	for _, name := range slices.Sorted(maps.Keys(leg.Stop.GetCatalogs())) {
		catalogs = append(catalogs, leg.Stop.Catalogs[name]+" now stands for "+name)
	}
	return append(rows, []cell{{text: box}, {string(upgrade), cyan}, {"the cluster", bold}, {text: "to " + stopName(leg.Stop)}, {strings.Join(catalogs, ", "), faint}})
}

// byTurn reorders steps so that a package goes on for as long as it waits for no other.
func byTurn(steps []*tenonv1.Step) []*tenonv1.Step {
	var ordered []*tenonv1.Step
	done := make(map[string]bool, len(steps))
	for i, first := range steps {
		for _, step := range steps[i:] {
			if done[first.Id] && step == first {
				break
			}
			if step.Package != first.Package {
				continue
			}
			if step != first && slices.ContainsFunc(step.After, func(id string) bool { return !done[id] }) {
				break
			}
			done[step.Id], ordered = true, append(ordered, step)
		}
	}
	return ordered
}
