package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// maxTries bounds how often one plan is tried, a second apart.
const maxTries = 5

type installer struct {
	tenon     tenonv1.ResolverServiceClient
	config    *rest.Config
	options   cluster.Options
	rest      rest.Interface
	kube      dynamic.Interface
	namespace string
	records   records
}

// converge asks for a plan and applies it, until the plan is empty.
func (in *installer) converge(ctx context.Context, wanted *tenonv1.ResolveRequest) (tenonv1.Outcome, error) {
	if err := in.load(ctx); err != nil {
		return 0, err
	}
	// A half-applied step leaves a cluster that no request can describe, so it
	// is finished before anything is asked.
	if err := in.resume(ctx); err != nil {
		return 0, err
	}
	for tries := map[string]int{}; ; {
		facts, err := in.read(ctx)
		if err != nil {
			return 0, err
		}
		request := in.records.request(wanted, facts)
		plan, err := in.tenon.Resolve(ctx, request)
		if err != nil {
			return 0, fmt.Errorf("resolve: %w", err)
		}
		foreign := in.records.foreign(facts)
		if len(plan.Steps) == 0 {
			return plan.Outcome, in.report(ctx, plan, foreign)
		}
		if err := checkPlan(plan, foreign); err != nil {
			return 0, err
		}

		err = in.applyPlan(ctx, plan)
		if tries[plan.PlanHash]++; tries[plan.PlanHash] == maxTries {
			return 0, errors.Join(errors.New("the same plan keeps coming back"), err)
		}
		if errors.Is(err, errCatalogChanged) {
			slog.Info("asking again", "cause", err)
			time.Sleep(time.Second)
		} else if err != nil {
			return 0, err
		}
	}
}

// read returns the namespace's facts as they are now.
func (in *installer) read(ctx context.Context) (*tenonv1.Cluster, error) {
	snapshot, err := cluster.Read(ctx, in.config, in.options)
	if err != nil {
		return nil, err
	}
	scope, err := snapshot.Scope()
	if err != nil {
		return nil, err
	}
	for _, warning := range scope.Warnings {
		slog.Warn(warning.Reason, "message", warning.Message)
	}
	return scope.Cluster, nil
}

// request joins what is wanted, what the cluster shows, and what is recorded.
func (rs records) request(wanted *tenonv1.ResolveRequest, facts *tenonv1.Cluster) *tenonv1.ResolveRequest {
	installed := map[string]*tenonv1.InstalledPackage{}
	for _, byOLM := range facts.Installed {
		installed[byOLM.Package] = byOLM
	}
	for name, r := range rs {
		if r.Installed != nil {
			own := proto.CloneOf(r.Installed.Package.message)
			own.Health = installed[name].GetHealth() // its CSV's phase; never the conditions
			installed[name] = own
		}
	}
	request := proto.CloneOf(wanted)
	proto.Merge(request, &tenonv1.ResolveRequest{Cluster: facts})
	request.Cluster.Installed = nil
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		request.Cluster.Installed = append(request.Cluster.Installed, installed[name])
	}
	request.Cluster.UnbackedApis = append(request.Cluster.UnbackedApis, rs.unbacked(request.Cluster)...)
	return request
}

// checkPlan refuses, before anything changes, a plan that cannot be finished.
func checkPlan(plan *tenonv1.ResolveResponse, foreign map[string]bool) error {
	for _, step := range plan.Steps {
		switch {
		case foreign[step.Package]:
			return fmt.Errorf("%s: OLM installed this package, so only OLM may change it", describe(step))
		case step.Action != tenonv1.Action_ACTION_REMOVE && step.ResourceList != tenonv1.ResourceList_RESOURCE_LIST_COMPLETE:
			return fmt.Errorf("%s: catalog %s does not hold its manifests", describe(step), step.Catalog)
		}
	}
	return nil
}

// applyPlan takes the steps one at a time, which honours every step's After.
func (in *installer) applyPlan(ctx context.Context, plan *tenonv1.ResolveResponse) error {
	digests := map[string]string{}
	for _, catalog := range plan.Catalogs {
		digests[catalog.Name] = catalog.Digest
	}
	for _, step := range plan.Steps {
		if err := in.begin(ctx, step, digests[step.Catalog]); err != nil {
			return fmt.Errorf("%s: %w", describe(step), err)
		}
	}
	return nil
}

// report records the conditions of an empty plan, which describe the cluster as
// it now is. It writes only the records that change.
func (in *installer) report(ctx context.Context, plan *tenonv1.ResolveResponse, foreign map[string]bool) error {
	for _, warning := range plan.Warnings {
		slog.Warn(warning.Reason, "package", warning.Package, "message", warning.Message)
	}
	statuses := map[string]*tenonv1.PackageStatus{}
	for _, status := range plan.Packages {
		if status.Reason != "" {
			slog.Warn(status.Reason, "package", status.Package, "explanation", status.Explanation.GetText())
		}
		if !foreign[status.Package] {
			statuses[status.Package] = status
			in.records.of(status.Package)
		}
	}
	for _, r := range in.records.sorted() {
		r.setStatus(statuses[r.name])
		if err := in.save(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// setStatus takes a package's status from an empty plan, or nil if it has none.
func (r *record) setStatus(status *tenonv1.PackageStatus) {
	if len(status.GetConditions()) == 0 {
		r.Conditions = nil
	}
	for _, c := range status.GetConditions() {
		meta.SetStatusCondition(&r.Conditions, metav1.Condition{
			Type: c.Type, Status: metav1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message,
		})
	}
	r.Skipped = nil
	for _, skipped := range status.GetSkipped() {
		r.Skipped = append(r.Skipped, object{skipped.Api, skipped.Name})
	}
	// These change without a step, as when somebody asks for a dependency by name.
	if r.Installed != nil && status.GetState() == tenonv1.State_STATE_KEPT {
		p := r.Installed.Package.message
		p.Catalog, p.Channel, p.Origin = status.Catalog, status.Channel, status.Origin
	}
}

func describe(step *tenonv1.Step) string { return step.Action.String() + " " + step.Bundle }
