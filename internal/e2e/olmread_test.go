//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// The namespace has a Subscription that OLM generated, an upgrade that waits for
// approval, and the copy of a global operator's CSV.
func TestOLMsObjectsReadTheSameLiveAndSaved(t *testing.T) {
	withOLM(t)
	global := newScope(t, "atlas", operator{name: "map-globe", channels: stable("1.0.0")})
	global.apply("{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: all, namespace: atlas}}")
	global.subscribe("map-globe", "1.0.0")
	s := newScope(t, "survey",
		operator{name: "map-compass", channels: stable("1.0.0", "2.0.0"), releases: map[string]release{"1.0.0": {needs: "map-needle >=1.0.0"}}},
		operator{name: "map-needle", channels: stable("1.0.0")})
	s.ownGroup()
	s.subscribe("map-compass", "1.0.0")
	global.approve("map-globe.v1.0.0")
	s.approve("map-compass.v1.0.0", "map-needle.v1.0.0")
	global.awaitSucceeded("map-globe.v1.0.0")
	s.awaitSucceeded("map-compass.v1.0.0", "map-needle.v1.0.0")
	s.awaitOffer("map-compass.v2.0.0")
	s.await("the global CSV is copied", func() bool {
		return slices.ContainsFunc(listIn[v1alpha1.ClusterServiceVersion](s, csvs), func(c v1alpha1.ClusterServiceVersion) bool { return c.Name == "map-globe.v1.0.0" })
	})

	// Other tests change their own operators meanwhile, and only a live read knows the APIs.
	own := func(c *tenonv1.Cluster) *tenonv1.Cluster {
		c.Apis, c.KubernetesVersion = nil, ""
		c.StoredApis = slices.DeleteFunc(c.StoredApis, func(api string) bool { return !strings.HasPrefix(api, "map-") })
		c.Neighbors = slices.DeleteFunc(c.Neighbors, func(n *tenonv1.Neighbor) bool { return n.Namespace != global.namespace })
		return c
	}
	live, saved := own(readCluster(t, "--namespace", s.namespace)), &tenonv1.Cluster{}
	dump := run(t.Context(), t, "kubectl", "--kubeconfig", env.kubeconfig, "--cache-dir", t.TempDir(), "get", "--all-namespaces", "-o", "yaml",
		"customresourcedefinitions,clusterserviceversions,subscriptions,operatorgroups,installplans").want(t, 0).stdout
	printed := run(t.Context(), t, env.tenon, "cluster", "--objects", writeFile(t, "objects.yaml", dump), "--namespace", s.namespace, "-o", "json").want(t, 0).stdout
	check(t, protojson.Unmarshal([]byte(printed), saved))
	if !proto.Equal(live, own(saved)) {
		t.Errorf("live:\n%v\nsaved:\n%v", live, saved)
	}

	got := slices.Concat(live.InstallModes, live.StoredApis)
	for _, p := range live.Installed {
		got = append(got, fmt.Sprintln(p.Bundle, p.Catalog, p.Channel, p.Origin, p.Health, p.Installer, p.ObjectName))
	}
	for _, install := range live.Requested {
		got = append(got, "requested "+install.Package)
	}
	for _, n := range live.Neighbors {
		got = append(got, "neighbour "+n.Installed.Bundle)
	}
	wantEqual(t, "facts", got, "OwnNamespace",
		"map-compass.example.test/v1/Item", "map-globe.example.test/v1/Item", "map-needle.example.test/v1/Item",
		"map-compass.v1.0.0 hub stable ORIGIN_REQUESTED HEALTH_AVAILABLE INSTALLER_OLM_V0 map-compass-sub\n",
		"map-needle.v1.0.0 hub stable ORIGIN_DEPENDENCY HEALTH_AVAILABLE INSTALLER_OLM_V0 map-needle-stable-hub-survey\n",
		"requested map-compass", "neighbour map-globe.v1.0.0")
}
