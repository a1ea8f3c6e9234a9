// Package helm computes the values that Helm 4.2 gives to a chart and to each of
// its subcharts. Helm's own packages for this import client-go.
//
// The results follow Helm where it surprises too, since a schema that passes here
// must pass there. Values are as encoding/json decodes them into an interface.
package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// docs/limits.md lists these.
const (
	// MaxDepth bounds the levels of subcharts below a chart.
	MaxDepth = 10
	// MaxSubcharts bounds the subcharts of a chart, each counted once for each alias.
	MaxSubcharts = 1000
)

// Errors for a chart that passes a limit.
var (
	ErrTooDeep = fmt.Errorf("subcharts are nested past the limit of %d levels", MaxDepth)
	ErrTooMany = fmt.Errorf("the number of subcharts, with their aliases, is past the limit of %d", MaxSubcharts)
)

// Values is a map of configuration values.
type Values = map[string]any

// Chart is what a chart's files say of its values and its CRDs. With only its
// Dependencies and Subcharts, its JSON is the value of a tenon.subcharts property.
type Chart struct {
	Name     string         `json:"name,omitzero"`
	Version  string         `json:"version,omitzero"`
	Defaults Values         `json:"defaults,omitzero"`
	Schema   jsontext.Value `json:"schema,omitzero"`
	CRDs     []string       `json:"crds,omitzero"` // the APIs that its crds/ serve
	// Helm applies no alias or condition below a chart whose Dependencies are nil.
	Dependencies []Dependency `json:"dependencies,omitzero"`
	Subcharts    []*Chart     `json:"subcharts,omitzero"`

	whole *Chart // for an outline, the chart that it was made from
}

// Dependency is an entry of the dependencies in Chart.yaml.
type Dependency struct {
	Name      string   `json:"name"`
	Version   string   `json:"version,omitzero"` // a range
	Alias     string   `json:"alias,omitzero"`
	Condition string   `json:"condition,omitzero"`
	Tags      []string `json:"tags,omitzero"`
	Imports   []Import `json:"importValues,omitzero"`

	charts []*Chart // in an outline, the subcharts that it matches
}

// Import copies a map of a subchart's defaults to its parent. Both paths have dots
// between their keys, and a Parent of "." is the top.
type Import struct {
	Child  string `json:"child"`
	Parent string `json:"parent"`
}

// Read reads a chart from its defaults, which may be nil, and the value of its
// tenon.subcharts property.
func Read(defaults, subcharts []byte) (*Chart, error) {
	read, lenient := Chart{}, jsontext.AllowDuplicateNames(true)
	if err := json.Unmarshal(subcharts, &read, lenient); err != nil {
		return nil, errors.New("it is not a map of dependencies and subcharts")
	}
	c := &Chart{Dependencies: read.Dependencies, Subcharts: read.Subcharts}
	if defaults != nil && json.Unmarshal(defaults, &c.Defaults, lenient) != nil {
		return nil, errors.New("the chart's defaults cannot be read")
	}
	_, err := c.count(0)
	return c, err
}

// Property returns the value of c's tenon.subcharts property, or nil if it needs none.
func (c *Chart) Property() ([]byte, error) {
	if len(c.Dependencies)+len(c.Subcharts) == 0 {
		return nil, nil
	}
	if _, err := c.count(0); err != nil {
		return nil, err
	}
	return json.Marshal(Chart{Dependencies: c.Dependencies, Subcharts: c.Subcharts}, json.Deterministic(true))
}

// count returns how many subcharts c may have in use, and checks the limits.
func (c *Chart) count(depth int) (int, error) {
	if depth > MaxDepth {
		return 0, ErrTooDeep
	}
	total := len(c.Dependencies)
	for _, sub := range c.Subcharts {
		if sub == nil || sub.Name == "" {
			return 0, errors.New("a subchart has no name")
		}
		below, err := sub.count(depth + 1)
		if err = cmp.Or(err, tooMany(total)); err != nil {
			return 0, err
		}
		uses := 0
		for _, d := range c.Dependencies {
			if d.Name == sub.Name {
				uses++
			}
		}
		if total += uses * below; uses == 0 {
			total += 1 + below
		}
	}
	return total, tooMany(total)
}

func tooMany(count int) error {
	if count > MaxSubcharts {
		return ErrTooMany
	}
	return nil
}

// SubchartCRDs returns the APIs in the crds/ of all the charts below c, enabled or not.
func (c *Chart) SubchartCRDs() []string {
	var all []string
	for _, sub := range c.Subcharts {
		all = slices.Concat(all, sub.CRDs, sub.SubchartCRDs())
	}
	return all
}

// matches reports whether d is about c. With no range it is about none, and c
// then counts as a subchart that was not declared.
func (d Dependency) matches(c *Chart) bool {
	if d.Name != c.Name {
		return false
	}
	versions, err := semver.NewConstraint(d.Version)
	if err != nil {
		return false
	}
	version, err := semver.NewVersion(c.Version)
	return err == nil && versions.Check(version)
}
