package build

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const needsLoom = `"type":"olm.package.required","value":{"packageName":"loom"}`

func describe(b *model.Bundle) string {
	var all []string
	for _, c := range b.Constraints {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s: %s. %s", strings.TrimPrefix(c.Intent.String(), "INTENT_"), c.Text, c.Message)))
	}
	return strings.Join(all, " | ")
}

var validItems = map[string]string{
	`olm.package.required {"packageName":"loom","versionRange":">=1.0.0","owner":"x"}`:         "REQUIRED: needs loom >=1.0.0.",
	`olm.package.required {"packageName":"loom","intent":"optional"}`:                          "OPTIONAL: needs loom.",
	`olm.gvk.required {"version":"v1","kind":"Pod"}`:                                           "REQUIRED: needs the API v1/Pod.",
	`olm.label.required {"label":"fast"}`:                                                      "REQUIRED: needs a bundle with the label fast.",
	`{` + needsLoom + `,"intent":"SUGGESTED","message":"Nice.","when":null}`:                   "SUGGESTED: needs loom. Nice.",
	`tenon.constraint {` + needsLoom + `,"intent":"Recommended"}`:                              "RECOMMENDED: needs loom.",
	`{"type":"olm.constraint","value":{"intent":"Optional","package":{"packageName":"loom"}}}`: "OPTIONAL: needs loom.",
	`olm.constraint {"failureMessage":"Buy it.","cel":{"rule":"size(properties)  > 1"}}`:       "REQUIRED: needs a bundle that meets `size(properties) > 1`. Buy it.",
	`olm.constraint {"not":{"constraints":[{"gvk":` + gvk("A") + `}]}}`:                        "REQUIRED: cannot be installed with a provider of the API g/v1/A.",

	`olm.constraint {"any":{"constraints":[{"package":{"packageName":"loom"},"failureMessage":"A"},{"gvk":` + gvk("A") + `,"failureMessage":"B"}]}}`: "REQUIRED: needs loom or the API g/v1/A. A; B",

	`{"type":"olm.package.reqiured","value":{"intent":7}}`: "REQUIRED: has a constraint of the unknown type olm.package.reqiured (did you mean olm.package.required?).",
	`{"type":"olm.pakage","value":{"intent":"Optional"}}`:  "OPTIONAL: has a constraint of the unknown type olm.pakage (did you mean olm.package.required?).",
	`{"type":"acme.licence"}`:                              "REQUIRED: has a constraint of the unknown type acme.licence.",
	`olm.csv.metadata {"minKubeVersion":"1.19.0-0"}`:       "REQUIRED: needs Kubernetes 1.19.0 or later.",
	`olm.csv.metadata {"minKubeVersion":""}`:               "",
	`olm.maxOpenShiftVersion 4.10`:                         "REQUIRED: supports OpenShift up to 4.10.",
	`acme.colour`:                                          "",
}

func TestConstraints(t *testing.T) {
	for item, want := range validItems {
		b := newBundle(item)
		same(t, item, b.Invalid+describe(b), want)
		same(t, item, b.Suspicious, nil)
	}
}

var invalidItems = map[string]string{
	`{` + needsLoom + `,"wehn":"false"}`:         `kiln.json:7: constraints[0]: unknown key "wehn" (did you mean when?)`,
	`{` + needsLoom + `,"intent":"Optionl"}`:     `unknown intent "Optionl" (did you mean Optional?)`,
	`{` + needsLoom + `,"intent":"unspecified"}`: `(expected Required, Recommended, Optional or Suggested)`,
	`{` + needsLoom + `,"when":"cluster."}`:      "when: the rule `cluster.` is not valid CEL",
	`{"value":{}}`:                               "type is missing",
	`{"type":`:                                   "not JSON",
	`{"type":"tenon.cluster","value":{}}`:        "rule is missing",

	`tenon.constraint {"type":"olm.package.required","value":{"packageName":"a","versionRnage":"1.x"}}`: `(did you mean versionRange?)`,
	`{"type":"olm.label.required","value":{"label":"a","intent":"Optional"},"intent":"Required"}`:       "but value.intent is Optional",
	`{"type":"olm.constraint","value":{"package":{"packageName":"a"},"failureMesage":""}}`:              `unknown key "failureMesage"`,

	`olm.package.required {"packageName":"a","intent":"soft"}`:             `unknown intent "soft"`,
	`olm.package.required {"packageName":"a","versionRange":"newest"}`:     `"newest" is not a range`,
	`olm.package.required {"packageName":["a"]}`:                           "packageName: want text, got a list",
	`olm.gvk.required {"group":"g","kind":"A"}`:                            "version is missing",
	`olm.gvk {"version":"g/v1","kind":"A"}`:                                "is not a group, a version and a kind",
	`olm.constraint {"package":{"name":"a"}}`:                              `unknown field "name"`,
	`olm.constraint {"all":[]}`:                                            "all: cannot be a JSON array",
	`olm.constraint {"any":{"constraints":[]}}`:                            "any has no constraints",
	`olm.constraint {"all":{"constraints":[null]}}`:                        "all[0]: want exactly one of",
	`olm.constraint {"package":{"packageName":"a"},"cel":{"rule":"true"}}`: "want exactly one of",
	`olm.package {"packageName":"loom","version":"1.0.0"}`:                 "its olm.package property names loom",
	`olm.package {"version":1.0}`:                                          `"1.0" is not a semantic version`,
	`olm.csv.metadata {"minKubeVersion":"recent"}`:                         `minKubeVersion: "recent" is not a version`,
	`olm.manifests.optional {"files":"a.yaml"}`:                            "files: want a list",
	`olm.manifests.optional {"manifests":[{"kind":"Probe"}]}`:              "manifests[0]: name is missing",
	`tenon.config {"sharedLayers":"Refuze"}`:                               "(did you mean Refuse?)",
	`tenon.config {"default":{}}`:                                          "(did you mean defaults?)",
	`tenon.config {"defaults":"secret"}`:                                   "defaults must be an object",
	`tenon.kubeVersion ">>1"`:                                              `">>1" is not a range`,
}

