package gate

import (
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

// The bounds of a retry hint.
const shortestHint, longestHint = 100 * time.Millisecond, 10 * time.Second

// Busy returns the error for a call that may succeed if it is made again after a while.
func Busy(after time.Duration, format string, args ...any) error {
	refusal := status.Newf(codes.ResourceExhausted, "the server is busy: "+format, args...)
	hinted, err := refusal.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(min(max(after, shortestHint), longestHint))})
	if err != nil {
		return refusal.Err()
	}
	return hinted.Err()
}

// RetryDelay returns the hint of an error from Busy.
func RetryDelay(err error) (time.Duration, bool) {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return info.GetRetryDelay().AsDuration(), true
		}
	}
	return 0, false
}
