package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
)

// ErrTooCostly means that a CEL rule passed its cost limit.
var ErrTooCostly = expr.ErrTooCostly

// Target describes the bundles that a constraint is about. Equal targets in a
// catalog are one pointer.
type Target struct {
	Package  string // set if it is only a package, perhaps with a range
	API      API    // set if it is only an API
	form     targetForm
	versions versions.Range

	Range string // those versions as written, or empty
	// Text is a noun phrase: "loom >=1.0.0", "the API g/v/K", "loom or the API g/v/K".
	Text string

	key     string
	label   string
	rule    *expr.Rule
	value   expr.Value // of a constraint whose type a catalog defines
	matches func(*Bundle) bool
	members []*Target
	traits  []Trait
}

type targetForm uint8

const (
	formPackage targetForm = iota
	formAPI
	formLabel
	formRule
	formFunc
	formAll
	formAny
	formNone
)

// APITarget returns the target that the providers of api match.
func APITarget(api API) *Target {
	return &Target{API: api, Text: "the API " + string(api), form: formAPI, key: string(api)}
}

// keyed sets t's key to a hash of parts, which no API's key can equal.
func (t *Target) keyed(parts ...string) *Target {
	all := append(make([]byte, 0, 128), byte(t.form))
	for _, part := range parts {
		all = append(binary.AppendUvarint(all, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(all)
	t.key = hex.EncodeToString(sum[:])
	return t
}

// PackageTarget returns the target that a package's versions in a range match,
// or all of them if that is empty.
func PackageTarget(name, versionRange string) (*Target, error) {
	if name == "" {
		return nil, errors.New("packageName is missing")
	}
	t := &Target{Package: name, Range: strings.TrimSpace(versionRange), Text: name, form: formPackage}
	if t.Range != "" {
		var err error
		if t.versions, err = versions.ParseRange(t.Range); err != nil {
			return nil, err
		}
		t.Text += " " + t.Range
	}
	return t.keyed(name, t.Range), nil
}

// LabelTarget returns the target that bundles with an olm.label match.
func LabelTarget(label string) *Target {
	return (&Target{Text: "a bundle with the label " + label, form: formLabel, label: label}).keyed(label)
}

// RuleTarget returns the target that bundles match if they make rule true.
func RuleTarget(rule *expr.Rule) *Target {
	return (&Target{Text: "a bundle that meets " + expr.Quote(rule.Source()), form: formRule, rule: rule}).keyed(rule.Source())
}

// DefinedTarget returns the target of a constraint whose type a catalog defines.
func DefinedTarget(typ string, match *expr.Rule, value json.RawMessage) *Target {
	t := &Target{Text: meeting(typ, value), form: formRule, rule: match, value: expr.JSON(value)}
	return t.keyed(typ, match.Source(), string(value))
}

// FuncTarget returns the target of a constraint whose type a program defines. Only
// that definition has the identity.
func FuncTarget(typ, identity string, matches func(*Bundle) bool, value json.RawMessage) *Target {
	return (&Target{Text: meeting(typ, value), form: formFunc, matches: matches}).keyed(identity, string(value))
}

func meeting(typ string, value json.RawMessage) string {
	if s := string(value); s != "null" && s != "{}" {
		typ += " " + text.Excerpt(s)
	}
	return "a bundle that meets " + typ
}

// AllOf returns the target that a bundle matches if it matches every member.
func AllOf(members []*Target) *Target { return compoundTarget(formAll, members) }

// AnyOf returns the target that a bundle matches if it matches some member.
func AnyOf(members []*Target) *Target { return compoundTarget(formAny, members) }

// NoneOf returns the target that a bundle matches if it matches no member.
func NoneOf(members []*Target) *Target { return compoundTarget(formNone, members) }

func compoundTarget(form targetForm, members []*Target) *Target {
	const mostNamed = 8
	if len(members) == 1 && form != formNone {
		return members[0]
	}
	keys, phrases := make([]string, len(members)), make([]string, len(members))
	for i, m := range members {
		keys[i], phrases[i] = m.key, m.Text
		if len(m.members) > 1 {
			phrases[i] = "(" + m.Text + ")"
		}
	}
	t := &Target{form: form, members: members, traits: compoundTraits(form, members)}
	switch form {
	case formAll:
		t.Text = "one bundle that matches " + text.List(phrases, "and", mostNamed)
	case formAny:
		t.Text = text.List(phrases, "or", mostNamed)
	default:
		t.Text = "anything but " + text.List(phrases, "or", mostNamed)
	}
	return t.keyed(keys...)
}

// Span returns where the matches of a target for p start and end in p.NewestFirst.
// It returns false if they may have a gap.
func (t *Target) Span(p *Package) (start, end int, ok bool) {
	if t.versions == nil {
		return 0, len(p.NewestFirst), true
	}
	return t.versions.Span(len(p.NewestFirst), func(i int) Version { return p.NewestFirst[i].Version })
}

// Key is equal for targets that match alike, in any catalog.
func (t *Target) Key() string { return t.key }

// Equal reports whether t and other, of which either may be nil, match alike.
func (t *Target) Equal(other *Target) bool {
	return t == other || t != nil && other != nil && t.key == other.key
}

// Matches reports whether b matches. A rule that cannot be evaluated, or costs
// too much, does not match.
func (t *Target) Matches(b *Bundle) bool {
	m := match{bundle: b}
	return m.of(t) && !m.tooCostly
}

// match is the matching of one bundle against one target.
type match struct {
	bundle     *Bundle
	reader     *expr.PropertyReader
	properties *expr.Value // built on first use
	cost       int64
	tooCostly  bool
}

func (m *match) of(t *Target) bool {
	b := m.bundle
	switch t.form {
	case formPackage:
		return b.Package == t.Package && (t.versions == nil || t.versions.Contains(b.Version))
	case formAPI:
		return b.HasAPI(t.API)
	case formLabel:
		return slices.Contains(b.Labels, t.label)
	case formRule:
		return m.evaluate(t)
	case formFunc:
		return t.matches(b)
	}
	for _, member := range t.members {
		if matches := m.of(member); matches != (t.form == formAll) {
			return t.form == formAny
		}
	}
	return t.form != formAny
}

// evaluate runs t's rule. All the rules of a target share one limit.
func (m *match) evaluate(t *Target) bool {
	if m.tooCostly {
		return false
	}
	if m.properties == nil {
		if m.reader == nil {
			m.reader = &expr.PropertyReader{}
		}
		m.properties = new(m.bundle.celProperties(m.reader))
	}
	matches, cost, err := t.rule.Eval(expr.Input{Properties: *m.properties, Value: t.value})
	m.cost += cost
	m.tooCostly = m.cost > expr.CostLimit || errors.Is(err, ErrTooCostly)
	return matches
}

// celProperties returns what a rule sees of b. That has an olm.package property
// even where b does not, so that one rule serves every kind of bundle.
func (b *Bundle) celProperties(reader *expr.PropertyReader) expr.Value {
	properties := b.Properties
	if !slices.ContainsFunc(properties, func(p Property) bool { return p.Type == TypePackage }) {
		members := map[string]json.RawMessage{"packageName": jsonvalue.Quote(b.Package)}
		if !b.Version.IsZero() {
			members["version"] = jsonvalue.Quote(b.Version.String())
		}
		properties = append(slices.Clip(properties), Property{TypePackage, jsonvalue.Object(members)})
	}
	return reader.Read(len(properties), func(i int) (string, json.RawMessage) { return properties[i].Type, properties[i].Value })
}

// MetBy reports whether some served API meets t with no bundle behind it.
func (t *Target) MetBy(served func(API) bool) bool {
	holds, backed := t.onAPIs(served)
	return holds && backed
}

// onAPIs evaluates t as if the served APIs were all that there is. backed means that
// some served API decides the result, and not only what is absent.
func (t *Target) onAPIs(served func(API) bool) (holds, backed bool) {
	switch t.form {
	case formAPI:
		holds = served(t.API)
		return holds, holds
	case formPackage, formLabel, formRule, formFunc:
		return false, false
	}
	var some, someBacked [2]bool // among the members that fail, and that hold
	for _, member := range t.members {
		holds, backed := member.onAPIs(served)
		side := 0
		if holds {
			side = 1
		}
		some[side], someBacked[side] = true, someBacked[side] || backed
	}
	if t.form == formAll && some[0] || t.form != formAll && !some[1] {
		return t.form == formNone, someBacked[0]
	}
	return t.form != formNone, someBacked[1]
}
