// Package batch answers a stream of requests in parallel, in order and in
// bounded memory. The server and the command share it, so they answer alike.
package batch

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

type resolveFunc = func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// Run is a Pipeline that resolves up to workers items at once (0: one for each
// core). An item's error or panic becomes its answer.
func Run(ctx context.Context, workers int, resolve resolveFunc,
	recv func() (*tenonv1.ResolveBatchRequest, error), send func(*tenonv1.ResolveBatchResponse) error,
) error {
	return Pipeline[*tenonv1.ResolveBatchRequest, *tenonv1.ResolveBatchResponse]{
		Workers: workers,
		Recv: func() (*tenonv1.ResolveBatchRequest, int, error) {
			item, err := recv()
			return item, proto.Size(item), err
		},
		Answer: func(ctx context.Context, item *tenonv1.ResolveBatchRequest) (*tenonv1.ResolveBatchResponse, int) {
			response, err := resolveItem(ctx, resolve, item)
			out := Answer(item.GetId(), response, err)
			return out, proto.Size(out)
		},
		Send: send,
	}.Run(ctx)
}

// Answer returns what to send for an item: its error if it has one, or else its response.
func Answer(id string, response *tenonv1.ResolveResponse, err error) *tenonv1.ResolveBatchResponse {
	if err != nil {
		return &tenonv1.ResolveBatchResponse{Id: id, Result: &tenonv1.ResolveBatchResponse_Error{Error: status.Convert(err).Proto()}}
	}
	return &tenonv1.ResolveBatchResponse{Id: id, Result: &tenonv1.ResolveBatchResponse_Response{Response: response}}
}

func resolveItem(ctx context.Context, resolve resolveFunc, item *tenonv1.ResolveBatchRequest) (_ *tenonv1.ResolveResponse, err error) {
	defer func() {
		// The panic's value is left out: it could quote the request.
		if recover() != nil {
			err = status.Error(codes.Internal, "internal error: resolving this item panicked")
		}
	}()
	if err := Check(item); err != nil {
		return nil, err
	}
	return resolve(ctx, item.GetRequest())
}

// Check refuses an item that is malformed outside its request.
func Check(item *tenonv1.ResolveBatchRequest) error {
	if unknown := item.ProtoReflect().GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return status.Errorf(codes.InvalidArgument, "the batch item has the unknown field number %d", number)
	}
	if item.GetRequest() == nil {
		return status.Error(codes.InvalidArgument, "request: the batch item has none")
	}
	return nil
}
