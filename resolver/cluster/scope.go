package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// source is a kind of installer.
type source int

const (
	fromOLMv0 source = iota
	fromOLMv1
	fromHelm
	fromHub
)

// member is what one object adds to its scope.
type member struct {
	source     source
	namespace  string
	object     string // such as "ClusterExtension kiln"
	subscribed bool   // it is a Subscription
	requester  *Requester
	installed  *tenonv1.InstalledPackage
	requested  *tenonv1.Install
	warnings   []*tenonv1.Warning
	err        error // fails its own scope only
}

func (m member) name() string { return cmp.Or(m.installed.GetPackage(), m.requested.GetPackage()) }

func partlyRead(pkg, format string, args ...any) *tenonv1.Warning {
	return &tenonv1.Warning{Reason: tenonv1.ReasonPartlyRead, Package: pkg, Message: fmt.Sprintf(format, args...)}
}

func (o *objects) snapshot() *Snapshot {
	members := slices.Concat(o.operators(), o.charts(), o.managedAddOns())
	for _, ext := range o.extensions {
		members = append(members, o.extension(ext))
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.name(), b.name()), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.object, b.object))
	})
	s := &Snapshot{objects: o, addOns: map[string][]member{}, operatorGroups: o.operatorGroups.byNamespace(), storedAPIs: o.storedAPIs()}
	for _, m := range members {
		if m.source == fromHub {
			s.addOns[m.namespace] = append(s.addOns[m.namespace], m)
		} else {
			s.members = append(s.members, m)
		}
	}
	return s
}

// ErrSeveralScopes is wrapped by Scope's error for a package that is installed in
// several namespaces.
var ErrSeveralScopes = errors.New("a request holds a package once, so read one namespace at a time")

// Scope returns the namespace that was asked for, with the ClusterExtensions that
// install there; on a hub, that may be a managed cluster. With no namespace it returns
// all that is installed on the cluster itself as one scope.
func (s *Snapshot) Scope() (*Scope, error) {
	o, namespace := s.objects, s.objects.opts.Namespace
	inside := func(m member) bool { return namespace == "" || m.namespace == namespace }
	_, managed := o.managedClusters[id{Name: namespace}]
	if s.addOns[namespace] != nil || managed && !slices.ContainsFunc(s.members, inside) {
		return s.fill(o.managedScope(namespace), s.addOns[namespace])
	}
	scope, err := s.ownScope(namespace, inside)
	if err == nil && namespace == "" && len(s.addOns) > 0 {
		scope.Warnings = append(scope.Warnings, partlyRead("", "the add-ons of %s are left out: name a cluster's namespace to read them", text.Count(len(s.addOns), "managed cluster")))
	}
	return scope, err
}

// Scopes yields all ClusterExtensions together, each namespace under OLM v0 or Helm,
// and each managed cluster that has add-ons; or, if a namespace was asked for, its
// Scope. One that cannot be read is an error, and the others still follow.
func (s *Snapshot) Scopes() iter.Seq2[*Scope, error] {
	return func(yield func(*Scope, error) bool) {
		if s.objects.opts.Namespace != "" {
			yield(s.Scope())
			return
		}
		home := func(m member) string {
			if m.source == fromOLMv1 {
				return ""
			}
			return m.namespace
		}
		homes := map[string]bool{}
		for _, m := range s.members {
			homes[home(m)] = true
		}
		if len(homes)+len(s.addOns) == 0 {
			homes[""] = true // for its warnings
		}
		for _, namespace := range slices.Sorted(maps.Keys(homes)) {
			if !yield(s.ownScope(namespace, func(m member) bool { return home(m) == namespace })) {
				return
			}
		}
		for _, name := range slices.Sorted(maps.Keys(s.addOns)) {
			if !yield(s.fill(s.objects.managedScope(name), s.addOns[name])) {
				return
			}
		}
	}
}

