package check

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Resources fails a bundle that has a required resource whose API is not served.
type Resources struct{ Policy *request.Policy }

// Failures implements Check.
func (c Resources) Failures(_ context.Context, after *state.State, subjects []Subject) ([]*Failure, error) {
	var failures []*Failure
	for _, s := range subjects {
		if missing := c.Unsupported(after, s.Bundle); len(missing) > 0 {
			failures = append(failures, &Failure{Reason: tenonv1.ReasonRequiredResourceNotSupported, Bundle: s.Bundle, Resources: missing})
		}
	}
	return failures, nil
}

// Unsupported returns the required resources of b that could not be applied if b
// were added to a state.
func (c Resources) Unsupported(s *state.State, b *model.Bundle) []*model.Resource {
	var missing []*model.Resource
	for i := range b.Resources {
		r := &b.Resources[i]
		if !s.Supports(r) && !b.HasAPI(r.API) && c.Policy.ResourceIntent(r) == tenonv1.Intent_INTENT_REQUIRED {
			missing = append(missing, r)
		}
	}
	return missing
}
