//go:build e2e

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// commit follows `tenon resolve -o subscriptions`, checks that OLM ends on
// exactly these bundles, and that tenon then has nothing more to approve.
func (s *scope) commit(args []string, bundles ...string) {
	s.t.Helper()
	args = append(args, "-o", "subscriptions")
	s.follow(s.resolve(args...).want(s.t, 0).stdout)
	s.wantOnly(bundles...)
	if got := listIn[v1alpha1.Subscription](s, subscriptions); len(got) != len(bundles) {
		s.t.Errorf("want one Subscription for each package:\n%s", s.describe())
	}
	if again := s.resolve(args...).want(s.t, 0).stdout; strings.Contains(again, "Approve") || strings.Contains(again, "kind: OperatorGroup") {
		s.t.Errorf("asking again gives:\n%s", again)
	}
}

func (s *scope) wantOnly(bundles ...string) {
	s.t.Helper()
	var want []string
	for _, bundle := range sorted(bundles) {
		want = append(want, bundle+" Succeeded")
	}
	wantEqual(s.t, "CSVs", s.phases(), want...)
}

// The OperatorGroup comes with the Subscriptions. OLM alone would take both heads.
func TestOLMInstallsIntoAnEmptyNamespace(t *testing.T) {
	withOLM(t)
	s := newScope(t, "empty",
		operator{name: "bakery", channels: stable("1.0.0", "2.0.0"), releases: map[string]release{"1.0.0": {needs: "mill <2.0.0"}}},
		operator{name: "mill", channels: stable("1.0.0", "2.0.0"), releases: map[string]release{"1.0.0": {modes: []string{"OwnNamespace"}}}})
	neighbor := newScope(t, "occupied", operator{name: "oven", channels: stable("1.0.0")})
	neighbor.ownGroup() // which must not be taken for this namespace's
	neighbor.install("oven", "1.0.0")
	s.commit([]string{"bakery@1.0.0"}, "bakery.v1.0.0", "mill.v1.0.0")
}

// OLM alone would take the dependency's head, which fails under this OperatorGroup.
// It resolves between the two Subscriptions, and so makes two InstallPlans.
func TestOLMInstallsWithAPinnedDependency(t *testing.T) {
	withOLM(t)
	s := newScope(t, "pinned",
		operator{name: "tailor", channels: stable("1.0.0"), releases: map[string]release{"1.0.0": {needs: "loom >=1.0.0"}}},
		operator{name: "loom", channels: stable("1.0.0", "2.0.0"), releases: map[string]release{"2.0.0": {modes: []string{"AllNamespaces"}}}})
	s.ownGroup()
	s.slow = true
	s.commit([]string{"tailor"}, "tailor.v1.0.0", "loom.v1.0.0")
}

func TestOLMUpgradesByThreeHops(t *testing.T) {
	withOLM(t)
	s := newScope(t, "hops", operator{name: "ladder", channels: stable("1.0.0", "1.1.0", "1.2.0", "1.3.0", "2.0.0")})
	s.ownGroup()
	s.install("ladder", "1.0.0")
	s.commit([]string{"ladder@<2"}, "ladder.v1.3.0")
	s.awaitOffer("ladder.v2.0.0") // and it is left
}

// From 1.1.0, stable leads on to 1.2.0, and from there nothing leads to next.
func TestOLMFollowsARouteAcrossChannels(t *testing.T) {
	withOLM(t)
	s := newScope(t, "route", operator{name: "ferry", channels: map[string][]string{
		"stable": {"1.0.0", "1.1.0", "1.2.0"},
		"next":   {"(1.1.0)", "2.0.0", "2.1.0"},
	}})
	s.ownGroup()
	s.install("ferry", "1.0.0")
	s.stale = []string{"ferry.v1.2.0"}
	s.commit([]string{"ferry", "--channel", "next", "--any-channel"}, "ferry.v2.1.0")
}

func TestOLMChangesChannelAtOnce(t *testing.T) {
	withOLM(t)
	s := newScope(t, "turn", operator{name: "tram", channels: map[string][]string{"stable": {"1.0.0", "1.1.0"}, "next": {"(1.0.0)", "2.0.0"}}})
	s.ownGroup()
	s.install("tram", "1.0.0")
	s.awaitOffer("tram.v1.1.0")
	s.commit([]string{"tram", "--channel", "next"}, "tram.v2.0.0")
}

