//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

var (
	catalogSources = v1alpha1.SchemeGroupVersion.WithResource("catalogsources")
	subscriptions  = v1alpha1.SchemeGroupVersion.WithResource("subscriptions")
	installPlans   = v1alpha1.SchemeGroupVersion.WithResource("installplans")
	csvs           = v1alpha1.SchemeGroupVersion.WithResource("clusterserviceversions")
)

// scope is a namespace under OLM, with a CatalogSource "hub" of its own.
type scope struct {
	t                  *testing.T
	namespace, catalog string
	nudged             time.Time
	// These make follow as slow as a person may be.
	slow  bool     // OLM settles between one object and the next
	stale []string // OLM offers these bundles before the file is applied again
}

// newScope makes the namespace, with no OperatorGroup. Call withOLM first.
func newScope(t *testing.T, namespace string, operators ...operator) *scope {
	t.Helper()
	s := &scope{t: t, namespace: namespace, catalog: writeOperators(t, operators...)}
	s.apply(fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {name: hub, namespace: %[1]s},
 spec: {sourceType: grpc, address: '%[2]s'}}`, namespace, serveRegistry(t, s.catalog)))
	s.await("OLM reaches the catalog", func() bool {
		return slices.ContainsFunc(listIn[v1alpha1.CatalogSource](s, catalogSources), func(c v1alpha1.CatalogSource) bool {
			return c.Status.GRPCConnectionState != nil && c.Status.GRPCConnectionState.LastObservedState == "READY"
		})
	})
	return s
}

func (s *scope) apply(documents string) {
	s.t.Helper()
	check(s.t, applyObjects(s.t.Context(), documents))
}

func (s *scope) delete(resource schema.GroupVersionResource, name string) {
	s.t.Helper()
	check(s.t, env.kube.Resource(resource).Namespace(s.namespace).Delete(s.t.Context(), name, metav1.DeleteOptions{}))
}

// ownGroup gives the namespace an OperatorGroup that targets it alone.
func (s *scope) ownGroup() {
	s.t.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: operators.coreos.com/v1, kind: OperatorGroup,
		metadata: {name: own, namespace: %[1]s}, spec: {targetNamespaces: [%[1]s]}}`, s.namespace))
}

// subscribe asks OLM for a bundle in the channel "stable", with manual approval
// and without asking tenon. The Subscription's name is PACKAGE-sub.
func (s *scope) subscribe(pkg, version string) {
	s.t.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: %[1]s-sub, namespace: %[3]s},
		spec: {name: %[1]s, channel: stable, source: hub, sourceNamespace: %[3]s, installPlanApproval: Manual, startingCSV: %[1]s.v%[2]s}}`,
		pkg, version, s.namespace))
}

// install subscribes, approves, and waits until the bundle runs.
func (s *scope) install(pkg, version string) {
	s.t.Helper()
	s.subscribe(pkg, version)
	s.approve(pkg + ".v" + version)
	s.awaitSucceeded(pkg + ".v" + version)
}

// resolve runs `tenon resolve` on the live namespace and its catalog.
func (s *scope) resolve(args ...string) result {
	s.t.Helper()
	return tenon(s.t, append([]string{"resolve", "--catalog", "main=" + s.catalog, "--namespace", s.namespace,
		"--catalog-source", s.namespace + "/hub=main"}, args...)...)
}

// waiting returns the InstallPlans that wait for approval, the newest first.
func (s *scope) waiting() []v1alpha1.InstallPlan {
	s.t.Helper()
	plans := slices.DeleteFunc(listIn[v1alpha1.InstallPlan](s, installPlans), func(p v1alpha1.InstallPlan) bool {
		return p.Spec.Approved || p.Status.Phase != v1alpha1.InstallPlanPhaseRequiresApproval
	})
	slices.SortFunc(plans, func(a, b v1alpha1.InstallPlan) int { return b.Spec.Generation - a.Spec.Generation })
	return plans
}

// awaitOffer waits until the newest waiting InstallPlan lists exactly these
// bundles, and a Subscription says that it waits for it. It returns its name.
func (s *scope) awaitOffer(bundles ...string) (name string) {
	s.t.Helper()
	s.await(fmt.Sprint("OLM offers ", bundles), func() bool {
		s.retryResolution()
		plans := s.waiting()
		if len(plans) == 0 || !slices.Equal(sorted(plans[0].Spec.ClusterServiceVersionNames), sorted(bundles)) {
			return false
		}
		name = plans[0].Name
		return slices.ContainsFunc(listIn[v1alpha1.Subscription](s, subscriptions), func(sub v1alpha1.Subscription) bool {
			return sub.Status.InstallPlanRef != nil && sub.Status.InstallPlanRef.Name == name &&
				sub.Status.GetCondition(v1alpha1.SubscriptionInstallPlanPending).Reason == string(v1alpha1.InstallPlanPhaseRequiresApproval)
		})
	})
	return name
}

// awaitReferences waits until each bundle's Subscription names an InstallPlan that is there.
func (s *scope) awaitReferences(bundles []string) {
	s.t.Helper()
	s.await(fmt.Sprint("the Subscriptions of ", bundles, " name an InstallPlan"), func() bool {
		s.retryResolution()
		plans, subs := s.waiting(), listIn[v1alpha1.Subscription](s, subscriptions)
		subs = slices.DeleteFunc(subs, func(sub v1alpha1.Subscription) bool {
			ref := sub.Status.InstallPlanRef
			return ref == nil || !slices.Contains(bundles, sub.Status.CurrentCSV) ||
				!slices.ContainsFunc(plans, func(p v1alpha1.InstallPlan) bool { return p.Name == ref.Name })
		})
		return len(subs) == len(bundles)
	})
}

// settle waits until nothing has changed for a while. OLM has no way to say that
// it has nothing more to do.
func (s *scope) settle() {
	s.t.Helper()
	last, since := "", time.Now()
	s.await("OLM has settled", func() bool {
		s.retryResolution()
		if now := s.describe(); now != last || strings.Contains(now, "ResolutionFailed=True") {
			last, since = now, time.Now()
		}
		return last == "" || time.Since(since) > 6*time.Second
	})
}

// retryResolution changes each Subscription with ResolutionFailed. A resolution
// fails while a replaced CSV is still there, and OLM does not try again by itself.
func (s *scope) retryResolution() {
	s.t.Helper()
	if time.Since(s.nudged) < 3*time.Second {
		return
	}
	for _, sub := range listIn[v1alpha1.Subscription](s, subscriptions) {
		if sub.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue {
			s.nudged = time.Now()
			patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"retry": %q}}}`, s.nudged.Format(time.RFC3339))
			_, err := env.kube.Resource(subscriptions).Namespace(s.namespace).Patch(s.t.Context(), sub.Name, types.MergePatchType, patch, metav1.PatchOptions{})
			check(s.t, err)
		}
	}
}

