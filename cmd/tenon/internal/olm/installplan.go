package olm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// inlineBytes bounds an InstallPlan with its manifests, below the 1.5 MiB that
// etcd stores of one object.
const inlineBytes = 1 << 20

const planHashAnnotation = "tenon-resolver.github.io/plan-hash"

// InstallPlans writes a plan as OLM InstallPlans in YAML, one for each hop,
// since OLM moves a package by one bundle at a time. It has a note for
// each part of the plan that they cannot hold.
func InstallPlans(w io.Writer, _ *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse, opts Options) (Result, error) {
	var omitted, blocked []string
	hops := map[uint32][]*tenonv1.Step{}
	for _, step := range resp.Steps {
		switch step.Action {
		case tenonv1.Action_ACTION_INSTALL, tenonv1.Action_ACTION_UPGRADE, tenonv1.Action_ACTION_DOWNGRADE:
			hops[step.Hop] = append(hops[step.Hop], step)
		default:
			action := strings.ToLower(strings.TrimPrefix(step.Action.String(), "ACTION_"))
			omitted = append(omitted, fmt.Sprintf("an InstallPlan cannot %s %s: that step is left out", action, step.Package))
		}
	}
	for _, e := range resp.Packages {
		if why := cmp.Or(e.Explanation.GetText(), e.Package+": "+e.Reason); e.State == tenonv1.State_STATE_BLOCKED {
			blocked = append(blocked, why)
		} else if e.Reason != "" {
			omitted = append(omitted, why)
		}
		if (e.State == tenonv1.State_STATE_ADDED || e.State == tenonv1.State_STATE_UPGRADED) && len(e.Config.GetLayers()) > 0 {
			omitted = append(omitted, fmt.Sprintf("an InstallPlan holds no configuration: that of %s is left out", e.Package))
		}
	}
	omitted = append(omitted, blocked...)
	if len(hops) == 0 {
		omitted = append(omitted, "nothing is installed or upgraded, so there is no InstallPlan")
	}
	for i, hop := range slices.Sorted(maps.Keys(hops)) {
		plan := newInstallPlan(resp.PlanHash, hops[hop], opts.Namespace, i+1)
		for _, step := range hops[hop] {
			if err := addBundle(plan, step, resp, opts); err != nil {
				return Result{}, err
			}
		}
		data, err := json.Marshal(plan)
		if err == nil && len(data) > inlineBytes {
			omitted = append(omitted, plan.Name+" would be too large to store, so its manifests are left out")
			dropManifests(plan, hops[hop], opts)
			data, err = json.Marshal(plan)
		}
		if err != nil {
			return Result{}, err
		}
		if err := render.Document(w, data); err != nil {
			return Result{}, err
		}
	}
	return Result{Notes: append(omitted, "an InstallPlan is for reading, and OLM cannot execute it; to apply the plan, use -o subscriptions")}, nil
}

// newInstallPlan returns an InstallPlan without steps. Its name derives from
// the steps' ids, so asking again names the same object.
func newInstallPlan(planHash string, steps []*tenonv1.Step, namespace string, generation int) *v1alpha1.InstallPlan {
	plan := &v1alpha1.InstallPlan{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.InstallPlanAPIVersion, Kind: v1alpha1.InstallPlanKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Annotations: map[string]string{planHashAnnotation: planHash}},
		Spec:       v1alpha1.InstallPlanSpec{Approval: v1alpha1.ApprovalManual, Generation: generation},
		Status:     v1alpha1.InstallPlanStatus{Phase: v1alpha1.InstallPlanPhaseRequiresApproval},
	}
	ids := sha256.New()
	for _, step := range steps {
		fmt.Fprintln(ids, step.Id)
		plan.Spec.ClusterServiceVersionNames = append(plan.Spec.ClusterServiceVersionNames, step.Bundle)
	}
	plan.Name = fmt.Sprintf("install-%x", ids.Sum(nil)[:5])
	return plan
}

// addBundle adds a step for each of a bundle's resources or, where the catalog
// does not hold them, a look-up of the bundle's image.
func addBundle(plan *v1alpha1.InstallPlan, step *tenonv1.Step, resp *tenonv1.ResolveResponse, opts Options) error {
	sourceNamespace, source := opts.Sources.CatalogSource(step.Catalog)
	plan.EnsureCatalogSource(source)
	if step.ResourceList != tenonv1.ResourceList_RESOURCE_LIST_COMPLETE {
		addLookup(plan, step, opts)
		return nil
	}
	var manifests []string
	if digest, served := digestOf(resp, step.Catalog); served {
		req := &tenonv1.GetManifestsRequest{Catalog: step.Catalog, Digest: digest, Package: step.Package, Bundle: step.Bundle}
		err := opts.Manifests(req, func(m *tenonv1.GetManifestsResponse) error {
			manifests = append(manifests, m.Json)
			return nil
		})
		if err != nil {
			return err
		}
		if len(manifests) != len(step.Resources) {
			return fmt.Errorf("%s has %s, but its step lists %d", step.Bundle, text.Count(len(manifests), "manifest"), len(step.Resources))
		}
	}
	for i, r := range step.Resources {
		group, version, kind := model.API(r.Api).Split()
		s := &v1alpha1.Step{
			Resolving: step.Bundle,
			Resource: v1alpha1.StepResource{
				CatalogSource: source, CatalogSourceNamespace: sourceNamespace,
				Group: group, Version: version, Kind: kind, Name: r.Name,
			},
			Optional: r.Intent != tenonv1.Intent_INTENT_REQUIRED,
			Status:   v1alpha1.StepStatusUnknown,
		}
		if r.Status == tenonv1.ResourceStatus_RESOURCE_STATUS_SKIPPED {
			s.Status = v1alpha1.StepStatusNotCreated
		} else if manifests != nil {
			s.Resource.Manifest = manifests[i]
		}
		plan.Status.Plan = append(plan.Status.Plan, s)
	}
	return nil
}

func addLookup(plan *v1alpha1.InstallPlan, step *tenonv1.Step, opts Options) {
	namespace, name := opts.Sources.CatalogSource(step.Catalog)
	plan.Status.BundleLookups = append(plan.Status.BundleLookups, v1alpha1.BundleLookup{
		Path:             step.Image,
		Identifier:       step.Bundle,
		Replaces:         step.Replaces,
		CatalogSourceRef: &corev1.ObjectReference{Name: name, Namespace: namespace},
		Conditions:       []v1alpha1.BundleLookupCondition{{Type: v1alpha1.BundleLookupPending, Status: corev1.ConditionTrue}},
	})
}

// dropManifests keeps the steps, and points to the bundles' images for their content.
func dropManifests(plan *v1alpha1.InstallPlan, steps []*tenonv1.Step, opts Options) {
	for _, s := range plan.Status.Plan {
		s.Resource.Manifest = ""
	}
	for _, step := range steps {
		if step.ResourceList == tenonv1.ResourceList_RESOURCE_LIST_COMPLETE && step.Image != "" {
			addLookup(plan, step, opts)
		}
	}
	plan.Status.Message = "The manifests are too large to include."
}