func TestInvalidBundles(t *testing.T) {
	for item, want := range invalidItems {
		mentions(t, item, newBundle(item).Invalid, want)
	}
	for typ := range constraint.Builtin() {
		mentions(t, typ+" with no value", newBundle(`{"type":"`+typ+`"}`).Invalid, typ)
	}
	for _, typ := range []string{model.TypePackage, model.TypeGVK, model.TypeLabel, model.TypeOptional, model.TypeConstraint, model.TypeConfig, model.TypeMaxOpenShift} {
		mentions(t, typ+" with no value", newBundle(typ).Invalid, typ)
		mentions(t, typ+" with null", newBundle(typ+" null").Invalid, typ)
	}
	mentions(t, "two versions", newBundle(`olm.package {"version":"1.0.0"}`, `olm.package {"version":"2.0.0"}`).Invalid, "1.0.0 and 2.0.0")
	mentions(t, "no version", Bundle(&BundleSpec{Name: "a", Package: "a"}, nil).Invalid, "gives its version")
	same(t, "a loader's fault comes first", Bundle(&BundleSpec{Version: "x", Invalid: "torn"}, nil).Invalid, "torn")
	notANumber := &tenonv1.Bundle{Properties: []*tenonv1.Property{{Type: "a", Value: structpb.NewNumberValue(math.NaN())}}}
	mentions(t, "NaN", Bundle(new(SpecFromProto(notANumber)), nil).Invalid, "not JSON")
}

func TestSuspiciousProperties(t *testing.T) {
	for item, want := range map[string]string{
		"olm.package.reqiured {}": "did you mean olm.package.required?", "tenon.constriant": "did you mean tenon.constraint?",
		"olm.GVK.required": "did you mean olm.gvk.required?", "olm.constraints": "did you mean olm.constraint?",
		"olm.maxOpenshiftVersion": "did you mean olm.maxOpenShiftVersion?", "tenon.cluster {}": "put it in constraints",
		`olm.package.required {"packageName":"a","versionRnage":"1.x"}`: "did you mean versionRange?",
		`olm.package.required {"packageName":"a","version":"1.x"}`:      "did you mean versionRange?",
		`olm.manifests.optional {"file":["a.yaml"]}`:                    "did you mean files?",

		`olm.package {}`: "", "olm.gvk " + gvk("A"): "", `olm.label {"label":"a"}`: "", "olm.deprecated": "", "olm.bundle.object": "",
		"olm.csv.metadata": "", "olm.substitutesFor": "", "olm.gvk.provided": "", "olm.channel": "", "acme.constraint": "", "a": "",
	} {
		b := newBundle(item)
		mentions(t, item, b.Invalid+strings.Join(b.Suspicious, ""), want)
	}
}

