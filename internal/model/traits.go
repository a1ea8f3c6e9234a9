package model

// Trait is something that bundles can be indexed by. One of its fields is set.
type Trait struct {
	Package, Label string
	API            API // of one version
}

// Traits returns some traits of which every match of t has one. It returns false
// if no index can narrow the search. The caller must not change the result.
func (t *Target) Traits() ([]Trait, bool) {
	switch t.form {
	case formPackage:
		return []Trait{{Package: t.Package}}, true
	case formAPI:
		return []Trait{{API: t.API}}, t.API.Exact()
	case formLabel:
		return []Trait{{Label: t.label}}, true
	}
	return t.traits, t.traits != nil
}

// compoundTraits returns the traits of a compound target, or nil.
func compoundTraits(form targetForm, members []*Target) []Trait {
	var all []Trait
	for _, m := range members {
		switch traits, ok := m.Traits(); {
		case form == formAll && ok:
			return traits
		case form == formAny && ok:
			all = append(all, traits...)
		case form == formAny:
			return nil
		}
	}
	return all
}
