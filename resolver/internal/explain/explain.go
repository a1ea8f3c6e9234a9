// Package explain says why a package falls short: its reason, its unmet
// requirements, minimal facts, a few lines of text, and fixes that were tried.
// It changes nothing that it is given.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
)

// The budgets are counted in solver calls, so that replicas agree.
const (
	callsPerPackage = 2_000
	callsPerRequest = 20_000
	// candidatesPerCall makes a call on a large problem count for several of the request's.
	candidatesPerCall = 128
	// hardWeight does the same for a problem that took a search.
	hardWeight = 2
	// callsPerHop is the price of stating and solving one hop of a fix. Each
	// candidatesPerHopCall of its candidates adds a call.
	callsPerHop          = 4
	candidatesPerHopCall = 1024
	// hardShare is the part of a package's budget that a hop costs if it takes a search.
	hardShare = 3
	// callsPerSearch is the price of looking through all names for a near miss.
	callsPerSearch = 20
	// mostIdleFacts is the most facts that are given when they are not minimal.
	mostIdleFacts = 1_000
)

// ErrUnexplained wraps an error that came after the plan and its reasons were known.
var ErrUnexplained = errors.New("while explaining")

// Case is a package that falls short in a plan.
type Case struct {
	Plan *plan.Plan
	plan.Shortfall
}

// Answer says why.
type Answer struct {
	Reason string
	// Unsatisfied has each requirement of the best candidate that cannot be met.
	Unsatisfied []*tenonv1.Unsatisfied
	Explanation *tenonv1.Explanation
	Summary     string // the causes, on one line
}

// Detail says how much to explain.
type Detail uint8

// The levels of detail.
const (
	WithFixes Detail = iota
	WithoutFixes
)

// Explain answers each of cases. They share one budget, and the first come first.
func Explain(ctx context.Context, cases []Case, detail Detail) ([]Answer, error) {
	questions, err := pose(ctx, cases)
	if err != nil {
		return nil, err
	}
	for _, q := range questions {
		if err := q.diagnose(ctx); err != nil {
			return nil, err
		}
	}

	wanted := slices.DeleteFunc(slices.Clone(questions), func(q *question) bool { return !q.isWanted() })
	// Every package's cause comes before any package's fixes.
	left := callsPerRequest
	if err := spend(ctx, &left, wanted, (*question).findCauses); err != nil {
		return nil, err
	}
	if detail == WithFixes {
		if err := spend(ctx, &left, wanted, (*question).findFixes); err != nil {
			return nil, err
		}
	}
	answers := make([]Answer, len(cases))
	for i, q := range questions {
		if answers[i] = q.answer; q.isWanted() {
			answers[i].Explanation.Text = q.told.render(q.answer.Explanation.Fixes)
		} else {
			answers[i].Summary = q.brief()
		}
	}
	return answers, nil
}

// isWanted reports whether the request asks for more than the diagnosis.
func (q *question) isWanted() bool {
	which := q.plan.Request.Explain
	return which != tenonv1.Explain_EXPLAIN_NONE && (which != tenonv1.Explain_EXPLAIN_BLOCKED || q.blocked())
}

// spend does some work for each question, within its own budget and what is left
// of the request's.
func spend(ctx context.Context, left *int, questions []*question, work func(*question, context.Context) error) error {
	for i, q := range questions {
		weight := 1 + len(q.Hop.Candidates)/candidatesPerCall
		if q.Hop.Solution.Hard {
			weight *= hardWeight
		}
		share := *left / weight
		if i+1 < len(questions) {
			share = (share + 1) / 2 // one tangled case must not cost the plain ones after it theirs
		}
		q.allowed = min(share, callsPerPackage-q.spent)
		q.budget = new(q.allowed)
		if err := cmp.Or(work(q, ctx), ctx.Err()); err != nil {
			return fmt.Errorf("%w: %w", ErrUnexplained, err)
		}
		used := q.allowed - *q.budget
		q.spent, *left = q.spent+used, *left-used*weight
	}
	return nil
}

func (q *question) findCauses(ctx context.Context) error {
	minimal, err := q.findCore(ctx)
	if q.tangled = !minimal; err != nil {
		return err
	}
	e := &tenonv1.Explanation{Minimality: tenonv1.Minimality_MINIMALITY_MINIMAL}
	if !minimal {
		e.Minimality = tenonv1.Minimality_MINIMALITY_NOT_MINIMAL
	}
	q.told = q.story(ctx)
	q.answer.Explanation, q.answer.Summary = e, q.told.summary()
	e.Facts = q.coreFacts(ctx)
	return nil
}
