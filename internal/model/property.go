package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
)

// The types of property that mean something, beside the built-in constraints.
const (
	typePackage     = "olm.package"
	typeGVK         = "olm.gvk"
	typeLabel       = "olm.label"
	typeDeprecated  = "olm.deprecated"
	typeCSVMetadata = "olm.csv.metadata"
	typeOptional    = "olm.manifests.optional"
	typeConstraint  = "tenon.constraint"
	typeConfig      = "tenon.config"
)

// meaning is what a property says. Bundles with equal properties share one.
type meaning struct {
	Property // in canonical JSON
	err      error

	packageName string
	version     Version
	provides    API
	label       string
	declared    *Constraint
	derived     []*Constraint
	optional    *optionalManifests
	config      *configProperty
	suspicion   string
}

// property interprets a property.
func (in *interpreter) property(p Property, c *canonicalizer) (m meaning) {
	m.Type = p.Type
	m.Value, m.err = c.canonical(p.Value)
	if m.Type == typeMaxOpenShift && leadingDigits(string(m.Value[:1])) > 0 {
		m.Value = quote(string(m.Value)) // as a double, 4.10 would turn into 4.1
	}
	if m.err == nil {
		m.err = in.interpret(&m)
	}
	return m
}

func (in *interpreter) interpret(m *meaning) (err error) {
	switch m.Type {
	case typePackage:
		f := readFields(m.Value)
		m.packageName = f.text("packageName")
		if version := f.text("version"); version != "" {
			m.version, err = ParseVersion(version)
		}
		return cmp.Or(f.err, err)
	case typeGVK:
		f := readFields(m.Value)
		if api := f.api(); f.err == nil {
			m.provides = api
		}
		return f.err
	case typeLabel:
		f := readFields(m.Value)
		m.label = f.need("label")
		return f.err
	case typeCSVMetadata:
		m.derived, err = in.csvConstraints(m.Value)
	case typeOptional:
		m.optional, err = readOptionalManifests(m.Value)
		m.suspicion = misspeltKey(m.Property, "files", "manifests")
	case typeConfig:
		m.config, err = readConfig(m.Value)
	case typeConstraint:
		m.declared, err = in.listedConstraint(m.Value)
	default:
		if t := builtinTypes[m.Type]; t != nil && t.asProperty != onlyAFact {
			return in.propertyConstraint(m, t)
		}
		m.suspicion = suspicion(m.Type)
	}
	return err
}

// propertyConstraint interprets a constraint that stands among the properties,
// where its value may have keys of its publisher's own.
func (in *interpreter) propertyConstraint(m *meaning, t *builtinType) error {
	c, err := in.constraint(entry{typ: m.Type, value: string(m.Value)})
	if err != nil {
		return err
	}
	if t.asProperty == derivedConstraint {
		m.derived = []*Constraint{c}
		return nil
	}
	m.declared = c
	m.suspicion = misspeltKey(m.Property, t.allKeys()...)
	return nil
}

// misspeltKey returns a warning if a key of p's value that is ignored is nearly
// a known one that is missing, or else "".
func misspeltKey(p Property, known ...string) string {
	f := readFields(p.Value)
	missing := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return f.raw(key) != nil })
	for _, key := range f.strangers(known) {
		near := text.Nearest(key, slices.Values(missing))
		if i := slices.IndexFunc(missing, func(name string) bool { return len(key) > 3 && strings.HasPrefix(name, key) }); i >= 0 {
			near = missing[i]
		}
		if near != "" {
			return fmt.Sprintf("the property %s has the key %q, which is ignored (did you mean %s?)", p.Type, key, near)
		}
	}
	return ""
}

// csvConstraints derives constraints from an olm.csv.metadata property.
func (in *interpreter) csvConstraints(value json.RawMessage) ([]*Constraint, error) {
	if value[0] == 'n' {
		return nil, nil
	}
	f := readFields(value)
	var derived []*Constraint
	add := func(key, typ string, value json.RawMessage) {
		if c, err := in.constraint(entry{typ: typ, value: string(value)}); err != nil {
			f.fail("%s: %w", key, err)
		} else {
			derived = append(derived, c)
		}
	}
	if least := strings.TrimSpace(f.text("minKubeVersion")); least != "" {
		add("minKubeVersion", typeMinKube, quote(least))
	}
	for _, api := range f.list("nativeAPIs") {
		add("nativeAPIs", typeNativeAPI, api)
	}
	return derived, f.err
}
