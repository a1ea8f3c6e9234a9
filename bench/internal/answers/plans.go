// Package answers checks tenon's answers against its peers', since the time of a
// wrong answer means nothing.
package answers

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// reorders is how many other orders of a request's installs CheckLive tries.
const reorders = 2000

// Resolve is the signature of Resolver.Resolve.
type Resolve func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// Want is what OLM makes of a request.
type Want struct {
	// AnyOf lists the sets of bundles that it may add. If there are none, it finds
	// no solution.
	AnyOf [][]string `json:"anyOf"`
}

// Check returns an error unless tenon's next hop is one of OLM's. Where OLM has
// no solution, tenon's plan must be incomplete.
func Check(ctx context.Context, resolve Resolve, req *tenonv1.ResolveRequest, want Want) error {
	req = proto.CloneOf(req)
	if req.Policy == nil {
		req.Policy = &tenonv1.Policy{}
	}
	req.Policy.MaxHops = 1
	plan, err := resolve(ctx, req)
	if err != nil {
		return err
	}
	got := Bundles(plan)
	complete := plan.GetOutcome() == tenonv1.Outcome_OUTCOME_COMPLETE
	switch {
	case len(want.AnyOf) == 0 && complete:
		return fmt.Errorf("OLM finds no solution, but tenon adds %v", got)
	case len(want.AnyOf) == 0:
		return nil
	case !complete:
		return fmt.Errorf("OLM adds %v, but tenon's outcome is %s", want.AnyOf[0], plan.GetOutcome())
	}
	for _, set := range want.AnyOf {
		if slices.Equal(got, slices.Sorted(slices.Values(set))) {
			return nil
		}
	}
	return fmt.Errorf("only OLM adds %v, and only tenon adds %v", without(want.AnyOf[0], got), without(got, want.AnyOf[0]))
}

// CheckLive is Check for the answer of a single run of OLM. OLM takes installs
// in map order, so where they compete its answer varies from run to run. It then
// has to be tenon's answer for some order of the installs, and reordered is set.
func CheckLive(ctx context.Context, resolve Resolve, req *tenonv1.ResolveRequest, want Want) (reordered bool, err error) {
	err = Check(ctx, resolve, req, want)
	if err == nil || len(want.AnyOf) == 0 || len(req.GetInstalls()) < 2 {
		return false, err // Order has no say in the verdict.
	}
	req = proto.CloneOf(req)
	random := rand.New(rand.NewPCG(0, 0))
	for range reorders {
		random.Shuffle(len(req.Installs), func(i, j int) { req.Installs[i], req.Installs[j] = req.Installs[j], req.Installs[i] })
		if Check(ctx, resolve, req, want) == nil {
			return true, nil
		}
	}
	return false, err
}

// Bundles returns the bundles of a plan's steps, sorted.
func Bundles(plan *tenonv1.ResolveResponse) []string {
	var names []string
	for _, step := range plan.GetSteps() {
		names = append(names, step.GetBundle())
	}
	slices.Sort(names)
	return names
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
