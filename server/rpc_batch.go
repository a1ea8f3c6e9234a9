package server

import (
	"context"
	"runtime"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tenon-resolver/tenon/internal/batch"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// batchItem is an item that has been read. If it is refused, only its id is kept.
type batchItem struct {
	task
	refusal *tenonv1.ResolveBatchResponse
}

// batchAnswer is what to send for an item.
type batchAnswer struct {
	response  *encoded
	failure   *tenonv1.ResolveBatchResponse
	malformed error // ends the batch
}

// ResolveBatch treats each item as a call of Resolve: it sees the catalogs of
// its own moment, and holds a slot only while it is solved.
func (s *service) ResolveBatch(stream tenonv1.ResolverService_ResolveBatchServer) error {
	defer s.openBatches.Add(-1)
	if s.openBatches.Add(1) > maxOpenBatches {
		return gate.Busy(time.Second, "%d batches are open", maxOpenBatches)
	}
	// Fail the whole call, which a client can retry elsewhere, and not each item.
	if _, err := s.catalogs.snapshot(stream.Context()); err != nil {
		return err
	}
	return batch.Pipeline[batchItem, batchAnswer]{
		Workers:  min(runtime.GOMAXPROCS(0), s.opts.MaxSolves),
		MaxAhead: s.opts.MaxMemory / readAheadShare,
		Recv:     func() (batchItem, int, error) { return s.readItem(stream.RecvMsg) },
		Answer:   s.answerItem,
		Send: func(a batchAnswer) error {
			if a.malformed != nil {
				return a.malformed
			}
			s.metrics.batchItems.WithLabelValues(codes.Code(a.failure.GetError().GetCode()).String()).Inc()
			if a.failure != nil {
				return stream.SendMsg(a.failure)
			}
			return stream.SendMsg(a.response)
		},
		Drop: func(item batchItem, a batchAnswer) {
			if item.started != nil {
				item.started()
			}
			if a.response != nil && a.response.sent != nil {
				a.response.sent()
			}
		},
	}.Run(stream.Context())
}

func (s *service) readItem(recv func(any) error) (_ batchItem, size int, _ error) {
	var request wire
	if err := recv(&request); err != nil {
		return batchItem{}, 0, err
	}
	t, err := s.newTask("Resolve", request, (*tenonv1.ResolveBatchRequest)(nil).ProtoReflect().Descriptor())
	if err != nil {
		refusal := failedItem(request, err)
		return batchItem{refusal: refusal}, len(refusal.Id), nil
	}
	return batchItem{task: t}, len(request), nil
}

func (s *service) answerItem(ctx context.Context, item batchItem) (a batchAnswer, size int) {
	if item.refusal != nil {
		return batchAnswer{failure: item.refusal}, 0
	}
	response, err := s.inSlot(ctx, item.task, func(ctx context.Context) (_ proto.Message, err error) {
		// This is a worker's goroutine, where no interceptor would see a panic.
		defer s.recoverPanic(ctx, &call{method: tenonv1.ResolverService_ResolveBatch_FullMethodName}, &err)
		var decoded tenonv1.ResolveBatchRequest
		if a.malformed = item.request.decode(&decoded); a.malformed != nil {
			return nil, a.malformed
		}
		if err := batch.Check(&decoded); err != nil {
			return nil, err
		}
		plan, err := s.catalogs.current.Load().Resolve(ctx, decoded.Request) // ResolveBatch has waited for the first
		return batch.Answer(decoded.Id, plan, nil), err
	})
	if err != nil {
		a.failure = failedItem(item.request, err)
		return a, 0
	}
	return batchAnswer{response: response}, len(response.bytes)
}

// failedItem decodes only the item's id, which is where a StringValue has its value.
func failedItem(item wire, err error) *tenonv1.ResolveBatchResponse {
	var id wrapperspb.StringValue
	if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(item, &id) != nil {
		id.Reset()
	}
	return batch.Answer(id.Value, nil, err)
}
