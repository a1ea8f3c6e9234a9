package report

import (
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Resources lists the manifests of b, for the step that leads to a state.
func Resources(policy *request.Policy, after *state.State, b *model.Bundle) []*tenonv1.Resource {
	if len(b.Resources) == 0 {
		return nil
	}
	values, list := make([]tenonv1.Resource, len(b.Resources)), make([]*tenonv1.Resource, len(b.Resources))
	for i := range b.Resources {
		list[i] = &values[i]
		describeResource(list[i], policy, b, &b.Resources[i], after.Supports(&b.Resources[i]))
	}
	return list
}

// skipped returns the resources of b that are left out in the end state.
func (r *reporter) skipped(b *model.Bundle) []*tenonv1.Resource {
	var list []*tenonv1.Resource
	for i := range b.Resources {
		if resource := &b.Resources[i]; !r.End().Supports(resource) && r.Request.Policy.ResourceIntent(b, resource) != required {
			list = append(list, new(tenonv1.Resource))
			describeResource(list[len(list)-1], r.Request.Policy, b, resource, false)
		}
	}
	return list
}

func describeResource(out *tenonv1.Resource, policy *request.Policy, b *model.Bundle, r *model.Resource, supported bool) {
	out.Api, out.Name, out.Namespace = string(r.API), r.Name, r.Namespace
	out.Intent, out.Status = policy.ResourceIntent(b, r), tenonv1.ResourceStatus_RESOURCE_STATUS_APPLY
	if !supported {
		out.Status, out.Message = tenonv1.ResourceStatus_RESOURCE_STATUS_SKIPPED, "The cluster does not serve "+string(r.API)+"."
	}
}
