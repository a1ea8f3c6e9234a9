package render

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

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// inlineBytes bounds an InstallPlan with its manifests, below the 1.5 MiB that
// etcd stores of one object.
const inlineBytes = 1 << 20

const (
	planHashAnnotation = "tenon-resolver.github.io/plan-hash"
	inlineCatalog      = "inline"
)

// InstallPlanOptions holds what an InstallPlan needs and a plan does not say.
type InstallPlanOptions struct {
	// Namespace is that of the InstallPlans.
	Namespace string
	// CatalogSource returns the CatalogSource that a catalog stands for.
	CatalogSource func(catalog string) (namespace, name string)
	// Manifests is the GetManifests call.
	Manifests func(*tenonv1.GetManifestsRequest, func(*tenonv1.GetManifestsResponse) error) error
}

// InstallPlans writes a plan as OLM InstallPlans in YAML, one for each hop,
// since OLM moves a package by one bundle at a time. It returns a sentence for
// each part of the plan that they cannot hold.
func InstallPlans(w io.Writer, resp *tenonv1.ResolveResponse, opts InstallPlanOptions) (omitted []string, err error) {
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
	for _, e := range entries(nil, resp) {
		if e.Reason != "" {
			omitted = append(omitted, cmp.Or(e.Explanation.GetText(), e.Package+": "+e.Reason))
		}
		if (e.verb() == install || e.verb() == upgrade) && len(e.Config.GetLayers()) > 0 {
			omitted = append(omitted, fmt.Sprintf("an InstallPlan holds no configuration: that of %s is left out", e.Package))
		}
	}
	if len(hops) == 0 {
		omitted = append(omitted, "nothing is installed or upgraded, so there is no InstallPlan")
	}
	for i, hop := range slices.Sorted(maps.Keys(hops)) {
		plan := newInstallPlan(resp.PlanHash, hops[hop], opts.Namespace, i+1)
		for _, step := range hops[hop] {
			if err := addBundle(plan, step, resp.Catalogs, opts); err != nil {
				return nil, err
			}
		}
		data, err := json.Marshal(plan)
		if err == nil && len(data) > inlineBytes {
			omitted = append(omitted, plan.Name+" would be too large to store, so its manifests are left out")
			dropManifests(plan, hops[hop], opts)
			data, err = json.Marshal(plan)
		}
		if err != nil {
			return nil, err
		}
		if err := Document(w, data); err != nil {
			return nil, err
		}
	}
	return omitted, nil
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
func addBundle(plan *v1alpha1.InstallPlan, step *tenonv1.Step, catalogs []*tenonv1.CatalogRef, opts InstallPlanOptions) error {
	sourceNamespace, source := opts.CatalogSource(step.Catalog)
	plan.EnsureCatalogSource(source)
	if step.ResourceList != tenonv1.ResourceList_RESOURCE_LIST_COMPLETE {
		addLookup(plan, step, opts)
		return nil
	}
	var manifests []string
	// A request's own bundles are in no catalog that could be asked.
	if at := slices.IndexFunc(catalogs, func(c *tenonv1.CatalogRef) bool { return c.Name == step.Catalog }); at >= 0 && step.Catalog != inlineCatalog {
		req := &tenonv1.GetManifestsRequest{Catalog: step.Catalog, Digest: catalogs[at].Digest, Package: step.Package, Bundle: step.Bundle}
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

func addLookup(plan *v1alpha1.InstallPlan, step *tenonv1.Step, opts InstallPlanOptions) {
	namespace, name := opts.CatalogSource(step.Catalog)
	plan.Status.BundleLookups = append(plan.Status.BundleLookups, v1alpha1.BundleLookup{
		Path:             step.Image,
		Identifier:       step.Bundle,
		Replaces:         step.Replaces,
		CatalogSourceRef: &corev1.ObjectReference{Name: name, Namespace: namespace},
		Conditions:       []v1alpha1.BundleLookupCondition{{Type: v1alpha1.BundleLookupPending, Status: corev1.ConditionTrue}},
	})
}

// dropManifests keeps the steps, and points to the bundles' images for their content.
func dropManifests(plan *v1alpha1.InstallPlan, steps []*tenonv1.Step, opts InstallPlanOptions) {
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
