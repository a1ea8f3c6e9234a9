package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const mostNames = 4 // of a package's channels or an entry's skips

// Catalogs writes a table of catalogs.
func Catalogs(p *Page, resp *tenonv1.ListCatalogsResponse) {
	rows := [][]cell{cells(bold, "CATALOG", "PACKAGES", "BUNDLES", "DIGEST")}
	var stale []*tenonv1.Warning
	for _, c := range resp.Catalogs {
		rows = append(rows, cells(plain, c.Name, fmt.Sprint(c.PackageCount), fmt.Sprint(c.BundleCount), c.Digest))
		if c.StaleMessage != "" {
			stale = append(stale, &tenonv1.Warning{Reason: tenonv1.ReasonCatalogStale, Message: withSubject(c.Name, c.StaleMessage)})
		}
	}
	p.table("", rows)
	p.warnings(stale)
}

// Packages writes a table of packages.
func Packages(p *Page, resp *tenonv1.ListPackagesResponse) {
	rows := [][]cell{cells(bold, "PACKAGE", "LATEST", "CATALOG", "CHANNELS")}
	for _, pkg := range resp.Packages {
		channels := text.List(pkg.Channels, "and", mostNames)
		if pkg.Deprecation != "" {
			channels = joined(" ", channels, "(the package is deprecated)")
		}
		rows = append(rows, cells(plain, pkg.Name, pkg.HeadVersion, pkg.Catalog, channels))
	}
	p.table("", rows)
}

// Package writes a package's channels, and the facts and demands of one bundle:
// the only one that resp has, or else the head of the default channel.
func Package(p *Page, resp *tenonv1.GetPackageResponse) {
	p.heading(cell{resp.Package.GetName(), bold}, cell{text: ", in catalog " + resp.Package.GetCatalog()})
	p.deprecation(resp.Package.GetDeprecation())
	for _, channel := range resp.Channels {
		p.channel(channel, channel.Name == resp.Package.GetDefaultChannel())
	}
	for _, b := range resp.Bundles {
		if len(resp.Bundles) == 1 || b.Name == resp.Package.GetHeadBundle() {
			p.bundle(b)
		}
	}
}

func (p *Page) deprecation(message string) {
	if message != "" {
		p.table(gap, [][]cell{{{"deprecated", yellow}, {text: message}}})
	}
}

func (p *Page) channel(channel *tenonv1.Channel, isDefault bool) {
	switch {
	case channel.Name == "":
		p.heading(cell{"Versions", bold})
	case isDefault:
		p.heading(cell{"Channel " + channel.Name, bold}, cell{text: " (default)"})
	default:
		p.heading(cell{"Channel " + channel.Name, bold})
	}
	p.deprecation(channel.Deprecation)
	var rows [][]cell
	for _, e := range channel.Entries {
		skips := joined(", and ", text.List(e.Skips, "and", mostNames), e.SkipRange)
		edges := joined("; ", labelled("replaces", e.Replaces), labelled("skips", skips))
		rows = append(rows, []cell{{text: cmp.Or(e.Version, "-")}, {text: e.Bundle}, {edges, faint}})
	}
	p.table(gap, rows)
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func (p *Page) bundle(b *tenonv1.Bundle) {
	var rows [][]cell
	row := func(label, value string) {
		if value != "" {
			rows = append(rows, []cell{{label, cyan}, {text: value}})
		}
	}
	row("image", b.Image)
	var demands []*tenonv1.Constraint
	var others []string
	for _, property := range b.Properties {
		switch kind, value := property.Type, property.Value; kind {
		case model.TypePackage:
		case model.TypeGVK, model.TypeChartCRD:
			row("provides", subjectOf(kind, value))
		case model.TypePackageRequired, model.TypeGVKRequired, model.TypeLabelRequired, model.TypeOLMConstraint:
			demands = append(demands, &tenonv1.Constraint{Type: kind, Value: value})
		case model.TypeConstraint:
			inner := value.GetStructValue().GetFields()["value"]
			demands = append(demands, &tenonv1.Constraint{Type: field(value, "type"), Value: inner, Intent: field(value, "intent"), When: field(value, "when")})
		default:
			others = append(others, kind)
		}
	}
	for _, c := range append(demands, b.Constraints...) {
		intent := cmp.Or(c.Intent, field(c.Value, "intent"), "required")
		row(strings.ToLower(intent), joined(" ", subjectOf(c.Type, c.Value), labelled("when", c.When)))
	}
	slices.Sort(others)
	row("also has", strings.Join(slices.Compact(others), ", "))
	p.section("Bundle "+b.Name, rows)
}

// subjectOf names the package or API of a property or constraint, or else spells it out.
func subjectOf(kind string, value *structpb.Value) string {
	switch kind {
	case model.TypeGVK, model.TypeGVKRequired, model.TypeChartCRD:
		return string(model.NewAPI(field(value, "group"), field(value, "version"), field(value, "kind")))
	case model.TypePackageRequired:
		return joined(" ", field(value, "packageName"), field(value, "versionRange"))
	}
	return kind + " " + compact(value)
}

func field(value *structpb.Value, name string) string {
	return value.GetStructValue().GetFields()[name].GetStringValue()
}
