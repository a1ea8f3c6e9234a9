package check

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Configs fails a bundle whose schema refuses its configuration. It serves one
// request, and remembers what it has merged.
type Configs struct {
	Request *request.Request
	merged  map[mergeKey]config.Result
}

// mergeKey is all that a merge depends on, within one request.
type mergeKey struct {
	bundle  *model.Bundle
	catalog string
	cluster *model.Cluster
	applied *tenonv1.AppliedConfig
}

// Failures implements Check.
func (c *Configs) Failures(ctx context.Context, after *state.State, subjects []Subject) ([]*Failure, error) {
	var failures []*Failure
	for _, s := range subjects {
		result, err := c.Merge(ctx, after, s)
		if err != nil {
			return nil, err
		}
		if len(result.Problems) > 0 {
			failures = append(failures, &Failure{Reason: tenonv1.ReasonInvalidConfig, Bundle: s.Bundle, Problems: result.Problems})
		}
	}
	return failures, nil
}

// Merge returns a subject's configuration in a plan that ends in a state.
func (c *Configs) Merge(ctx context.Context, end *state.State, s Subject) (config.Result, error) {
	in := config.Input{Bundle: s.Bundle, Catalog: s.Source.Catalog, Cluster: c.Request.Today.Cluster, Applied: s.Applied}
	if c.Request.Config.ReadsAPIs() {
		in.Cluster = end.Cluster // they are all that a plan changes of it
	}
	if s.Install != nil {
		in.Own = s.Install.Config
	}
	key := mergeKey{in.Bundle, in.Catalog, in.Cluster, in.Applied}
	if result, ok := c.merged[key]; ok {
		return result, nil
	}
	result, err := c.Request.Config.Merge(ctx, in)
	if err == nil && result.Config != nil {
		if c.merged == nil {
			c.merged = make(map[mergeKey]config.Result)
		}
		c.merged[key] = result
	}
	return result, err
}
