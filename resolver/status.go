package resolver

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

var requestCodes = [...]codes.Code{
	request.Malformed: codes.InvalidArgument, request.NotFound: codes.NotFound, request.OverLimit: codes.ResourceExhausted,
}

// toStatus turns the error of any stage into a gRPC status.
func (r *Resolver) toStatus(err error) error {
	if refused, ok := errors.AsType[*request.Error](err); ok {
		return status.Error(requestCodes[refused.Kind], refused.Message)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded) && errors.Is(err, explain.ErrUnexplained):
		return status.Errorf(codes.DeadlineExceeded, "ran out of time while explaining the plan; the limit is %s, or the caller's deadline; EXPLAIN_NONE (--explain none) gives the plan alone", r.timeout)
	case errors.Is(err, context.DeadlineExceeded):
		return status.Errorf(codes.DeadlineExceeded, "ran out of time before an answer was found; the limit is %s, or the caller's deadline", r.timeout)
	case errors.Is(err, context.Canceled):
		return status.Error(codes.Canceled, "cancelled before an answer was found")
	case errors.Is(err, solve.ErrTooLarge), errors.Is(err, model.ErrTooCostly):
		return status.Error(codes.ResourceExhausted, err.Error())
	default:
		return status.Error(codes.Internal, err.Error())
	}
}
