package model

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// groupKind names a CRD.
type groupKind struct{ group, kind string }

func (a API) groupKind() groupKind {
	group, _, kind := a.Split()
	return groupKind{group, kind}
}

// scope is what a cluster demands of any bundle that arrives in it.
type scope struct {
	modes  InstallModes
	stored map[groupKind][]API // nil if none were given
	// objections keeps each constraint one pointer, so that bundles can share a fact.
	objections map[Declaration]*Constraint
}

func readScope(c *tenonv1.Cluster) (scope, error) {
	var s scope
	for i, name := range c.GetInstallModes() {
		if InstallMode(name) == 0 {
			return s, fmt.Errorf("cluster.installModes[%d]: %q is not %s", i, text.Excerpt(name), text.List(InstallModeNames, "or", len(InstallModeNames)))
		}
		s.modes |= InstallMode(name)
	}
	if given := c.GetStoredApis(); len(given) > 0 {
		s.stored = make(map[groupKind][]API, len(given))
	}
	for i, given := range c.GetStoredApis() {
		api := API(given)
		group, version, kind := api.Split()
		if group == "" || version == AnyVersion || !api.Valid() {
			return s, fmt.Errorf("cluster.storedApis[%d]: %q is not group/version/Kind", i, text.Excerpt(given))
		}
		crd := groupKind{group, kind}
		s.stored[crd] = append(s.stored[crd], api)
	}
	return s, nil
}

// KnowsStored reports whether cluster.storedApis was given.
func (c *Cluster) KnowsStored() bool { return c.stored != nil }

// Storing returns the cluster once some CRDs have been applied, and so have objects
// in their storage versions. It returns c itself if that changes nothing that c knows.
func (c *Cluster) Storing(crds []CRD) *Cluster {
	next := c
	for _, crd := range crds {
		if !c.KnowsStored() || crd.Storage == "" || slices.Contains(next.storedOf(crd.Storage), crd.Storage) {
			continue
		}
		if next == c {
			next = new(*c)
			next.storedSince = slices.Clip(c.storedSince)
		}
		next.storedSince = append(next.storedSince, crd.Storage)
	}
	return next
}

// StoredSince returns the storage versions that Storing has added.
func (c *Cluster) StoredSince() []API { return c.storedSince }

// storedOf returns the versions that are stored of an API's kind.
func (c *Cluster) storedOf(api API) []API {
	kind := api.groupKind()
	stored := slices.Clip(c.stored[kind])
	for _, since := range c.storedSince {
		if since.groupKind() == kind {
			stored = append(stored, since)
		}
	}
	return stored
}

// Objections returns what keeps b from being added or upgraded to, beside its own
// constraints: install modes, stored APIs, and where it is published. Each is a
// required constraint of kind Fits that the cluster fails.
func (c *Cluster) Objections(b *Bundle) []*Constraint {
	if c.modes == 0 && c.stored == nil && c.OpenShift.Version.IsZero() {
		return nil
	}
	var all []*Constraint
	if modes := c.ModeObjection(b); modes != nil {
		all = append(all, modes)
	}
	for _, api := range c.lostVersions(b) {
		_, version, _ := api.Split()
		misfit := "the cluster stores objects in that version"
		if slices.Contains(c.storedSince, api) {
			misfit = "an earlier hop stores objects in that version"
		}
		all = append(all, c.objection(TypeStoredAPI, string(api), "lacks the API "+string(api), misfit, "Migrate them, then take "+version+
			" out of the CRD's status.storedVersions. Some operators do both by themselves, so ask again once the last bundle that has "+version+" is running."))
	}
	if p := b.Published; p != nil && !c.OpenShift.Version.IsZero() && !p.Includes(c.OpenShift.Version) {
		all = append(all, c.objection(TypePublished, p.Text, "is published for OpenShift "+p.Text, "this cluster runs "+text.Excerpt(c.OpenShift.Given), ""))
	}
	return all
}

// ModeObjection is Objections for install modes alone, which also bind a bundle
// that stays. It may be nil.
func (c *Cluster) ModeObjection(b *Bundle) *Constraint {
	lacking := c.modes & b.UnsupportedModes
	if lacking == 0 {
		return nil
	}
	modes, them := "mode ", "it"
	if bits.OnesCount8(uint8(lacking)) > 1 {
		modes, them = "modes ", "them"
	}
	return c.objection(TypeInstallModes, lacking.String(), "does not support the install "+modes+lacking.String(), "this namespace's OperatorGroup demands "+them, "")
}

// lostVersions returns what is stored of b's kinds, and b does not have.
func (c *Cluster) lostVersions(b *Bundle) []API {
	if !c.KnowsStored() {
		return nil
	}
	var lost []API
	check := func(of API, has []API) {
		for _, api := range c.storedOf(of) {
			if !slices.Contains(has, api) && !slices.Contains(lost, api) {
				lost = append(lost, api)
			}
		}
	}
	for _, crd := range b.CRDs {
		if len(crd.Versions) > 0 {
			check(crd.Versions[0], crd.Versions)
		}
	}
	for _, api := range b.Owned() {
		inCRD := func(crd CRD) bool { return len(crd.Versions) > 0 && crd.Versions[0].groupKind() == api.groupKind() }
		if !slices.ContainsFunc(b.CRDs, inCRD) {
			check(api, b.Provides)
		}
	}
	return lost
}

func (c *Cluster) objection(typ, value, stated, misfit, advice string) *Constraint {
	written := Declaration{Type: typ, Value: string(jsonvalue.Quote(value))}
	if c.objections[written] == nil {
		if c.objections == nil {
			c.objections = make(map[Declaration]*Constraint)
		}
		c.objections[written] = &Constraint{
			Kind: Fits, Type: typ, Value: json.RawMessage(written.Value), Written: written, Intent: tenonv1.Intent_INTENT_REQUIRED,
			Text: stated, Message: advice, Check: func(*Cluster) string { return misfit },
		}
	}
	return c.objections[written]
}
