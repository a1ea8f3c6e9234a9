//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"google.golang.org/protobuf/encoding/protojson"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Each of these tests sees tenon refuse a bundle, and then OLM fail on it.

// wantRefusal checks that tenon plans no step for a package, and why.
func (s *scope) wantRefusal(pkg, reason, cause string) {
	s.t.Helper()
	r := s.resolve(pkg, "--installer", "olm-v0", "-o", "json")
	plan := &tenonv1.ResolveResponse{}
	if err := protojson.Unmarshal([]byte(r.stdout), plan); err != nil {
		s.t.Fatalf("%v\n%s", err, r.stderr)
	}
	if len(plan.Steps) > 0 || len(plan.Packages) != 1 || plan.Packages[0].Reason != reason || !strings.Contains(plan.Packages[0].Explanation.GetText(), cause) {
		s.t.Errorf("want no steps, and %s because of %s:\n%s", reason, cause, r.stdout)
	}
}

func (s *scope) awaitFailedPlan(cause string) {
	s.t.Helper()
	s.await("an InstallPlan fails with "+cause, func() bool {
		return slices.ContainsFunc(listIn[v1alpha1.InstallPlan](s, installPlans), func(p v1alpha1.InstallPlan) bool {
			return p.Status.Phase == v1alpha1.InstallPlanPhaseFailed && strings.Contains(p.Status.GetCondition(v1alpha1.InstallPlanInstalled).Message, cause)
		})
	})
}

func TestOLMFailsOnAnInstallMode(t *testing.T) {
	withOLM(t)
	s := newScope(t, "mode", operator{name: "beacon", channels: stable("1.0.0"), releases: map[string]release{"1.0.0": {modes: []string{"AllNamespaces"}}}})
	s.ownGroup()
	s.wantRefusal("beacon", tenonv1.ReasonClusterIncompatible, "OwnNamespace")

	s.subscribe("beacon", "1.0.0")
	s.approve("beacon.v1.0.0")
	s.await("the CSV fails", func() bool {
		return slices.ContainsFunc(listIn[v1alpha1.ClusterServiceVersion](s, csvs), func(csv v1alpha1.ClusterServiceVersion) bool {
			return csv.Status.Phase == v1alpha1.CSVPhaseFailed && csv.Status.Reason == v1alpha1.CSVReasonUnsupportedOperatorGroup
		})
	})
}

func TestOLMFailsOnAStoredVersion(t *testing.T) {
	withOLM(t)
	s := newScope(t, "stored", operator{name: "cellar", channels: stable("1.0.0", "2.0.0"), releases: map[string]release{"1.0.0": {apis: []string{"v1alpha1"}}}})
	s.ownGroup()
	s.install("cellar", "1.0.0")
	s.wantRefusal("cellar", tenonv1.ReasonHeldBack, "storedVersions")

	s.approve("cellar.v2.0.0")
	s.awaitFailedPlan("risk of data loss")
}

// 1.1.0 is a successor and in range, but OLM offers only the head.
func TestOLMOffersOneSuccessor(t *testing.T) {
	withOLM(t)
	s := newScope(t, "skip", operator{name: "hurdle", channels: stable("1.0.0", "1.1.0", "2.0.0"), releases: map[string]release{"2.0.0": {skipRange: "<2.0.0"}}})
	s.ownGroup()
	s.install("hurdle", "1.0.0")
	s.wantRefusal("hurdle@<2", tenonv1.ReasonHeldBack, "2.0.0")

	s.awaitOffer("hurdle.v2.0.0")
}

func TestOLMFailsOnAnUnsupportedKind(t *testing.T) {
	withOLM(t)
	s := newScope(t, "kind", operator{name: "wagon", channels: stable("1.0.0"), releases: map[string]release{"1.0.0": {
		manifests: []string{"{apiVersion: apps/v1, kind: Deployment, metadata: {name: extra}, spec: " + deploymentSpec + "}"},
	}}})
	s.ownGroup()
	s.wantRefusal("wagon", tenonv1.ReasonRequiredResourceNotSupported, "Deployment")

	s.subscribe("wagon", "1.0.0")
	s.approve("wagon.v1.0.0")
	s.awaitFailedPlan(v1alpha1.ErrInvalidInstallPlan.Error())
}

// The bundle calls the resource optional, to no avail.
func TestOLMFailsOnAMissingAPI(t *testing.T) {
	withOLM(t)
	s := newScope(t, "missing", operator{name: "gauge", channels: stable("1.0.0"), releases: map[string]release{"1.0.0": {
		manifests:  []string{"{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: metrics}}"},
		properties: []string{"{type: olm.manifests.optional, value: {manifests: [{group: monitoring.coreos.com, kind: ServiceMonitor, name: metrics}]}}"},
	}}})
	s.ownGroup()
	s.wantRefusal("gauge", tenonv1.ReasonRequiredResourceNotSupported, "ServiceMonitor")

	s.subscribe("gauge", "1.0.0")
	s.approve("gauge.v1.0.0")
	s.awaitFailedPlan("ServiceMonitor")
}
