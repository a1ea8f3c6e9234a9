package check

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Resources fails a bundle that its installer or the API server would refuse to apply.
type Resources struct{ Policy *request.Policy }

// Failures implements Check.
func (c Resources) Failures(_ context.Context, after *state.State, subjects []Subject) ([]*Failure, error) {
	var failures []*Failure
	for _, s := range subjects {
		if property := c.Refused(s.Bundle); property != "" {
			failures = append(failures, &Failure{Reason: tenonv1.ReasonInstallerUnsupported, Bundle: s.Bundle, Property: property})
		} else if missing := c.Unsupported(after, s.Bundle); len(missing) > 0 {
			failures = append(failures, &Failure{Reason: tenonv1.ReasonRequiredResourceNotSupported, Bundle: s.Bundle, Resources: missing})
		}
	}
	return failures, nil
}

// Refused returns the type of a property for which b's installer refuses it, or "".
func (c Resources) Refused(b *model.Bundle) string {
	if c.Policy.Installer(b.Package) != request.OLMv1 {
		return ""
	}
	return request.RefusedByOLMv1(b)
}

// Unsupported returns the required resources of b that could not be applied if b
// were added to a state.
func (c Resources) Unsupported(s *state.State, b *model.Bundle) []*model.Resource {
	var missing []*model.Resource
	for i := range b.Resources {
		r := &b.Resources[i]
		if c.Policy.RefusesKind(b, r) || !s.Supports(r) && !b.HasAPI(r.API) && c.Policy.ResourceIntent(b, r) == tenonv1.Intent_INTENT_REQUIRED {
			missing = append(missing, r)
		}
	}
	return missing
}
