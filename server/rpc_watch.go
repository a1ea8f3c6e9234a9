package server

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// WatchCatalogs ends when draining starts, even if its client has stopped reading.
func (s *service) WatchCatalogs(req *tenonv1.WatchCatalogsRequest, stream tenonv1.ResolverService_WatchCatalogsServer) error {
	if unknown := req.ProtoReflect().GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return status.Errorf(codes.InvalidArgument, "the request has the unknown field number %d", number)
	}
	defer s.openWatches.Add(-1)
	if s.openWatches.Add(1) > maxOpenWatches {
		return gate.Busy(time.Second, "%d watches are open", maxOpenWatches)
	}
	// Only the handler's return ends a Send that is blocked.
	ended := make(chan error, 1)
	go func() { ended <- s.catalogs.watch(stream.Context(), stream.Send) }()
	select {
	case err := <-ended:
		return err
	case <-s.health.draining.Done():
		return errStopping
	}
}

// watch sends the latest list whenever it differs from the one before. It keeps
// no queue, and while send blocks it holds no catalog.
func (c *catalogSet) watch(ctx context.Context, send func(*tenonv1.WatchCatalogsResponse) error) error {
	var sent *tenonv1.ListCatalogsResponse
	for {
		now, err := c.snapshot(ctx)
		if err != nil {
			return err
		}
		replaced := now.replaced
		list, err := now.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{})
		if err == nil && !proto.Equal(list, sent) {
			sent, err = list, send(&tenonv1.WatchCatalogsResponse{Catalogs: list.Catalogs})
		}
		if err != nil {
			return err
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		}
	}
}
