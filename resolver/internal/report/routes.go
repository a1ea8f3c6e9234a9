package report

import (
	"context"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// warnOfChannel tells an installed package that takes no route what one would do for it.
func (r *reporter) warnOfChannel(ctx context.Context, s *rules.Slot) {
	today, end, g := r.Today().Find(s.Package), r.End().Find(s.Package), s.Choices.Graph
	if today == nil || g == nil || r.Guided(s.Package) || r.Blocks(s.Package) {
		return
	}
	// With one channel, only a pin turns an upgrade away from the head.
	if len(g.Channels) == 0 || len(g.Channels) == 1 && !s.Install.Pinned() {
		return
	}
	in, first := s.Choices.Channel, g.Channels[0]
	head := first.Head()
	if head.Version.Compare(end.Version) <= 0 {
		return
	}
	atHead := in != first && in.Name != "" && end.Is(in.Head())
	moved := !r.Keeps(end.Bundle) && r.Request.Policy.Installer(s.Package) != request.OLMv1
	if !atHead && !moved {
		return
	}
	routes := rules.ToDefaultHead(ctx, r.Request, g)
	leads := routes.Leads(end.Bundle)
	if atHead {
		way := "No route leads there from " + Version(end.Bundle) + "."
		if leads {
			way = "A route leads there: " + askForDefault(s) + "."
		}
		r.warn(tenonv1.ReasonNewerChannel, s.Package,
			end.Label()+" is the head of channel "+in.Name+", but the default channel, "+first.Name+", has "+Version(head)+". "+way)
	}
	if !moved || leads || !routes.Leads(today.Bundle) {
		return
	}
	for _, c := range slices.Backward(r.Changes(s.Package)) {
		if routes.Leads(c.From.Bundle) {
			last := "The last on the way from which one does is " + Version(c.From.Bundle) + ": " + askForDefault(s) + " to take it."
			if c.From.Is(head) {
				last = "No upgrade undoes this plan."
			}
			r.warn(tenonv1.ReasonDeadEnd, s.Package,
				"No route leads from "+end.Label()+" to "+Version(head)+", the head of the default channel, "+first.Name+". "+last)
			return
		}
	}
}

// askForDefault says how to make the default channel's head an install's goal.
func askForDefault(s *rules.Slot) string {
	const via = ` with via ["*"] (--any-channel)`
	switch first := s.Choices.Graph.Channels[0]; {
	case s.Install.Pinned():
		return "ask for any version in channel " + first.Name + via
	case s.Install.Channel != "" || s.Choices.Channel.Head().Version.Compare(first.Head().Version) > 0:
		return "ask for channel " + first.Name + via
	}
	return "ask" + via
}

// warnOfJump warns of a hop that follows no edge.
func (r *reporter) warnOfJump(s *rules.Slot, c state.Change) {
	if install := r.Asked(s); install == nil || !install.IgnoresEdges() || c.From == nil {
		return
	}
	if !slices.ContainsFunc(r.Request.Graphs.Of(c.To.Catalog.Package(s.Package)).Channels, func(in *upgrade.Channel) bool {
		return (c.To.Source.Channel == "" || c.To.Source.Channel == in.Name) && slices.Contains(in.Successors(c.From.Bundle), in.Index(c.To.Name))
	}) {
		r.warn(tenonv1.ReasonEdgesIgnored, s.Package,
			"No edge leads from "+c.From.Label()+" to "+Version(c.To.Bundle)+", so its authors do not promise that this works.")
	}
}

// SharedInstallPlan returns the warning for an upgrade that OLM v0 adds to any
// plan for the namespace.
func SharedInstallPlan(c state.Change) *tenonv1.Warning {
	return &tenonv1.Warning{
		Reason: tenonv1.ReasonSharedInstallPlan, Package: c.From.Package,
		Message: "This plan keeps " + c.From.Label() + ", but OLM has the successor " + Version(c.To.Bundle) +
			" for it. One InstallPlan covers the namespace, so approving that upgrades " + c.From.Package + " too.",
	}
}
