package config

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/helm"
)

// Switches returns what a package's layers say of the keys that turn its subcharts on
// and off. It needs neither the defaults nor a schema, which may be on disk, and so it
// prunes nothing. S may be nil.
func (s *Shared) Switches(ctx context.Context, in Input, u *helm.Umbrella) helm.Values {
	values := helm.Values{}
	if s == nil {
		return values
	}
	layers, _, _ := s.reaching(ctx, in) // Merge fails the same way
	for _, l := range layers {
		if l.kind != "" {
			continue
		}
		if l.replaces {
			clear(values)
		}
		overlay(values, l.values, u)
	}
	return values
}

func overlay(values helm.Values, n *node, u *helm.Umbrella) {
	for name, field := range n.fields {
		switch {
		case !u.Switches(name):
		case field.items != nil:
			values[name] = []any{}
		case field.fields == nil:
			values[name] = field.scalar
		default:
			inner, isMap := values[name].(helm.Values)
			if !isMap {
				inner = helm.Values{}
				values[name] = inner
			}
			overlay(inner, field, u)
		}
	}
}
