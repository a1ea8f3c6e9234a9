package build

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const costlyClusterRule = `cluster.apis.all(a, cluster.apis.all(b, cluster.apis.all(c, true)))`

func manyAPIs(n int) *tenonv1.Cluster {
	c := &tenonv1.Cluster{KubernetesVersion: "v1.31.2-eks-7f9249a"}
	for i := range n {
		c.Apis = append(c.Apis, fmt.Sprintf("group%d.example.io/v1/Kind%d", i/8, i))
	}
	return c
}

func TestMisfit(t *testing.T) {
	kube := func(v string) *tenonv1.Cluster { return &tenonv1.Cluster{KubernetesVersion: v} }
	shift := func(v string) *tenonv1.Cluster { return &tenonv1.Cluster{OpenshiftVersion: v} }
	const gpu = `{"type":"tenon.cluster","value":{"rule":"cluster.labels.gpu == 'yes'"}}`
	const native = `olm.csv.metadata {"nativeAPIs":[{"group":"","version":"v1","kind":"Pod"}]}`
	for _, tt := range []struct {
		item  string
		facts *tenonv1.Cluster
		want  string
	}{
		{`olm.csv.metadata {"minKubeVersion":"1.31.2"}`, kube("v1.31.2-eks-7f9249a"), ""},
		{`olm.csv.metadata {"minKubeVersion":"1.31.3"}`, kube("v1.31.2+k3s1"), "this cluster runs v1.31.2+k3s1"},
		{`olm.csv.metadata {"minKubeVersion":"1.28.0-0"}`, kube("1.28+"), ""},
		{`olm.csv.metadata {"minKubeVersion":"v1.22"}`, kube("1.21"), "this cluster runs 1.21"},
		{`olm.csv.metadata {"minKubeVersion":1.20}`, kube("1.19"), "this cluster runs 1.19"},
		{`olm.csv.metadata {"minKubeVersion":"1.99.0"}`, nil, ""},
		{`olm.maxOpenShiftVersion 4.10`, shift("4.10.67"), ""},
		{`olm.maxOpenShiftVersion "4.10.3"`, shift("4.11.0-rc.1"), "this cluster runs 4.11.0-rc.1"},
		{`olm.maxOpenShiftVersion "\"4.20\""`, shift("5.0"), "this cluster runs 5.0"},
		{`olm.maxOpenShiftVersion "4.8"`, kube("1.35"), ""},
		{`tenon.kubeVersion ">= 1.22.0"`, kube("v1.22.0-gke.1"), ""},
		{`tenon.kubeVersion ">=1.22.0-0 <1.30"`, kube("1.30"), "this cluster runs 1.30"},
		{`tenon.kubeVersion "<1.0"`, nil, ""},
		{native, nil, ""},
		{native, &tenonv1.Cluster{Apis: []string{"v1/Pod"}}, ""},
		{native, manyAPIs(1), "this cluster does not serve it"},
		{gpu, &tenonv1.Cluster{Labels: map[string]string{"gpu": "yes"}}, ""},
		{gpu, &tenonv1.Cluster{Labels: map[string]string{"gpu": "no"}}, "that is false for this cluster"},
		{gpu, nil, "that cannot be evaluated for this cluster (no such key: labels)"},
	} {
		// A bundle that was stored and sent back must fare the same.
		b := newBundle(tt.item)
		for _, b := range []*model.Bundle{b, Bundle(new(SpecFromProto(b.Proto())), nil)} {
			c := only(t, b)
			got, err := c.Misfit(cluster(t, tt.facts))
			same(t, fmt.Sprint(tt.item, " on ", tt.facts), fmt.Sprint(c.Kind, got, err), fmt.Sprint(model.Fits, tt.want, nil))
		}
	}
	c := only(t, newBundle(`{"type":"tenon.cluster","value":{"rule":"`+costlyClusterRule+`"}}`))
	if _, err := c.Misfit(cluster(t, manyAPIs(200))); !errors.Is(err, model.ErrTooCostly) {
		t.Errorf("a costly rule gave %v", err)
	}
}

func TestWhen(t *testing.T) {
	c := cluster(t, manyAPIs(200))
	for rule, want := range map[string]bool{
		``: true, `false`: false, `cluster.labels.vendor == 'x'`: true, `cluster.kubernetesVersion`: true, costlyClusterRule: true,
		`semver_compare(cluster.kubernetesVersion, '1.31.2') < 0`: false,
	} {
		got, err := only(t, newBundle(fmt.Sprintf(`{"type":"olm.label.required","value":{"label":"a"},"when":%q}`, rule))).Applies(c)
		same(t, rule, got, want)
		if (err != nil) != (rule == costlyClusterRule) || err != nil && !errors.Is(err, model.ErrTooCostly) {
			t.Errorf("%s: %v", rule, err)
		}
	}
}

