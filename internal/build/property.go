package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
)

// meaning is what a property says. Bundles with equal properties share one.
type meaning struct {
	model.Property // in canonical JSON
	err            error

	packageName string
	version     model.Version
	provides    model.API
	label       string
	declared    *model.Constraint
	derived     []*model.Constraint
	optional    *optionalManifests
	config      *configProperty
	suspicion   string

	release          versions.Release
	unsupportedModes model.InstallModes
	ownsAPIService   bool
	published        *model.Published
}

func readProperty(p model.Property, r *constraint.Reader) (m meaning) {
	m.Type = p.Type
	m.Value, m.err = jsonvalue.Canonical(p.Value)
	if (m.Type == model.TypeMaxOpenShift || m.Type == model.TypePublished) && '0' <= m.Value[0] && m.Value[0] <= '9' {
		m.Value = jsonvalue.Quote(string(m.Value)) // as a double, 4.10 would turn into 4.1
	}
	if m.err == nil {
		m.err = m.interpret(r)
	}
	return m
}

func (m *meaning) interpret(r *constraint.Reader) (err error) {
	switch m.Type {
	case model.TypePackage:
		f := jsonvalue.ReadFields(m.Value)
		m.packageName = f.Text("packageName")
		if version := f.Text("version"); version != "" {
			m.version, err = versions.Parse(version)
		}
		err = cmp.Or(f.Err, err)
		var unreadable error
		m.release, unreadable = versions.ParseRelease(f.Text("release"))
		if unreadable = cmp.Or(unreadable, f.Err); unreadable != nil && err == nil {
			m.suspicion = fmt.Sprintf("its release is ignored, and opm would refuse it: %v", unreadable)
		}
	case model.TypePublished:
		written, _ := jsonvalue.Text(m.Value)
		if r, err := versions.ParseOpenShiftRange(written); err != nil {
			m.suspicion = fmt.Sprintf("the property %s binds nothing: %v", m.Type, err)
		} else {
			m.published = &model.Published{Text: r.String(), Includes: r.Contains}
		}
	case model.TypeGVK, model.TypeChartCRD:
		api, err := constraint.ReadAPI(m.Value)
		if err == nil {
			m.provides = api
		}
		return err
	case model.TypeLabel:
		f := jsonvalue.ReadFields(m.Value)
		m.label = f.Need("label")
		return f.Err
	case model.TypeCSVMetadata:
		return m.readCSVMetadata(r)
	case model.TypeOptional:
		m.optional, err = readOptionalManifests(m.Value)
		m.suspicion = misspeltKey(m.Property, "files", "manifests")
	case model.TypeConfig:
		m.config, err = readConfig(m.Value)
	case model.TypeSubcharts:
		m.config = &configProperty{subcharts: m.Value}
	case model.TypeConstraint:
		m.declared, err = r.ReadListed(m.Value)
	default:
		if t := r.Types[m.Type]; t.AsProperty != model.OnlyAFact {
			return m.readConstraint(t, r)
		}
		m.suspicion = misplacedType(m.Type, r.Types)
	}
	return err
}

// readConstraint reads a constraint that stands among the properties,
// where its value may have keys of its publisher's own.
func (m *meaning) readConstraint(t model.ConstraintType, r *constraint.Reader) error {
	c, err := r.Read(model.Declaration{Type: m.Type, Value: string(m.Value)})
	if err != nil {
		return err
	}
	if t.AsProperty == model.DerivedConstraint {
		m.derived = []*model.Constraint{c}
		return nil
	}
	m.declared = c
	m.suspicion = misspeltKey(m.Property, t.Keys...)
	return nil
}

// misplacedType returns a warning if a property of a type that means nothing was
// probably meant as a built-in constraint, or else "".
func misplacedType(typ string, types model.ConstraintTypes) string {
	const consequence = "so it is only a fact and demands nothing"
	builtin := slices.DeleteFunc(slices.Collect(maps.Keys(types)), func(name string) bool { return !model.IsReservedType(name) })
	if slices.Contains(builtin, typ) {
		return fmt.Sprintf("%s stands among the properties, %s; put it in constraints, or in a %s property", typ, consequence, model.TypeConstraint)
	}
	if near := text.NearestWithin(typ, slices.Values(append(builtin, model.TypeConstraint)), min(len(typ)/6, 3)); near != "" {
		return fmt.Sprintf("the property type %s is unknown, %s (did you mean %s?)", typ, consequence, near)
	}
	return ""
}

// misspeltKey returns a warning if a key of p's value that is ignored is nearly
// a known one that is missing, or else "".
func misspeltKey(p model.Property, known ...string) string {
	f := jsonvalue.ReadFields(p.Value)
	missing := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return f.Raw(key) != nil })
	for _, key := range f.UnknownKeys(known) {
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
