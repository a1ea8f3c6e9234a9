package chart

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/catalog/internal/manifest"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/helm"
)

// readContents reads the values, schema, CRDs and subcharts of a chart, given its
// Chart.yaml. Its Defaults are nil without a values.yaml.
func (r *reading) readContents(c files, metadata decode.Value, depth int) (chart *helm.Chart, err error) {
	chart = &helm.Chart{}
	if f, ok := c.get(valuesFile); ok {
		values, err := decode.Values(c.name(valuesFile), f.data)
		if err = cmp.Or(f.err, err); err != nil {
			return nil, err
		}
		chart.Defaults = values.AsMap()
	}
	if chart.Schema, err = c.schema(); err != nil {
		return nil, err
	}
	if chart.Dependencies, err = c.dependencies(metadata); err != nil {
		return nil, err
	}
	if chart.CRDs, err = r.readCRDs(c); err != nil {
		return nil, err
	}
	subcharts := c.within(subchartsFolder)
	for _, name := range subcharts.entries() {
		if strings.IndexAny(name, "_.") == 0 || path.Ext(name) == ".prov" {
			continue
		}
		if depth == helm.MaxDepth {
			return nil, &decode.Error{File: subcharts.name(name), Err: helm.ErrTooDeep}
		}
		sub, err := r.readSubchart(subcharts, name, depth+1)
		if err != nil {
			return nil, err
		}
		chart.Subcharts = append(chart.Subcharts, sub)
	}
	// The names of their files change when a chart is packaged.
	slices.SortStableFunc(chart.Subcharts, func(a, b *helm.Chart) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return chart, nil
}

var errNoSubchart = errors.New("it is not a chart, and Helm refuses anything else in charts/ unless its name starts with _ or a dot")

// readSubchart reads an entry of a charts folder.
func (r *reading) readSubchart(subcharts files, entry string, depth int) (*helm.Chart, error) {
	var c files
	switch f, isFile := subcharts.get(entry); {
	case f.err != nil:
		return nil, f.err
	case !isFile:
		c = subcharts.within(entry)
	case path.Ext(entry) == ".tgz":
		charts, err := r.unpack(subcharts.name(entry), bytes.NewReader(f.data))
		if err != nil {
			return nil, err
		}
		if len(charts) == 1 {
			c = charts[0]
		}
	}
	if !c.has(chartFile) {
		return nil, &decode.Error{File: subcharts.name(entry), Err: errNoSubchart}
	}
	metadata, err := c.parse(chartFile)
	shape := decode.Shape{File: c.name(chartFile)}
	name, version := shape.Need(metadata, "name"), readVersion(&shape, metadata)
	if err = cmp.Or(err, shape.Err()); err != nil {
		return nil, err
	}
	sub, err := r.readContents(c, metadata, depth)
	if err == nil {
		sub.Name, sub.Version = name, version
	}
	return sub, err
}

func (c files) schema() (jsontext.Value, error) {
	doc, err := c.parse(schemaFile)
	if doc == nil {
		return nil, err
	}
	if doc.Kind() != decode.Map && doc.Kind() != decode.Bool {
		return nil, &decode.Error{File: c.name(schemaFile), Err: errors.New("a schema must be an object or a boolean")}
	}
	return jsontext.Value(doc.JSON()), nil
}

var aliasForm = regexp.MustCompile(`^[a-zA-Z0-9_-]*$`)

// dependencies reads those of requirements.yaml, or else of Chart.yaml.
func (c files) dependencies(metadata decode.Value) ([]helm.Dependency, error) {
	requirements, err := c.parse(requirementsFile)
	shape, list := decode.Shape{File: c.name(requirementsFile)}, requirements.Get("dependencies")
	if list == nil {
		shape.File, list = c.name(chartFile), metadata.Get("dependencies")
	}
	if shape.List(list) == nil {
		return nil, cmp.Or(err, shape.Err())
	}
	all, sections := []helm.Dependency{}, map[string]bool{}
	for entry := range list.Items() {
		d := helm.Dependency{
			Name: shape.Need(entry, "name"), Version: shape.Text(entry.Get("version")), Alias: shape.Text(entry.Get("alias")),
			Condition: shape.Text(entry.Get("condition")), Tags: shape.Texts(entry.Get("tags")),
		}
		for item := range shape.List(entry.Get("import-values")).Items() {
			if item.Kind() == decode.Map {
				d.Imports = append(d.Imports, helm.Import{Child: item.Get("child").Text(), Parent: item.Get("parent").Text()})
			} else if item.Kind() == decode.String {
				d.Imports = append(d.Imports, helm.Import{Child: "exports." + item.Text(), Parent: "."})
			}
		}
		section := cmp.Or(d.Alias, d.Name)
		if !aliasForm.MatchString(d.Alias) {
			shape.Failf(entry.Get("alias"), "only letters, digits, - and _ are allowed")
		} else if sections[section] {
			shape.Failf(entry, "two dependencies have the name or alias %q", section)
		}
		all, sections[section] = append(all, d), true
	}
	return all, cmp.Or(err, shape.Err())
}

var errTemplatedCRD = errors.New("it is a Go template, which Helm does not render in crds/")

// readCRDs returns, sorted, the APIs that the CRDs in a chart's crds/ serve.
func (r *reading) readCRDs(c files) ([]string, error) {
	var all []string
	for _, full := range c.within(crdsFolder).paths {
		name, f := full[len(c.prefix):], c.byPath[full]
		if !isCRDFile(name) {
			continue
		}
		if known, ok := r.crds.Load(f.sum); ok && f.err == nil {
			all = append(all, known.([]string)...)
			continue
		}
		objects, err := manifest.Parse(c.name(name), f.data)
		if err != nil && hasAction(f.data) {
			r.ignored = append(r.ignored, &decode.Error{File: c.name(name), Err: errTemplatedCRD})
			continue
		}
		if err = cmp.Or(f.err, err); err != nil {
			return nil, err
		}
		var apis []string
		for _, o := range objects {
			if crd := o.CRD(); crd != nil {
				for _, api := range crd.Served {
					apis = append(apis, string(api))
				}
			}
		}
		r.crds.Store(f.sum, apis)
		all = append(all, apis...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func hasAction(data []byte) bool {
	text, _ := decode.Text("", data)
	return strings.Contains(text, "{{")
}