func TestConstraintReadsAPIs(t *testing.T) {
	for item, want := range map[string]bool{
		`{` + needsLoom + `,"when":"size(cluster['ap' + 'is']) > 0"}`:                         true,
		`{` + needsLoom + `,"when":"cluster.labels.apis == 'a'"}`:                             false,
		`{"type":"tenon.cluster","value":{"rule":"cluster.exists(k, size(cluster[k]) > 9)"}}`: true,
		`{"type":"tenon.cluster","value":{"rule":"has(cluster.labels.therapist)"}}`:           false,
		`{` + needsLoom + `}`: false,
	} {
		b := newBundle(item)
		same(t, item, []bool{only(t, b).ReadsAPIs(), model.Summarize(b).ReadsAPIs}, []bool{want, want})
	}
}

func TestClusterAPIs(t *testing.T) {
	c := cluster(t, &tenonv1.Cluster{Apis: []string{"v1/Pod", "g/v2/Probe"}, UnbackedApis: []string{"g/v2/Probe"}})
	for range 20 { // the APIs are indexed only after some use
		for api, want := range map[model.API]bool{"v1/Pod": true, "*/Pod": true, "g/*/Probe": true, "g/v1/Probe": false, "*/Probe": false, "g/*/robe": false} {
			same(t, string(api), c.Serves(api), want)
		}
	}
	same(t, "unbacked", []bool{c.Unbacked("g/v2/Probe"), c.Unbacked("v1/Pod")}, []bool{true, false})

	when := only(t, newBundle(`{"type":"x","when":"'g/v1/New' in cluster.apis"}`))
	before, _ := when.Applies(c)
	more := c.After([]model.API{"g/v1/New"}, nil).After([]model.API{"g/v2/Probe"}, []model.API{"v1/Pod"})
	after, _ := when.Applies(more)
	same(t, "After", []bool{before, after, c.Serves("g/v1/New"), more.Serves("g/*/New"), more.Serves("v1/Pod")}, []bool{false, true, false, true, true})
	same(t, "unbacked after", []bool{more.Unbacked("g/v2/Probe"), more.Unbacked("v1/Pod")}, []bool{false, true})
	same(t, "Without", more.Without([]model.API{"g/v1/New"}).Serves("g/v1/New"), false)
	if blank := cluster(t, nil); blank.KnowsAPIs() || blank.After([]model.API{"v1/Pod"}, nil) != blank {
		t.Error("a cluster with no APIs given knows some")
	}
}

func TestBadClusters(t *testing.T) {
	for want, facts := range map[string]*tenonv1.Cluster{
		`cluster.kubernetesVersion: "latest"`:  {KubernetesVersion: "latest"},
		`cluster.kubernetesVersion: "1.2.3.4"`: {KubernetesVersion: "1.2.3.4"},
		`cluster.openshiftVersion: "4"`:        {OpenshiftVersion: "4"},
		`cluster.apis[1]: "Service"`:           {Apis: []string{"v1/Pod", "Service"}},
		`cluster.unbackedApis[0]: ""`:          {UnbackedApis: []string{""}},
	} {
		_, err := model.NewCluster(facts)
		mentions(t, "error", fmt.Sprint(err), want)
	}
}

func TestLayerRule(t *testing.T) {
	rule, err := expr.Compile(expr.OverLayer, `bundle.catalog == "main" && semver_compare(bundle.version, "1.0.0") >= 0 && cluster.labels.zone == bundle.package`)
	if err != nil {
		t.Fatal(err)
	}
	c := cluster(t, &tenonv1.Cluster{Labels: map[string]string{"zone": "kiln"}})
	same(t, "main", fmt.Sprint(c.LayerApplies(rule, newBundle(), "main")), "true <nil>")
	same(t, "extra", fmt.Sprint(c.LayerApplies(rule, newBundle(), "extra")), "false <nil>")
	same(t, "no labels", fmt.Sprint(cluster(t, nil).LayerApplies(rule, newBundle(), "main")), "false no such key: labels")
	_, err = expr.Compile(expr.OverLayer, "size(properties) > 0")
	mentions(t, "another scope's variable", fmt.Sprint(err), "undeclared reference to 'properties'")
}

func BenchmarkNewCluster(b *testing.B) {
	facts := manyAPIs(1000)
	for b.Loop() {
		cluster(b, facts).Serves("v1/Pod")
	}
}
