package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/batch"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// ResolveBatch treats each item as a call of Resolve: it sees the catalogs of
// its own moment, and holds a slot only while it is solved.
func (s *service) ResolveBatch(stream tenonv1.ResolverService_ResolveBatchServer) error {
	defer s.openBatches.Add(-1)
	if s.openBatches.Add(1) > maxOpenBatches {
		return status.Errorf(codes.ResourceExhausted, "the server is busy: %d batches are open", maxOpenBatches)
	}
	// Fail the whole call, which a client can retry elsewhere, and not each item.
	if _, err := s.catalogs.snapshot(stream.Context()); err != nil {
		return err
	}
	return batch.Run(stream.Context(), s.batchWorkers, s.resolveItem, stream.Recv, func(answer *tenonv1.ResolveBatchResponse) error {
		s.metrics.batchItems.count(codes.Code(answer.GetError().GetCode()))
		return stream.Send(answer)
	})
}

// resolveItem runs in a batch's worker, where no interceptor would see a panic.
func (s *service) resolveItem(ctx context.Context, req *tenonv1.ResolveRequest) (_ *tenonv1.ResolveResponse, err error) {
	defer s.calls.recoverPanic(ctx, &call{method: tenonv1.ResolverService_ResolveBatch_FullMethodName}, &err)
	return s.Resolve(ctx, req)
}
