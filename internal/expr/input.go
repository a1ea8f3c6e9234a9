package expr

import (
	"encoding/json"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// The names of the variables.
const (
	propertiesVar = "properties"
	valueVar      = "value"
	clusterVar    = "cluster"
	bundleVar     = "bundle"
)

// The fields of the cluster variable that installing a bundle can change.
const (
	apisField     = "apis"
	unbackedField = "unbackedApis"
)

var adapter = types.DefaultTypeAdapter

// Input holds the variables of one evaluation. A rule reads those of its Scope.
type Input struct {
	Properties Value
	Value      Value
	Bundle     Value
	Cluster    *Cluster
}

// Value is a variable's value.
type Value struct{ val ref.Val }

// JSON returns the value of a JSON text. Numbers are doubles, as in OLM.
func JSON(raw json.RawMessage) Value {
	var decoded any
	if err := json.Unmarshal(raw, &decoded); err != nil {
		return Value{types.WrapErr(err)}
	}
	return Value{adapter.NativeToValue(decoded)}
}

// Bundle returns the bundle variable. An empty version is absent.
func Bundle(pkg, version, catalog string) Value {
	fields := map[string]string{"package": pkg, "catalog": catalog}
	if version != "" {
		fields["version"] = version
	}
	return Value{types.NewStringStringMap(adapter, fields)}
}

// ClusterFacts is what is known of a cluster. An empty fact is absent, so a rule
// that reads it cannot be evaluated.
type ClusterFacts struct {
	Kubernetes, OpenShift Platform
	Labels                map[string]string
	APIs, UnbackedAPIs    []string
}

// Platform is the version of Kubernetes or OpenShift. A rule sees it as Given, except that
// semver_compare reads it as Plain: a vendor's suffix is no prerelease.
type Platform struct{ Given, Plain string }

// Cluster is the cluster variable.
type Cluster struct {
	val       ref.Val
	platforms [2]Platform
}

// NewCluster returns the cluster variable for facts.
func NewCluster(facts ClusterFacts) *Cluster {
	fields := map[string]any{}
	if facts.Kubernetes.Given != "" {
		fields["kubernetesVersion"] = facts.Kubernetes.Given
	}
	if facts.OpenShift.Given != "" {
		fields["openshiftVersion"] = facts.OpenShift.Given
	}
	if len(facts.Labels) > 0 {
		fields["labels"] = types.NewStringStringMap(adapter, facts.Labels)
	}
	if len(facts.APIs) > 0 {
		fields[apisField] = types.NewStringList(adapter, facts.APIs)
	}
	// Once the APIs are listed, that none is unbacked is a fact too.
	if len(facts.APIs)+len(facts.UnbackedAPIs) > 0 {
		fields[unbackedField] = types.NewStringList(adapter, facts.UnbackedAPIs)
	}
	return &Cluster{types.NewStringInterfaceMap(adapter, fields), [2]Platform{facts.Kubernetes, facts.OpenShift}}
}

// PropertyReader makes the properties variable of one bundle after another. A
// value is decoded only if a rule reads it, and then once for all the bundles
// that share its memory. The zero PropertyReader is ready; neither it nor its
// results are safe for concurrent use.
type PropertyReader struct{ seen map[*byte]*property }

// keptProperties bounds the memory of a PropertyReader.
const keptProperties = 256

// Read returns a list of n {type, value}. No value may be empty.
func (r *PropertyReader) Read(n int, at func(i int) (typ string, value json.RawMessage)) Value {
	if r.seen == nil || len(r.seen) > keptProperties {
		r.seen = map[*byte]*property{}
	}
	list := make([]ref.Val, n)
	for i := range list {
		typ, raw := at(i)
		p := r.seen[&raw[0]]
		if p == nil || p.typ != typ || len(p.raw) != len(raw) {
			p = &property{typ: typ, raw: raw}
			r.seen[&raw[0]] = p
		}
		list[i] = p
	}
	return Value{types.NewRefValList(adapter, list)}
}

// property is a CEL map that puts off decoding its value.
type property struct {
	typ     string
	raw     json.RawMessage
	decoded traits.Mapper
}

func (p *property) whole() traits.Mapper {
	if p.decoded == nil {
		p.decoded = types.NewStringInterfaceMap(adapter, map[string]any{"type": p.typ, "value": JSON(p.raw).val})
	}
	return p.decoded
}

func (p *property) Find(key ref.Val) (ref.Val, bool) {
	if name, ok := key.(types.String); ok && name == "type" {
		return types.String(p.typ), true
	}
	return p.whole().Find(key)
}

func (p *property) Type() ref.Type                              { return types.MapType }
func (p *property) Size() ref.Val                               { return types.Int(2) }
func (p *property) Value() any                                  { return p.whole().Value() }
func (p *property) Get(key ref.Val) ref.Val                     { return p.whole().Get(key) }
func (p *property) Contains(key ref.Val) ref.Val                { return p.whole().Contains(key) }
func (p *property) Equal(other ref.Val) ref.Val                 { return p.whole().Equal(other) }
func (p *property) Iterator() traits.Iterator                   { return p.whole().Iterator() }
func (p *property) ConvertToType(t ref.Type) ref.Val            { return p.whole().ConvertToType(t) }
func (p *property) ConvertToNative(t reflect.Type) (any, error) { return p.whole().ConvertToNative(t) }
