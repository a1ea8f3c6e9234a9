package resolver

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// Resolve plans one cluster. What cannot be installed is in the response: an
// error means a malformed request, an unknown catalog, a limit or time.
func (r *Resolver) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, r.toStatus(err)
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	parsed, err := request.Parse(ctx, req, r.served)
	if err != nil {
		return nil, r.toStatus(err)
	}
	out, err := resolve(ctx, parsed)
	return out, r.toStatus(err)
}

// resolve takes a request through the stages.
func resolve(ctx context.Context, r *request.Request) (*tenonv1.ResolveResponse, error) {
	parts, err := rules.Split(ctx, r)
	if err != nil {
		return nil, err
	}
	var out response
	for _, part := range parts {
		p, err := plan.Make(ctx, part)
		if err != nil {
			return nil, err
		}
		if err := out.add(ctx, p); err != nil {
			return nil, err
		}
	}
	return out.finish(ctx, r)
}