// approve approves the InstallPlan that lists exactly these bundles.
func (s *scope) approve(bundles ...string) {
	s.t.Helper()
	_, err := env.kube.Resource(installPlans).Namespace(s.namespace).Patch(s.t.Context(), s.awaitOffer(bundles...),
		types.MergePatchType, []byte(`{"spec": {"approved": true}}`), metav1.PatchOptions{})
	check(s.t, err)
}

// phases returns "NAME PHASE" for each of the namespace's own CSVs, by name.
func (s *scope) phases() []string {
	s.t.Helper()
	var phases []string
	for _, csv := range listIn[v1alpha1.ClusterServiceVersion](s, csvs) {
		if !csv.IsCopied() {
			phases = append(phases, csv.Name+" "+string(csv.Status.Phase))
		}
	}
	return sorted(phases)
}

// awaitSucceeded waits until the bundles run, and what they replace is gone.
func (s *scope) awaitSucceeded(bundles ...string) {
	s.t.Helper()
	s.await(fmt.Sprint(bundles, " have succeeded"), func() bool {
		phases := s.phases()
		return !slices.ContainsFunc(phases, func(p string) bool { return !strings.HasSuffix(p, " Succeeded") }) &&
			!slices.ContainsFunc(bundles, func(b string) bool { return !slices.Contains(phases, b+" Succeeded") })
	})
}

func (s *scope) await(what string, done func() bool) {
	s.t.Helper()
	err := eventually(s.t.Context(), func(context.Context) error {
		if done() {
			return nil
		}
		time.Sleep(400 * time.Millisecond) // many tests wait at once
		return errors.New("timed out")
	})
	if err != nil {
		s.t.Fatalf("%v waiting until %s\n%s", err, what, s.describe())
	}
}

// describe says what OLM has made of the namespace.
func (s *scope) describe() string {
	s.t.Helper()
	var out strings.Builder
	for _, o := range listIn[v1alpha1.Subscription](s, subscriptions) {
		fmt.Fprintf(&out, "Subscription %s %s %s %s\n", o.Name, o.Spec.Channel, o.Status.State, o.Status.CurrentCSV)
		for _, c := range o.Status.Conditions {
			fmt.Fprintf(&out, "  %s=%s %s %s\n", c.Type, c.Status, c.Reason, c.Message)
		}
	}
	for _, o := range listIn[v1alpha1.InstallPlan](s, installPlans) {
		fmt.Fprintf(&out, "InstallPlan %d %v %s %s\n", o.Spec.Generation, o.Spec.ClusterServiceVersionNames, o.Status.Phase, o.Status.Message)
	}
	for _, o := range listIn[v1alpha1.ClusterServiceVersion](s, csvs) {
		if !o.IsCopied() {
			fmt.Fprintf(&out, "CSV %s %s %s %s\n", o.Name, o.Status.Phase, o.Status.Reason, o.Status.Message)
		}
	}
	return out.String()
}

func sorted(items []string) []string { return slices.Sorted(slices.Values(items)) }
