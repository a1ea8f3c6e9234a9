// Package batch answers a stream of requests in parallel, in order and in
// bounded memory. The server and the command share it, so they answer alike.
package batch

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// How far Run reads ahead of what it has sent, for each worker: far enough that
// one slow item does not idle the other workers.
const (
	aheadItems = 32
	aheadBytes = 8 << 20
)

type resolveFunc = func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// job is an item between recv and send.
type job struct {
	item   *tenonv1.ResolveBatchRequest
	weight int64
	answer chan *tenonv1.ResolveBatchResponse // has room for the one answer
}

// Run reads items until recv returns io.EOF, resolves up to workers of them at
// once (0: one for each core), and sends the answers in the order of the items.
// An item's error or panic becomes its answer. While send blocks, Run soon
// stops reading and resolving.
//
// After any other error from recv, Run answers the earlier items and returns
// that error. An error from send, or the end of ctx, stops it at once. No call
// of resolve or send outlasts Run, but one of recv may.
func Run(ctx context.Context, workers int, resolve resolveFunc,
	recv func() (*tenonv1.ResolveBatchRequest, error), send func(*tenonv1.ResolveBatchResponse) error,
) error {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	p := &pipeline{
		capacity: int64(workers) * aheadBytes,
		todo:     make(chan *job, workers*aheadItems),
		inOrder:  make(chan *job, workers*aheadItems),
	}
	p.room = semaphore.NewWeighted(p.capacity)
	go func() {
		p.readErr = p.read(ctx, recv)
		close(p.inOrder)
	}()
	for range workers {
		working.Go(func() { p.work(ctx, resolve) })
	}
	return p.write(ctx, send)
}

// pipeline joins one reader, the workers and one writer. A job holds room from
// when it is read until it is sent, so neither channel is ever full.
type pipeline struct {
	capacity int64
	room     *semaphore.Weighted
	todo     chan *job
	inOrder  chan *job
	readErr  error // set before inOrder is closed
}

func (p *pipeline) read(ctx context.Context, recv func() (*tenonv1.ResolveBatchRequest, error)) error {
	for {
		item, err := recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		weight := min(max(int64(proto.Size(item)), aheadBytes/aheadItems), p.capacity)
		if err := p.room.Acquire(ctx, weight); err != nil {
			return contextError(ctx)
		}
		j := &job{item: item, weight: weight, answer: make(chan *tenonv1.ResolveBatchResponse, 1)}
		p.inOrder <- j
		p.todo <- j
	}
}

func (p *pipeline) work(ctx context.Context, resolve resolveFunc) {
	for ctx.Err() == nil {
		select {
		case j := <-p.todo:
			j.answer <- answer(ctx, resolve, j.item)
			j.item = nil // an answer that waits need not keep its request
		case <-ctx.Done():
		}
	}
}

func (p *pipeline) write(ctx context.Context, send func(*tenonv1.ResolveBatchResponse) error) error {
	for {
		j, err := receive(ctx, p.inOrder)
		if err != nil {
			return err
		}
		if j == nil {
			return p.readErr
		}
		answer, err := receive(ctx, j.answer)
		if err != nil {
			return err
		}
		if err := send(answer); err != nil {
			return err
		}
		p.room.Release(j.weight)
	}
}

// receive returns the next value of c, unless ctx has ended.
func receive[T any](ctx context.Context, c <-chan *T) (*T, error) {
	select {
	case v := <-c:
		return v, contextError(ctx)
	case <-ctx.Done():
		return nil, contextError(ctx)
	}
}

func contextError(ctx context.Context) error {
	return status.FromContextError(ctx.Err()).Err()
}

func answer(ctx context.Context, resolve resolveFunc, item *tenonv1.ResolveBatchRequest) *tenonv1.ResolveBatchResponse {
	out := &tenonv1.ResolveBatchResponse{Id: item.GetId()}
	if response, err := resolveItem(ctx, resolve, item); err != nil {
		out.Result = &tenonv1.ResolveBatchResponse_Error{Error: status.Convert(err).Proto()}
	} else {
		out.Result = &tenonv1.ResolveBatchResponse_Response{Response: response}
	}
	return out
}

func resolveItem(ctx context.Context, resolve resolveFunc, item *tenonv1.ResolveBatchRequest) (_ *tenonv1.ResolveResponse, err error) {
	defer func() {
		// The panic's value is left out: it could quote the request.
		if recover() != nil {
			err = status.Error(codes.Internal, "internal error: resolving this item panicked")
		}
	}()
	if unknown := item.ProtoReflect().GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return nil, status.Errorf(codes.InvalidArgument, "the batch item has the unknown field number %d", number)
	}
	if item.GetRequest() == nil {
		return nil, status.Error(codes.InvalidArgument, "request: the batch item has none")
	}
	return resolve(ctx, item.GetRequest())
}