func TestOLMReplacesOnePackageByAnother(t *testing.T) {
	withOLM(t)
	s := newScope(t, "swap", operator{name: "candle", channels: stable("1.0.0")}, operator{name: "lamp", channels: stable("1.0.0")})
	s.ownGroup()
	s.install("candle", "1.0.0")
	s.commit([]string{"lamp", "--remove", "candle"}, "lamp.v1.0.0")
}

// The API that tannery needs is served already, by an operator in another namespace.
func TestOLMWantsAProviderInTheNamespace(t *testing.T) {
	withOLM(t)
	operators := []operator{
		{name: "well", channels: stable("1.0.0")},
		{name: "tannery", channels: stable("1.0.0"), releases: map[string]release{"1.0.0": {
			properties: []string{"{type: olm.gvk.required, value: {group: well.example.test, version: v1, kind: Item}}"},
		}}},
	}
	neighbor, s := newScope(t, "upstream", operators...), newScope(t, "downstream", operators...)
	neighbor.ownGroup()
	s.ownGroup()
	neighbor.install("well", "1.0.0")
	s.resolve("tannery", "-o", "subscriptions").want(t, 0, "SharedWithNeighbor")
	s.subscribe("tannery", "1.0.0")
	s.awaitOffer("tannery.v1.0.0", "well.v1.0.0")
	s.commit([]string{"tannery"}, "tannery.v1.0.0", "well.v1.0.0")
}

func TestOLMSharesAnInstallPlan(t *testing.T) {
	withOLM(t)
	s := newScope(t, "shared", operator{name: "plough", channels: stable("1.0.0", "2.0.0")}, operator{name: "harrow", channels: stable("1.0.0")})
	s.ownGroup()
	s.install("plough", "1.0.0")
	s.apply(s.resolve("harrow", "-o", "subscriptions").want(t, 0, "SharedInstallPlan", "plough").stdout)
	s.awaitOffer("harrow.v1.0.0", "plough.v2.0.0")
}

// The stale InstallPlan has the right bundles, but would subscribe to pasture again.
func TestOLMAddsADependencyInALaterHop(t *testing.T) {
	withOLM(t)
	s := newScope(t, "later",
		operator{name: "dairy", channels: stable("1.0.0", "1.1.0", "2.0.0"), releases: map[string]release{"2.0.0": {needs: "pasture <2.0.0"}}},
		operator{name: "pasture", channels: stable("1.0.0", "2.0.0")})
	s.ownGroup()
	s.install("dairy", "1.0.0")
	s.stale = []string{"dairy.v2.0.0", "pasture.v1.0.0"}
	s.commit([]string{"dairy"}, "dairy.v2.0.0", "pasture.v1.0.0")
}

func TestAPIServerAcceptsClusterExtensions(t *testing.T) {
	installRealCRDs(t, "olm.operatorframework.io_clusterextensions")
	extensions := env.kube.Resource(schema.GroupVersionResource{Group: "olm.operatorframework.io", Version: "v1", Resource: "clusterextensions"})
	t.Cleanup(func() {
		check(t, extensions.DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	})

	catalog := writeOperators(t,
		operator{name: "anvil", channels: stable("1.0.0", "2.0.0+build.7")},
		operator{name: "bellows", channels: stable("1.0.0", "2.0.0")},
		operator{name: "crucible", channels: map[string][]string{"stable": {"1.0.0"}, "Fast_1": {"2.0.0"}}})
	request := writeFile(t, "request.yaml", `
installs: [{package: anvil}, {package: bellows, versionRange: '<2', edges: EDGES_IGNORE}, {package: crucible, channel: Fast_1}]
cluster: {installed: [{package: bellows, version: 2.0.0, channel: stable, objectName: bellows-prod}]}`)
	printed := run(t.Context(), t, env.tenon, "resolve", "-f", request, "--server", serve(t, catalog), "--namespace", "forge",
		"--catalog-source", "hub=main", "--service-account", "installer", "-o", "clusterextensions").want(t, 0).stdout
	check(t, applyObjects(t.Context(), printed)) // which refuses an unknown field

	stored, err := extensions.List(t.Context(), metav1.ListOptions{})
	check(t, err)
	var got []string
	for _, item := range stored.Items {
		filter := item.Object["spec"].(map[string]any)["source"].(map[string]any)["catalog"].(map[string]any)
		got = append(got, item.GetName()+" "+filter["version"].(string)+" "+filter["upgradeConstraintPolicy"].(string))
	}
	wantEqual(t, "ClusterExtensions", got, "anvil 2.0.0+build.7 CatalogProvided", "bellows-prod 1.0.0 SelfCertified", "crucible 2.0.0 CatalogProvided")
}
