package constraint

import (
	"encoding/json"
	"strings"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
)

func readClusterRule(value json.RawMessage, compile model.Compiler) (*model.Constraint, error) {
	f := jsonvalue.ReadFields(value)
	source := f.Need("rule")
	if f.Err != nil {
		return nil, f.Err
	}
	rule, err := compile(expr.OverCluster, source)
	return &model.Constraint{Kind: model.Fits, Text: "needs a cluster where " + expr.Quote(source), Rule: rule}, err
}

func readNativeAPI(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	api, err := ReadAPI(value)
	check := func(c *model.Cluster) string {
		if !c.KnowsAPIs() || c.Serves(api) {
			return ""
		}
		return "this cluster does not serve it"
	}
	return &model.Constraint{Kind: model.Fits, API: api, Text: "needs the native API " + string(api), Check: check}, err
}

func readKubeVersion(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	written, err := jsonvalue.Text(value)
	if err != nil {
		return nil, err
	}
	allowed, err := versions.ParseRequestRange(written)
	check := func(c *model.Cluster) string { return misfit(c.Kubernetes, allowed.Contains) }
	return &model.Constraint{Kind: model.Fits, Text: "needs Kubernetes " + written, Check: check}, err
}

func readMinKube(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	least, err := readPlatformVersion(value)
	check := func(c *model.Cluster) string {
		return misfit(c.Kubernetes, func(v model.Version) bool { return v.Compare(least) >= 0 })
	}
	return &model.Constraint{Kind: model.Fits, Text: "needs Kubernetes " + least.String() + " or later", Check: check}, err
}

func readMaxOpenShift(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	most, err := readPlatformVersion(value)
	if err != nil {
		return nil, err
	}
	check := func(c *model.Cluster) string {
		return misfit(c.OpenShift, func(v model.Version) bool { return versions.CompareOpenShift(v, most) <= 0 })
	}
	return &model.Constraint{Kind: model.Fits, Text: "supports OpenShift up to " + most.Minor(), Check: check}, nil
}

// misfit returns "" if the platform's version fits, or was not given.
func misfit(p model.Platform, fits func(model.Version) bool) string {
	if p.Version.IsZero() || fits(p.Version) {
		return ""
	}
	return "this cluster runs " + text.Excerpt(p.Given)
}

// readPlatformVersion reads a version that may be a bare number, or carry a
// second pair of quotes from an annotation.
func readPlatformVersion(value json.RawMessage) (model.Version, error) {
	s, err := jsonvalue.Text(value)
	if err != nil {
		return model.Version{}, err
	}
	return versions.ParsePlatform(strings.Trim(s, `"`), 1)
}