// ownScope returns a scope of the cluster that was read, not of one that it manages.
func (s *Snapshot) ownScope(namespace string, inside func(member) bool) (*Scope, error) {
	o := s.objects
	scope := &Scope{Namespace: namespace, Policy: &tenonv1.Policy{}, Cluster: &tenonv1.Cluster{
		KubernetesVersion: o.kubernetesVersion, OpenshiftVersion: o.openShiftVersion(), Apis: slices.Clone(o.apis), StoredApis: slices.Clone(s.storedAPIs),
	}}
	var members []member
	for _, m := range s.members {
		switch {
		case inside(m):
			members = append(members, m)
		case m.installed != nil:
			scope.Cluster.Neighbors = append(scope.Cluster.Neighbors, &tenonv1.Neighbor{Namespace: m.namespace, Installed: m.installed})
		case m.err != nil:
			scope.Warnings = append(scope.Warnings, partlyRead("", "a neighbour is left out: %v", m.err))
		}
	}
	if slices.ContainsFunc(members, func(m member) bool { return m.subscribed }) {
		scope.Policy.Installer = tenonv1.Installer_INSTALLER_OLM_V0
	} else if members != nil && !slices.ContainsFunc(members, func(m member) bool { return m.source != fromOLMv1 }) {
		scope.Policy.Installer = tenonv1.Installer_INSTALLER_OLM_V1
	}
	scope.NoNamespace = namespace != "" && !o.namespaces[namespace] && !o.unread[kindNamespace]
	switch groups := s.operatorGroups[namespace]; {
	case namespace == "":
	case len(groups) == 0:
		scope.NoOperatorGroup = !o.unread[kindOperatorGroup] && !o.omitsOperatorGroups()
	case len(groups) == 1:
		scope.Cluster.InstallModes = groups[0].installModes()
	default:
		scope.Warnings = append(scope.Warnings, partlyRead("", "namespace %s has %d OperatorGroups; OLM installs nothing there until it has one", namespace, len(groups)))
	}
	return s.fill(scope, members)
}

// fill adds members, which are sorted, to their scope.
func (s *Snapshot) fill(scope *Scope, members []member) (*Scope, error) {
	scope.Warnings = slices.Concat(s.objects.gaps, scope.Warnings)
	installed := map[string][]member{}
	for _, m := range members {
		if m.err != nil {
			return nil, m.err
		}
		if m.installed != nil {
			installed[m.name()] = append(installed[m.name()], m)
			scope.Cluster.Installed = append(scope.Cluster.Installed, m.installed)
		}
		if m.requester != nil {
			scope.Requesters = append(scope.Requesters, *m.requester)
		}
		scope.Warnings = append(scope.Warnings, m.warnings...)
	}
	requested := map[string]bool{}
	for _, m := range members {
		copies := installed[m.name()]
		if len(copies) > 1 {
			return nil, installedTwice(copies)
		}
		// Of the objects that ask for one package, that of its installation counts.
		if m.requested != nil && !requested[m.name()] && (copies == nil || copies[0].accountsFor(m)) {
			requested[m.name()] = true
			scope.Cluster.Requested = append(scope.Cluster.Requested, m.requested)
		}
	}
	return scope, nil
}

// accountsFor reports whether m is what another member's request has installed.
func (m member) accountsFor(asker member) bool {
	return m.namespace == asker.namespace && (m.object == asker.object || m.source == fromOLMv0 && asker.subscribed)
}

// installedTwice explains why the copies of one package, sorted by namespace,
// cannot be in one request.
func installedTwice(copies []member) error {
	var places []string
	for _, one := range copies {
		places = append(places, fmt.Sprintf("in namespace %s (%s)", one.namespace, one.object))
	}
	cause := errors.New("a request holds a package once")
	if copies[0].namespace != copies[len(copies)-1].namespace {
		cause = ErrSeveralScopes
	}
	return fmt.Errorf("package %q is installed %s; %w", copies[0].name(), text.List(places, "and", 5), cause)
}
