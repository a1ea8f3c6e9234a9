package server

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"runtime"
	"runtime/debug"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// requestIDKey is the metadata that names a call in the log. A client may send
// it; a failed call returns it in its trailer.
const requestIDKey = "x-request-id"

var validRequestID = regexp.MustCompile(`^[\w.:/+=-]{1,128}$`)

// interceptUnary and interceptStream surround every call. From the outside in:
//
//  1. observe counts, times and logs the call, with the code that the client gets;
//  2. recoverPanic turns a panic into Internal;
//  3. checkDecoded refuses a request that is not valid protobuf.
//
// The handler then takes a snapshot of the catalogs and, to solve, a slot.
func (s *Server) interceptUnary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (_ any, err error) {
	c := call{method: info.FullMethod, start: time.Now()}
	defer s.observe(ctx, &c, &err)
	defer s.recoverPanic(ctx, &c, &err)
	if err := checkDecoded(req); err != nil {
		return nil, err
	}
	return handler(ctx, req)
}

func (s *Server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	c := call{method: info.FullMethod, start: time.Now()}
	defer s.observe(stream.Context(), &c, &err)
	defer s.recoverPanic(stream.Context(), &c, &err)
	return handler(service, checkedStream{stream})
}

type checkedStream struct{ grpc.ServerStream }

func (s checkedStream) RecvMsg(m any) error {
	if err := s.ServerStream.RecvMsg(m); err != nil {
		return err
	}
	return checkDecoded(m)
}

// call is a call in progress, or an item of a batch.
type call struct {
	method string
	start  time.Time
	id     string // made when it is first needed, which for most calls is never
}

func (c *call) requestID(ctx context.Context) string {
	if c.id != "" {
		return c.id
	}
	if given := metadata.ValueFromIncomingContext(ctx, requestIDKey); len(given) > 0 && validRequestID.MatchString(given[0]) {
		c.id = given[0]
	} else {
		c.id = fmt.Sprintf("%016x", rand.Uint64())
	}
	return c.id
}

// observe logs no error's message, since that may quote the request.
func (s *Server) observe(ctx context.Context, c *call, err *error) {
	method := s.metrics.methods[c.method]
	if method == "" { // health and reflection
		return
	}
	took, code := time.Since(c.start), status.Code(*err)
	s.metrics.duration.WithLabelValues(method).Observe(took.Seconds())
	s.metrics.requests.WithLabelValues(method, code.String()).Inc()

	level := slog.LevelDebug
	if code != codes.OK {
		// This fails only if the client has gone.
		_ = grpc.SetTrailer(ctx, metadata.Pairs(requestIDKey, c.requestID(ctx)))
		if !clientsFault(code) && s.warnings.Allow() {
			level = slog.LevelWarn
		}
	}
	if !s.opts.Logger.Enabled(ctx, level) {
		return
	}
	from := ""
	if p, ok := peer.FromContext(ctx); ok {
		from = p.Addr.String()
	}
	s.opts.Logger.Log(ctx, level, "call ended", "request_id", c.requestID(ctx), "method", method,
		"code", code.String(), "took", took.Round(time.Microsecond).String(), "peer", from)
}

func clientsFault(code codes.Code) bool {
	return code == codes.InvalidArgument || code == codes.NotFound || code == codes.FailedPrecondition || code == codes.Canceled
}

// recoverPanic must be deferred directly.
func (s *Server) recoverPanic(ctx context.Context, c *call, err *error) {
	if value := recover(); value != nil {
		s.metrics.panics.Inc()
		logPanic(s.opts.Logger.With("request_id", c.requestID(ctx), "method", c.method), value)
		*err = status.Errorf(codes.Internal, "internal error; the server's log has it under request id %s", c.requestID(ctx))
	}
}

// logPanic gives only the type of a value that could quote a request.
func logPanic(log *slog.Logger, value any) {
	cause := fmt.Sprintf("a value of type %T", value)
	if err, ok := value.(runtime.Error); ok {
		cause = err.Error()
	}
	log.Error("recovered from a panic", "panic", cause, "stack", string(debug.Stack()))
}