func TestFacts(t *testing.T) {
	b := newBundle(
		`olm.maxOpenShiftVersion "4.18"`, `{`+needsLoom+`}`, "olm.gvk "+gvk("B"), "olm.gvk "+gvk("A"), "olm.gvk "+gvk("B"),
		"olm.gvk.required "+gvk("C"), "olm.gvk.required "+gvk("C"), `olm.label {"label":"fast"}`, "olm.deprecated {}",
		`olm.package {"packageName":"kiln","version":"2.0.0"}`,
		`tenon.config {"defaults":{"a":1},"schema":true}`, `tenon.config {"defaults":{"b":2},"sharedLayers":"refuse"}`)
	same(t, "order", describe(b), "REQUIRED: needs the API g/v1/C. | REQUIRED: needs loom. | REQUIRED: supports OpenShift up to 4.18.")
	same(t, "facts", fmt.Sprint(b.Version, b.Provides, b.Labels, b.Withdrawn), "2.0.0 [g/v1/A g/v1/B] [fast] true")
	same(t, "HasAPI", []bool{b.HasAPI("g/v1/B"), b.HasAPI("g/*/A"), b.HasAPI("g/v2/A"), b.HasAPI("*/A")}, []bool{true, true, false, false})
	same(t, "config", b.Config, &model.Config{Stated: true, Defaults: json.RawMessage(`{"b":2}`), Schema: json.RawMessage("true"), RefuseShared: true})
}

func TestResources(t *testing.T) {
	spec := bundleSpec("kiln", "1.0.0", `olm.manifests.optional {"files":["manifests/rule.yaml"],"manifests":[
		{"group":"g","kind":"Service","name":"web"}, {"group":"g","kind":"Probe","name":"p","namespace":"east"}]}`)
	same(t, "without manifests", Bundle(spec, nil).Resources, []model.Resource{
		{API: "g/*/Service", Name: "web", Optional: true},
		{API: "g/*/Probe", Name: "p", Namespace: "east", Optional: true, Index: 1},
	})
	spec.Manifests = heldManifests{}
	spec.Resources = []ResourceSpec{
		{API: "v1/Service", Name: "web"},
		{API: "g/v1/Service", Name: "web", Namespace: "any"},
		{API: "g/v1/Probe", Name: "p", Namespace: "west"},
		{API: "g/v1/Rule", Name: "r", File: "rule.yaml"},
		{API: "operators.coreos.com/v1alpha1/ClusterServiceVersion"},
		{API: "g/v1/ClusterServiceVersion"},
		{API: "apiextensions.k8s.io/v1/CustomResourceDefinition"},
	}
	var got []string
	for _, r := range Bundle(spec, nil).Resources {
		got = append(got, fmt.Sprint(r.Index, r.Optional, r.Exempt))
	}
	same(t, "index, optional, exempt", got, []string{"6 false false", "0 false false", "1 true false", "2 false false", "3 true false", "4 false true", "5 false false"})
}

// FuzzBundle checks that a bundle means the same once it is stored and sent back.
func FuzzBundle(f *testing.F) {
	for _, item := range slices.Concat(slices.Sorted(maps.Keys(validItems)), slices.Sorted(maps.Keys(invalidItems))) {
		f.Add(item)
	}
	f.Add(`tenon.constraint {"type":1.20,"message":4.10}`)
	facts := manyAPIs(2)
	f.Fuzz(func(t *testing.T, item string) {
		if item == "" {
			return
		}
		b := newBundle(item)
		for _, c := range b.Constraints {
			_, _ = c.Applies(cluster(t, facts))
			_, _ = c.Misfit(cluster(t, facts))
			if c.Text == "" || c.Intent == 0 || (c.Target != nil) != (c.Kind == model.Requires || c.Kind == model.Excludes) {
				t.Fatalf("incomplete: %+v", c)
			}
			if c.Target != nil {
				c.Target.Matches(b)
			}
		}
		stored := b.Proto()
		again := Bundle(new(SpecFromProto(stored)), nil)
		if !proto.Equal(again.Proto(), Bundle(new(SpecFromProto(again.Proto())), nil).Proto()) {
			t.Errorf("unstable: %v", stored)
		}
		if b.Invalid == "" {
			same(t, "constraints", again.Invalid+describe(again), describe(b))
			same(t, "facts", fmt.Sprint(again.Version, again.Provides, again.Labels, again.Resources), fmt.Sprint(b.Version, b.Provides, b.Labels, b.Resources))
		}
	})
}

func TestNumbersOfOtherTypesStayNumbers(t *testing.T) {
	b := newBundle(`tenon.constraint {"type":"acme.share","value":0.50}`, `tenon.config {"defaults":{"ratio":0.50}}`)
	again := Bundle(new(SpecFromProto(b.Proto())), nil)
	same(t, "values", string(only(t, again).Value)+string(again.Config.Defaults), `0.5{"ratio":0.5}`)
}

func TestInvalidConstraintSurvivesStorage(t *testing.T) {
	stored := newBundle(`{` + needsLoom + `,"wehn":"false"}`).Proto()
	mentions(t, "fault", Bundle(new(SpecFromProto(stored)), nil).Invalid, "wehn")
}
