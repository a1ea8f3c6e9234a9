package server

import (
	"context"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// resolveFunc is (*resolver.Resolver).Resolve, or a test's stand-in for it.
type resolveFunc func(*resolver.Resolver, context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// unimplemented lies one level below what it is embedded beside, so their methods win.
type unimplemented struct {
	tenonv1.UnimplementedResolverServiceServer
}

// service is tenon.v1.ResolverService. Its streams are in rpc_*.go, and its unary
// calls go to a snapshot.
type service struct {
	unimplemented
	*Server
}

// register wraps each unary method. An interceptor would come too late, when the
// request has been read and decoded.
func (s *service) register(rpc *grpc.Server) {
	desc := tenonv1.ResolverService_ServiceDesc
	desc.Methods = slices.Clone(desc.Methods)
	for i, method := range desc.Methods {
		desc.Methods[i].Handler = s.unary("/"+desc.ServiceName+"/"+method.MethodName, method)
	}
	rpc.RegisterService(&desc, s)
}

func (s *service) unary(fullName string, method grpc.MethodDesc) grpc.MethodHandler {
	input := tenonv1.File_tenon_v1_service_proto.Services().ByName("ResolverService").Methods().ByName(protoreflect.Name(method.MethodName)).Input()
	return func(_ any, ctx context.Context, recv func(any) error, _ grpc.UnaryServerInterceptor) (_ any, err error) {
		c := s.begin(fullName)
		defer s.end(ctx, &c, &err)
		defer s.recoverPanic(ctx, &c, &err)
		request, err := s.arrivals.receive(recv)
		if err != nil {
			return nil, err
		}
		answer := func(ctx context.Context) (proto.Message, error) {
			now, err := s.catalogs.snapshot(ctx)
			if err != nil {
				return nil, err
			}
			response, err := method.Handler(tenonv1.ResolverServiceServer(now), ctx, request.decode, nil)
			message, _ := response.(proto.Message)
			return message, err
		}
		if s.timeLimit(method.MethodName) == 0 {
			return answer(ctx)
		}
		t, err := s.newTask(method.MethodName, request, input)
		if err != nil {
			return nil, err
		}
		// No slot is held while the catalogs first load.
		if _, err := s.catalogs.snapshot(ctx); err != nil {
			t.started()
			return nil, err
		}
		return s.inSlot(ctx, t, answer)
	}
}
