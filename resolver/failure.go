package resolver

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// failure gives an error its gRPC code, unless it has one.
func (r *Resolver) failure(err error) error {
	switch {
	case status.Code(err) != codes.Unknown:
		return err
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
