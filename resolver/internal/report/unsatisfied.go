package report

import (
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// resourceType is the constraint type under which a resource is reported.
const resourceType = "tenon.resource"

// Unsatisfied reports a constraint of b. lack continues the sentence that states
// it, as ", which is not installed".
func Unsatisfied(b *model.Bundle, c *model.Constraint, intent tenonv1.Intent, lack string) *tenonv1.Unsatisfied {
	u := &tenonv1.Unsatisfied{Bundle: b.Name, Intent: intent, Constraint: c.Proto(), Api: string(c.API), Message: sentence(b, c, intent, lack)}
	if c.Target != nil {
		u.Package, u.Api = c.Target.Package, string(c.Target.API)
	}
	switch {
	case c.Kind == model.Unknown:
		u.Reason = tenonv1.ReasonUnknownConstraint
	case c.Kind == model.Fits:
		u.Reason = tenonv1.ReasonClusterIncompatible
	case c.Kind == model.Excludes:
		u.Reason = tenonv1.ReasonConflict
	case intent == required:
		u.Reason = tenonv1.ReasonRequiredDependencyNotSatisfied
	default:
		u.Reason = tenonv1.ReasonDependencyNotSatisfied
	}
	return u
}

// Lack says how a state fails a constraint of b, or returns "" if it does not.
func Lack(s *state.State, b *model.Bundle, c *model.Constraint) string {
	switch c.Kind {
	case model.Excludes:
		for _, other := range s.Matching(c.Target) {
			if other.Package != b.Package {
				return ", but the cluster will have " + other.Label()
			}
		}
	case model.Fits:
		if misfit := s.Misfit(c); misfit != "" {
			return ", but " + misfit
		}
	case model.Unknown:
		return ", which is never met"
	case model.Requires:
		if s.NeedsProvider(b, c.Target) && len(s.Matching(c.Target)) == 0 {
			return absence(s, c.Target)
		}
	}
	return ""
}

func absence(s *state.State, t *model.Target) string {
	if installed := s.Find(t.Package); installed != nil {
		return ", but " + installed.Label() + " is installed"
	}
	if t.Package != "" {
		return ", which is not installed"
	}
	return ", which nothing installed provides"
}

// Misfit states a constraint of b that a state's cluster fails.
func Misfit(s *state.State, b *model.Bundle, c *model.Constraint) string {
	return sentence(b, c, required, ", but "+s.Misfit(c))
}

// sentence states a constraint and what it lacks, and then the author's message.
func sentence(b *model.Bundle, c *model.Constraint, intent tenonv1.Intent, lack string) string {
	stated := c.Text
	if c.Kind == model.Requires && intent != required {
		stated = verbs[intent] + c.Target.Text
	}
	return strings.TrimSpace(b.Label() + " " + stated + lack + ". " + c.Message)
}

var verbs = map[tenonv1.Intent]string{
	recommended:                    "recommends ",
	tenonv1.Intent_INTENT_OPTIONAL: "can use ",
	suggested:                      "suggests ",
}

// UnsatisfiedResource reports a required resource of b that cannot be applied.
func UnsatisfiedResource(policy *request.Policy, b *model.Bundle, r *model.Resource) *tenonv1.Unsatisfied {
	fields := map[string]*structpb.Value{"api": structpb.NewStringValue(string(r.API)), "name": structpb.NewStringValue(r.Name)}
	if r.Namespace != "" {
		fields["namespace"] = structpb.NewStringValue(r.Namespace)
	}
	return &tenonv1.Unsatisfied{
		Bundle: b.Name, Intent: required, Api: string(r.API), Reason: tenonv1.ReasonRequiredResourceNotSupported,
		Constraint: &tenonv1.Constraint{Type: resourceType, Value: structpb.NewStructValue(&structpb.Struct{Fields: fields})},
		Message:    b.Label() + " " + Ships(policy, b, r) + ".",
	}
}
