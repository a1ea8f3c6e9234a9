package server

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// countedResponseBytes is the size from which a response is counted until it is sent.
const countedResponseBytes = 16 << 10

// timeLimit returns the limit of a method that needs a slot, and 0 for a look-up.
func (s *Server) timeLimit(method string) time.Duration {
	switch method {
	case "Resolve", "Solve", "PlanClusterUpgrade":
		return s.opts.SolveTimeout
	case "CheckCatalog":
		return max(checkTimeoutFactor*s.opts.SolveTimeout, s.opts.SolveTimeout) // the product may overflow
	}
	return 0
}

// task is a request that waits for a slot.
type task struct {
	method  string
	request wire
	message protoreflect.MessageDescriptor // what request should be
	started func()                         // gives back the memory in which it waits
}

func (s *Server) newTask(method string, request wire, message protoreflect.MessageDescriptor) (task, error) {
	started, err := s.gate.Reserve(int64(len(request)))
	return task{method, request, message, started}, err
}

// inSlot runs answer, which decodes the request, and encodes its response. All of
// that has a slot, memory and a time limit.
func (s *Server) inSlot(ctx context.Context, t task, answer func(context.Context) (proto.Message, error)) (out *encoded, err error) {
	defer t.started()
	job := gate.Job{Kind: t.method, Bytes: len(t.request), Limit: s.timeLimit(t.method)}
	err = s.gate.Do(ctx, job, func(ctx context.Context, turn *gate.Turn) error {
		var size progress.Size
		defer func() { s.metrics.observeSolve(t.method, turn.Ran(), size) }()
		ctx = progress.WithPace(progress.WithSize(ctx, &size), turn.Pace)
		if err := progress.Pace(ctx, t.request.memory(t.message)); err != nil {
			return status.FromContextError(err).Err()
		}
		t.started()
		response, err := answer(ctx)
		if err != nil {
			return err
		}
		if out, err = s.encode(ctx, response); err == nil {
			s.metrics.countPlan(planIn(response))
		}
		return err
	})
	return out, err
}

// planIn returns the plan that a response is or holds, or nil.
func planIn(response proto.Message) *tenonv1.ResolveResponse {
	if item, ok := response.(*tenonv1.ResolveBatchResponse); ok {
		return item.GetResponse()
	}
	plan, _ := response.(*tenonv1.ResolveResponse)
	return plan
}

func (s *Server) encode(ctx context.Context, response proto.Message) (*encoded, error) {
	size := int64(proto.Size(response))
	if most := s.opts.MaxMemory / responseShare; size > most {
		return nil, status.Errorf(codes.ResourceExhausted,
			"the response has %d MiB, and the server sends at most %d MiB: ask for less, as VIEW_BRIEF does, or raise the server's --max-memory", size>>20, most>>20)
	}
	if err := ctx.Err(); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	bytes, err := proto.MarshalOptions{UseCachedSize: true}.Marshal(response)
	if err != nil {
		return nil, status.Errorf(codes.Internal, "cannot encode the response: %v", err)
	}
	out := &encoded{bytes: bytes}
	if size >= countedResponseBytes {
		out.sent = s.gate.Hold(size)
	}
	return out, nil
}
