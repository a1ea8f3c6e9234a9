package server

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// requestIDKey is the metadata that names a call in the log. A client may send
// it; a failed call returns it in its trailer.
const requestIDKey = "x-request-id"

// pushbackKey is the trailer that gRPC's own retries obey.
const pushbackKey = "grpc-retry-pushback-ms"

var validRequestID = regexp.MustCompile(`^[\w.:/+=-]{1,128}$`)

// interceptStream surrounds every stream, as service.unary does the other calls.
func (s *Server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	c := s.begin(info.FullMethod)
	defer s.end(stream.Context(), &c, &err)
	defer s.recoverPanic(stream.Context(), &c, &err)
	if info.IsClientStream {
		return handler(service, stream)
	}
	return handler(service, oneRequestStream{stream, s.arrivals})
}

// oneRequestStream reads its request as a unary call does.
type oneRequestStream struct {
	grpc.ServerStream
	arrivals *arrivals
}

func (s oneRequestStream) RecvMsg(m any) error {
	request, err := s.arrivals.receive(s.ServerStream.RecvMsg)
	if err != nil {
		return err
	}
	return request.decode(m)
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

func (s *Server) begin(method string) call {
	s.openCalls.Add(1)
	return call{method: method, start: time.Now()}
}

// end counts, times and logs a call. It logs no error's message, since that may quote the request.
func (s *Server) end(ctx context.Context, c *call, err *error) {
	s.openCalls.Add(-1)
	method := s.metrics.methods[c.method]
	if method == "" { // health and reflection
		return
	}
	took, code := time.Since(c.start), status.Code(*err)
	s.metrics.duration.WithLabelValues(method).Observe(took.Seconds())
	s.metrics.requests.WithLabelValues(method, code.String()).Inc()

	level := slog.LevelDebug
	if code != codes.OK {
		trailer := metadata.Pairs(requestIDKey, c.requestID(ctx))
		if code == codes.ResourceExhausted {
			trailer.Set(pushbackKey, pushback(*err))
		}
		_ = grpc.SetTrailer(ctx, trailer) // fails only if the client has gone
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

// pushback tells a client's retry policy when to try again, or that it is of no use.
func pushback(err error) string {
	delay, ok := gate.RetryDelay(err)
	if !ok {
		return "-1"
	}
	return strconv.FormatInt(delay.Milliseconds(), 10)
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
