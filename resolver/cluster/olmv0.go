package cluster

import (
	"cmp"
	"fmt"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// What OLM v0 writes on its objects.
const (
	copiedLabel         = "olm.copiedFrom"
	homeAnnotation      = "olm.operatorNamespace"
	generatedAnnotation = "olm.generated-by" // on a Subscription that OLM made for a dependency
)

// The fields that are read. operator-framework/api's own types would refuse a
// whole list for one CSV whose version or deployments they cannot decode.
type (
	subscription struct {
		metadata `json:"metadata"`
		Spec     struct{ Name, Channel, Source, SourceNamespace string }
		Status   struct{ InstalledCSV, CurrentCSV string }
	}
	csv struct {
		metadata `json:"metadata"`
		Spec     struct {
			Version, Replaces string
			platform
		}
		Status struct{ Phase, Reason string }
	}
)

// addCSV keeps only the name of a copy: every namespace has one of each global operator.
func (o *objects) addCSV(data []byte) error {
	c, err := unmarshal[csv](data)
	switch {
	case err != nil:
		return err
	case c.copied():
		o.copies[c.id()] = true
		return nil
	}
	return o.csvs.put(c)
}

// operators returns what OLM v0 has installed, and what it is asked for.
func (o *objects) operators() (members []member) {
	csvs, subscriptions := o.csvs.byNamespace(), o.subscriptions.byNamespace()
	for namespace := range o.namespaces {
		members = append(members, o.installedOperators(csvs[namespace], subscriptions[namespace])...)
		for _, sub := range subscriptions[namespace] {
			m := member{source: fromOLMv0, namespace: namespace, object: "Subscription " + sub.Name, subscribed: true}
			m.requester = &Requester{tenonv1.Installer_INSTALLER_OLM_V0, sub.Name, sub.Spec.Name, o.catalogOf(sub), sub.Spec.SourceNamespace, sub.Spec.Source}
			if !sub.generated() && !o.copies[sub.csv()] && sub.Spec.Name != "" {
				m.requested = &tenonv1.Install{Package: sub.Spec.Name, Catalog: o.catalogOf(sub), Channel: sub.Spec.Channel}
				if sub.Spec.Channel == "" {
					m.requested.Via = []string{"*"}
				}
			}
			members = append(members, m)
		}
	}
	return members
}

// installedOperators takes the objects of one namespace. The CSVs say what is
// installed; a Subscription only adds where it came from. A CSV that belongs to no
// package, such as OLM's own, is left out: its APIs count as the cluster's.
func (o *objects) installedOperators(csvs []csv, subscriptions []subscription) (members []member) {
	var found []operator
	for _, csv := range csvs {
		if op := o.newOperator(csv, subscriptions); op.err != nil {
			members = append(members, op.member)
		} else if op.installed.Package != "" {
			found = append(found, op)
		}
	}
	hasNewest := map[string]bool{}
	for _, op := range found {
		if !slices.ContainsFunc(found, op.givesWayTo) {
			members, hasNewest[op.installed.Package] = append(members, op.member), true
		}
	}
	// CSVs that replace each other in a ring have all given way, but are there.
	for _, op := range found {
		if !hasNewest[op.installed.Package] {
			members = append(members, op.member)
		}
	}
	return members
}

// operator is an installation by OLM v0.
type operator struct {
	member
	replaces string
	leaving  bool
}

func (o *objects) newOperator(csv csv, subscriptions []subscription) operator {
	op := operator{member: member{source: fromOLMv0, namespace: csv.Namespace, object: "ClusterServiceVersion " + csv.Name}, replaces: csv.Spec.Replaces}
	name, properties, err := csv.facts()
	if err != nil {
		op.err = fmt.Errorf("ClusterServiceVersion %s: %w", csv.id(), err)
		return op
	}
	p := &tenonv1.InstalledPackage{
		Package:    name,
		Bundle:     csv.Name,
		Version:    csv.Spec.Version,
		Health:     csv.health(),
		Origin:     tenonv1.Origin_ORIGIN_REQUESTED,
		Properties: properties,
	}
	for _, sub := range subscriptions {
		if !sub.covers(csv, name) {
			continue
		}
		p.Package, p.Catalog, p.Channel = sub.Spec.Name, o.catalogOf(sub), sub.Spec.Channel
		p.Installer, p.ObjectName = tenonv1.Installer_INSTALLER_OLM_V0, sub.Name
		if !sub.generated() {
			p.Origin = tenonv1.Origin_ORIGIN_REQUESTED
			break
		}
		p.Origin = tenonv1.Origin_ORIGIN_DEPENDENCY
	}
	op.installed, op.leaving = p, csv.Status.Phase == "Replacing" || p.Health == tenonv1.Health_HEALTH_TERMINATING
	return op
}

func (o *objects) catalogOf(s subscription) string {
	return cmp.Or(o.opts.Catalogs[s.Spec.SourceNamespace+"/"+s.Spec.Source], o.opts.Catalogs[s.Spec.Source], s.Spec.Source)
}

func (s subscription) generated() bool {
	_, marked := s.Annotations[generatedAnnotation]
	return marked
}

// csv names the CSV that OLM takes for s's.
func (s subscription) csv() id {
	return id{s.Namespace, cmp.Or(s.Status.InstalledCSV, s.Status.CurrentCSV)}
}

// givesWayTo reports whether next is the newer of two CSVs that stand side by
// side during an upgrade.
func (op operator) givesWayTo(next operator) bool {
	if next.installed.Package != op.installed.Package || next.installed.Bundle == op.installed.Bundle {
		return false
	}
	if op.leaving != next.leaving {
		return op.leaving
	}
	return next.replaces == op.installed.Bundle
}

// covers reports whether s subscribes to a CSV of its namespace, whose package may be unknown.
func (s subscription) covers(csv csv, packageName string) bool {
	if packageName != "" {
		return s.Spec.Name == packageName
	}
	return s.Status.InstalledCSV == csv.Name || s.Status.CurrentCSV == csv.Name
}

// copied reports whether c only advertises an operator of another namespace.
// Copies from before OLM labelled them have the other two marks.
func (c csv) copied() bool {
	_, labelled := c.Labels[copiedLabel]
	home, hasHome := c.Annotations[homeAnnotation]
	return labelled || hasHome && home != c.Namespace || c.Status.Reason == "Copied"
}

func (c csv) health() tenonv1.Health {
	switch phase := c.Status.Phase; {
	case c.DeletionTimestamp != "" || phase == "Deleting":
		return tenonv1.Health_HEALTH_TERMINATING
	case phase == "Succeeded" || phase == "Replacing": // it runs until its successor does
		return tenonv1.Health_HEALTH_AVAILABLE
	case phase == "": // nothing has probed it
		return tenonv1.Health_HEALTH_UNSPECIFIED
	}
	return tenonv1.Health_HEALTH_UNAVAILABLE
}
