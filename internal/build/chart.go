package build

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/helm"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
)

// ChartSpec is what the bundle of a Helm chart has beside its properties.
type ChartSpec struct {
	// Digest changes with any of its files.
	Digest string
	// Top is equal for copies whose Chart.yaml, values and schema say the same, such
	// as a folder and the archive that was made of it. It is empty if the chart is invalid.
	Top string
	// Packaged marks an archive, which is preferred among such copies.
	Packaged bool
	// Reread returns the bundle as it was before Outline, or is nil.
	Reread func() (*BundleSpec, error)
}

// sameChart reports whether a and b are copies of one chart.
func sameChart(a, b *BundleSpec) bool {
	return a.Chart != nil && b.Chart != nil && a.Chart.Top != "" && a.Chart.Top == b.Chart.Top
}

// archivesFirst orders the copies of a bundle.
func archivesFirst(a, b *BundleSpec) int {
	rank := func(spec *BundleSpec) int {
		if spec.Chart != nil && spec.Chart.Packaged {
			return 0
		}
		return 1
	}
	return cmp.Compare(rank(a), rank(b))
}

// finishChart works out the CRDs of b's subcharts, once its properties are read.
func finishChart(b *model.Bundle, spec *BundleSpec) error {
	if spec.Chart != nil {
		b.ContentDigest = spec.Chart.Digest
		if reread := spec.Chart.Reread; reread != nil {
			b.Config.Reread = func() (*model.Bundle, error) {
				whole, err := reread()
				if err != nil {
					return nil, err
				}
				return Bundle(whole, b.Catalog), nil
			}
		}
	}
	if b.Config != nil && b.Config.Subcharts != nil {
		chart, err := helm.Read(b.Config.Defaults, b.Config.Subcharts)
		if err != nil {
			return fmt.Errorf("property %s: %w", model.TypeSubcharts, err)
		}
		below := chart.SubchartCRDs()
		if len(below) > 0 {
			for _, api := range b.ChartCRDs {
				chart.CRDs = append(chart.CRDs, string(api))
			}
			b.Config.Switches = helm.NewUmbrella(chart.Outline())
		}
		for _, api := range below {
			b.ChartCRDs = append(b.ChartCRDs, model.API(api))
		}
	}
	if crds := b.ChartCRDs; len(crds) > 0 {
		b.ChartCRDs = nil // so far, it owns all that it provides
		*b = *b.WithChartCRDs(crds)
	}
	return nil
}

// Outline drops the schemas from a chart's properties, and all the defaults that
// have no part in enabling its subcharts.
func Outline(spec *BundleSpec) error {
	var config configProperty
	var subcharts json.RawMessage
	for _, p := range spec.Properties {
		switch p.Type {
		case model.TypeConfig:
			value, err := jsonvalue.Canonical(p.Value)
			read, fault := readConfig(value)
			if err = cmp.Or(err, fault); err != nil {
				return fmt.Errorf("property %s: %w", p.Type, err)
			}
			config = *read
		case model.TypeSubcharts:
			subcharts = p.Value
		}
	}
	outline := &helm.Chart{Defaults: helm.Values{}}
	if subcharts != nil {
		chart, err := helm.Read(config.defaults, subcharts)
		if err != nil {
			return fmt.Errorf("property %s: %w", model.TypeSubcharts, err)
		}
		outline = chart.Outline()
	}
	for i, p := range spec.Properties {
		var err error
		switch p.Type {
		case model.TypeConfig:
			spec.Properties[i].Value, err = json.Marshal(struct {
				Defaults     helm.Values `json:"defaults"`
				SharedLayers string      `json:"sharedLayers,omitempty"`
			}{outline.Defaults, config.sharedLayers})
		case model.TypeSubcharts:
			spec.Properties[i].Value, err = outline.Property()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
