package resolver

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/legs"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// PlanClusterUpgrade says which packages must move, how far, and before which of
// a cluster's own upgrades. What stands in the way is in the response.
func (r *Resolver) PlanClusterUpgrade(ctx context.Context, req *tenonv1.PlanClusterUpgradeRequest) (*tenonv1.PlanClusterUpgradeResponse, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, r.toStatus(err)
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	trip, err := legs.Parse(ctx, req, r.served)
	if err != nil {
		return nil, r.toStatus(err)
	}
	out, err := planClusterUpgrade(ctx, trip)
	return out, r.toStatus(err)
}

func planClusterUpgrade(ctx context.Context, trip *legs.Trip) (*tenonv1.PlanClusterUpgradeResponse, error) {
	planned, err := trip.Plan(ctx)
	if err != nil {
		return nil, err
	}
	out := &tenonv1.PlanClusterUpgradeResponse{Outcome: tenonv1.Outcome_OUTCOME_COMPLETE}
	for i, leg := range planned {
		answer := response{}
		if err := answer.add(ctx, leg.Plan); err != nil {
			return nil, err
		}
		answer.warnings = append(answer.warnings, leg.Warnings...)
		steps, err := answer.finish(ctx, leg.Plan.Request)
		if err != nil {
			return nil, err
		}
		if len(leg.Blockers) > 0 {
			steps.Outcome, out.Outcome = tenonv1.Outcome_OUTCOME_BLOCKED, tenonv1.Outcome_OUTCOME_PARTIAL
			if i == 0 {
				out.Outcome = tenonv1.Outcome_OUTCOME_BLOCKED
			}
		}
		out.Legs = append(out.Legs, &tenonv1.Leg{Stop: leg.Stop, Plan: steps, Blockers: leg.Blockers})
	}
	return out, nil
}
