package olm

import (
	"fmt"
	"io"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var olmV0 = installer{tenonv1.Installer_INSTALLER_OLM_V0, "OLM v0", v1alpha1.SubscriptionKind}

// Subscriptions writes a plan for OLM v0.
func Subscriptions(w io.Writer, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse, opts Options) (Result, error) {
	p, err := newPlan(olmV0, req, resp, opts)
	if err != nil {
		return Result{}, err
	}
	if p.isEmpty() {
		return p.Result, nil
	}
	var s stream
	for _, m := range p.members {
		if m.written {
			if err := addObject(&s, p.subscription(m), m.firstHop()); err != nil {
				return Result{}, err
			}
		}
	}
	// OLM resolves nothing until the group exists, so it sees all the Subscriptions at once.
	if p.needsGroup() {
		group, err := p.operatorGroup()
		if err == nil {
			err = addObject(&s, group, 1)
		}
		if err != nil {
			return Result{}, err
		}
	}
	for hop := uint32(1); hop <= p.hops; hop++ {
		p.tellSubscriptionHop(&s, hop)
	}
	p.tellWhereToStop(&s)
	return p.Result, s.writeTo(w, fmt.Sprintf("For OLM v0, in the namespace %s. Take these steps in order.", p.Namespace))
}

func (p *plan) subscription(m *member) object[v1alpha1.SubscriptionSpec] {
	next := m.next()
	spec := v1alpha1.SubscriptionSpec{Package: m.Package, Channel: next.Channel, InstallPlanApproval: v1alpha1.ApprovalManual}
	if o := m.existing; o.Source != "" && o.Catalog == next.Catalog { // several sources may stand for one catalog
		spec.CatalogSourceNamespace, spec.CatalogSource = o.SourceNamespace, o.Source
	} else {
		spec.CatalogSourceNamespace, spec.CatalogSource = p.Sources.CatalogSource(next.Catalog)
	}
	if m.installed == nil {
		spec.StartingCSV = next.Bundle
	}
	return object[v1alpha1.SubscriptionSpec]{v1alpha1.SubscriptionCRDAPIVersion, p.kind, metav1.ObjectMeta{Name: m.object, Namespace: p.Namespace}, spec}
}

func (p *plan) tellSubscriptionHop(s *stream, hop uint32) {
	remove := func(removed []*member) {
		for _, m := range removed {
			s.tell("Delete %s, and then the ClusterServiceVersion %s.", p.objectOf(m), m.removal.Bundle)
		}
	}
	early, late := p.removals(hop)
	remove(early)
	firstChange, outdated := len(s.instructions)+1, len(early) > 0
	if hop == 1 {
		outdated = p.tellFirstChanges(s) || outdated
	} else {
		outdated = p.tellLaterChanges(s, hop) || outdated
	}
	// While an InstallPlan waits, OLM ignores a change of channel. And one that adds a
	// dependency subscribes to it a second time, so even its bundles do not tell a stale one.
	if outdated {
		s.tell("Delete any InstallPlan that was waiting for approval before step %d.", firstChange)
	}
	if bundles := p.bundlesIn(hop); len(bundles) > 0 {
		// The deletion resets a Subscription. If its CSV comes before OLM has resolved
		// it again, OLM no longer takes that CSV for the Subscription's.
		if outdated {
			s.tell("Wait until the Subscription of each bundle below names a new one in status.installPlanRef.")
		}
		s.tell("Approve the newest InstallPlan, for %s. Wait until each CSV has succeeded.", all(bundles))
	}
	remove(late)
}

// tellFirstChanges reports whether they outdate an InstallPlan that is waiting.
func (p *plan) tellFirstChanges(s *stream) (outdated bool) {
	// OLM may have chosen a new package already: for an upgrade that needs it, or
	// for a Subscription that has installed nothing yet.
	upgrades := slices.ContainsFunc(p.members, func(m *member) bool { return m.installed != nil && m.next().Hop == 1 })
	for _, m := range p.members {
		outdated = outdated || m.installed == nil && m.written && m.firstHop() == 1 && (upgrades || m.existing.Name != "")
		if m.installed == nil || !m.isWanted() && len(m.moves) == 0 {
			continue
		}
		next := m.next()
		turns := next.Channel != m.installed.Channel
		switches := m.installed.Catalog != "" && next.Catalog != m.installed.Catalog
		outdated = outdated || turns || switches
		if m.written {
			continue
		}
		changes := []string{"installPlanApproval to Manual"}
		if switches {
			namespace, name := p.Sources.CatalogSource(next.Catalog)
			changes = append(changes, "source to "+name, "sourceNamespace to "+namespace)
		}
		if turns && next.Channel != "" {
			changes = append(changes, "channel to "+next.Channel)
		}
		s.tell("In %s, which is not in this file, set %s.", p.objectOf(m), all(changes))
	}
	if p.needsGroup() || p.writesIn(1) {
		s.tell("Apply this file.")
	}
	return outdated
}

// tellLaterChanges reports whether there are any.
func (p *plan) tellLaterChanges(s *stream, hop uint32) bool {
	return p.tellEdits(s, hop, func(_ *member, move, before *tenonv1.Step) string {
		if before == nil || move.Channel == before.Channel {
			return ""
		}
		return "channel to " + move.Channel
	})
}

// tellWhereToStop names the InstallPlans that OLM will offer beyond the plan.
func (p *plan) tellWhereToStop(s *stream) {
	var short, shared []string
	for _, m := range p.members {
		warned := slices.ContainsFunc(p.resp.Warnings, func(w *tenonv1.Warning) bool {
			return w.Reason == tenonv1.ReasonSharedInstallPlan && w.Package == m.Package
		})
		if (m.isWanted() || len(m.moves) > 0) && !m.endsAtHead() {
			short = append(short, m.Bundle)
		}
		if warned || p.pauses(m) {
			shared = append(shared, m.Package)
		}
	}
	if len(short) > 0 {
		s.tell("Leave any other InstallPlan unapproved: the plan ends at %s.", all(short))
	} else {
		s.tell("Leave any other InstallPlan unapproved.")
	}
	if len(shared) > 0 {
		s.cautions = append(s.cautions, fmt.Sprintf("An InstallPlan covers the whole namespace, and cannot be approved in part. "+
			"OLM may add a successor of %s to one of those above: to approve it then is to leave this plan.", all(shared)))
	}
}

// pauses reports whether a package that moves stands still in some hop, although
// its channel goes on.
func (p *plan) pauses(m *member) bool {
	if len(m.moves) == 0 {
		return false
	}
	last := p.hops
	if m.endsAtHead() {
		last = m.moves[len(m.moves)-1].Hop
	}
	return len(m.moves) < int(last-m.firstHop()+1)
}
