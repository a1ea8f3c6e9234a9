package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// begin fetches all that a step needs, records the step, and only then applies it.
func (in *installer) begin(ctx context.Context, step *tenonv1.Step, digest string) error {
	next := &pending{Step: stored[*tenonv1.Step]{step}, Digest: digest}
	var manifests []manifest
	if step.Action != tenonv1.Action_ACTION_REMOVE {
		installed, err := in.fetchFacts(ctx, step, digest)
		if err != nil {
			return err
		}
		if manifests, err = in.fetchManifests(ctx, step, digest); err != nil {
			return err
		}
		next.Result = newRelease(installed, manifests)
	}
	r := in.records.of(step.Package)
	r.Pending = next
	if err := in.save(ctx, r); err != nil {
		return err
	}
	slog.Info("applying", "action", step.Action, "bundle", step.Bundle)
	return in.finish(ctx, r, manifests)
}

// resume finishes the step that an earlier run recorded, if there is one.
func (in *installer) resume(ctx context.Context) error {
	for _, r := range in.records.sorted() {
		if r.Pending == nil {
			continue
		}
		step := r.Pending.Step.message
		slog.Info("resuming", "action", step.Action, "bundle", step.Bundle)
		manifests, err := in.fetchManifests(ctx, step, r.Pending.Digest)
		if errors.Is(err, errCatalogChanged) {
			// It is too late for a new plan. The bundle will do from today's
			// catalog, as long as it lists the same resources.
			manifests, err = in.fetchManifests(ctx, step, "")
		}
		if err == nil {
			err = in.finish(ctx, r, manifests)
		}
		if err != nil {
			return fmt.Errorf("resume %s: %w", describe(step), err)
		}
	}
	return nil
}

// finish carries out a recorded step. Every action is the same: apply the new
// objects, then delete the old ones that are left. Every part may be done twice.
func (in *installer) finish(ctx context.Context, r *record, manifests []manifest) error {
	before, after := cmp.Or(r.Installed, &release{}), cmp.Or(r.Pending.Result, &release{})
	left := without(before.Objects, after.Objects)
	// OLM deletes a CSV that another replaces, so in a downgrade the newer one goes first.
	if r.Pending.Step.message.Action == tenonv1.Action_ACTION_DOWNGRADE {
		csvs := slices.DeleteFunc(slices.Clone(left), func(o object) bool { return !sameKind(o.API, csvAPI) })
		if err := in.prune(ctx, r.name, csvs); err != nil {
			return err
		}
	}
	if err := in.apply(ctx, r.name, manifests, after); err != nil {
		return err
	}
	if err := in.prune(ctx, r.name, left); err != nil {
		return err
	}
	r.LeftBehind = without(slices.Concat(r.LeftBehind, before.APIs), after.APIs)
	r.Installed, r.Pending = r.Pending.Result, nil
	return in.save(ctx, r)
}

// without returns the items of all that are not in others.
func without[T comparable](all, others []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(others, item) })
}
