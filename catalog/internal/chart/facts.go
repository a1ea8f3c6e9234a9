package chart

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
)

const propertiesAnnotation = "tenon.properties"

// addProperties gives b what a chart's files say.
func (r *reading) addProperties(b *build.BundleSpec, c files, metadata decode.Value) error {
	all, config, err := readDeclared(c.name(chartFile), metadata)
	if err != nil {
		return err
	}
	chart, err := r.readContents(c, metadata, 0)
	if err != nil {
		return err
	}
	if values := chart.Defaults; len(values) > 0 || values != nil && config["defaults"] == nil {
		if config["defaults"], err = json.Marshal(values); err != nil {
			return err
		}
	}
	if chart.Schema != nil {
		config["schema"] = json.RawMessage(chart.Schema)
	}
	if len(config) > 0 {
		all = append(all, model.Property{Type: model.TypeConfig, Value: jsonvalue.Object(config)})
	}
	top := sumOf(all)

	subcharts, err := chart.Property()
	if err != nil {
		return &decode.Error{File: c.name(subchartsFolder), Err: err}
	}
	if subcharts != nil {
		all = append(all, model.Property{Type: model.TypeSubcharts, Value: subcharts})
	}
	for _, api := range chart.CRDs {
		group, version, kind := model.API(api).Split()
		all = append(all, property.OfAPI(model.TypeChartCRD, group, version, kind))
	}
	b.Properties, b.Chart.Top = all, top
	return nil
}

func sumOf(properties []model.Property) string {
	sum := sha256.New()
	for _, p := range properties {
		value, _ := jsonvalue.Canonical(p.Value) // package build reports a fault
		fmt.Fprintf(sum, "%q %s\n", p.Type, []byte(value))
	}
	return string(sum.Sum(nil))
}

// readDeclared reads the properties that Chart.yaml gives, with the keys of tenon.config apart.
func readDeclared(file string, metadata decode.Value) (all []model.Property, config map[string]json.RawMessage, err error) {
	config, shape := map[string]json.RawMessage{}, decode.Shape{File: file}
	if versions := shape.Text(metadata.Get("kubeVersion")); versions != "" {
		all = append(all, model.Property{Type: model.TypeKubeVersion, Value: decode.AppendString(nil, versions)})
	}
	annotation := shape.Map(metadata.Get("annotations")).Get(propertiesAnnotation)
	declared, err := property.ReadText(propertiesAnnotation, annotation.Written())
	if err != nil {
		shape.Failf(metadata.Get("annotations"), "%w", err)
	}
	for _, p := range declared {
		if p.Type != model.TypeConfig {
			all = append(all, p)
		} else if p.Value[0] != '{' || json.Unmarshal(p.Value, &config) != nil {
			shape.Failf(annotation, "the value of %s must be a map", model.TypeConfig)
		}
	}
	return all, config, shape.Err()
}
