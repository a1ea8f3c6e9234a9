// Package chart reads Helm charts, as folders and as archives. It looks at a
// chart's own three top files, and never at templates or subcharts.
package chart

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

const (
	chartFile  = "Chart.yaml"
	valuesFile = "values.yaml"
	schemaFile = "values.schema.json"

	propertiesAnnotation = "tenon.properties"
)

var topFiles = []string{chartFile, valuesFile, schemaFile}

// content is a file as it was read. The zero content is that of a missing file.
type content struct {
	data []byte
	err  error
}

// files are a chart's top files.
type files struct {
	dir    string
	byName map[string]content
}

// Is reports whether dir is a chart.
func Is(dir *tree.Dir) bool {
	_, ok := dir.File(chartFile)
	return ok
}

// AddFolder adds the chart in dir to spec.
func AddFolder(spec *build.Spec, t *tree.Tree, dir *tree.Dir) error {
	chart := files{dir: dir.Path, byName: map[string]content{}}
	for _, name := range topFiles {
		if f, ok := dir.File(name); ok {
			data, err := t.Read(f)
			chart.byName[name] = content{data, err}
		}
	}
	return chart.add(spec, path.Join(dir.Path, chartFile))
}

// parse returns the first document of a file, or nil.
func (c files) parse(name string) (decode.Value, error) {
	file := c.byName[name]
	if file.err != nil {
		return nil, file.err
	}
	docs, err := decode.ParseRequest(path.Join(c.dir, name), file.data)
	if len(docs) == 0 {
		return nil, err
	}
	return docs[0], nil
}

// add fails only if the chart has no name; any other fault makes it invalid.
func (c files) add(spec *build.Spec, file string) error {
	doc, err := c.parse(chartFile)
	if err != nil {
		return err
	}
	shape := decode.Shape{File: path.Join(c.dir, chartFile)}
	name := shape.Need(doc, "name")
	if name == "" || doc.Get("type").Is("library") {
		return shape.Err()
	}
	b := build.BundleSpec{Source: build.Source{File: file}, Package: name, Loose: true}
	written := shape.Need(doc, "version")
	// Helm takes v1.2 for 1.2.0.
	if version, err := semver.NewVersion(written); err == nil {
		b.Version = version.String()
		written = b.Version
	} else {
		shape.Failf(doc.Get("version"), "%q is not a semantic version", written)
	}
	b.Name = name + ".v" + strings.TrimPrefix(written, "v")
	if b.Properties, err = c.properties(&shape, doc); err != nil {
		b.Invalid = err.Error()
	}
	spec.Bundles = append(spec.Bundles, b)
	return nil
}

func (c files) properties(shape *decode.Shape, doc decode.Value) ([]model.Property, error) {
	var all []model.Property
	if versions := shape.Text(doc.Get("kubeVersion")); versions != "" {
		all = append(all, model.Property{Type: property.KubeVersion, Value: decode.AppendString(nil, versions)})
	}
	annotation := shape.Map(doc.Get("annotations")).Get(propertiesAnnotation)
	declared, err := property.ReadText(propertiesAnnotation, annotation.Written())
	if err != nil {
		shape.Failf(doc.Get("annotations"), "%w", err)
	}
	config := map[string]json.RawMessage{}
	for _, p := range declared {
		if p.Type != property.Config {
			all = append(all, p)
		} else if p.Value[0] != '{' || json.Unmarshal(p.Value, &config) != nil {
			shape.Failf(annotation, "the value of %s must be a map", property.Config)
		}
	}
	if err := shape.Err(); err != nil {
		return nil, err
	}
	if err := c.addConfig(config); err != nil || len(config) == 0 {
		return all, err
	}
	value, err := json.Marshal(config)
	return append(all, model.Property{Type: property.Config, Value: value}), err
}

// addConfig sets the defaults and the schema that the chart's own files give.
func (c files) addConfig(config map[string]json.RawMessage) error {
	if file, ok := c.byName[valuesFile]; ok {
		if file.err != nil {
			return file.err
		}
		values, err := decode.Values(path.Join(c.dir, valuesFile), file.data)
		if err != nil {
			return err
		}
		if len(values.GetFields()) > 0 || config["defaults"] == nil {
			if config["defaults"], err = json.Marshal(values.AsMap()); err != nil {
				return err
			}
		}
	}
	schema, err := c.parse(schemaFile)
	if schema != nil {
		config["schema"] = schema.JSON()
	}
	return err
}
