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

	"golang.org/x/time/rate"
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

// interceptors surround every call. In order, from the outside in:
//
//  1. observe counts, times and logs the call, with the code that the client gets;
//  2. recoverPanic turns a panic into Internal;
//  3. checkDecoded refuses a request that is not valid protobuf.
//
// The handler then takes a snapshot of the catalogs and, to solve, a slot.
// They are plain calls and not a chain, which would allocate for each link.
type interceptors struct {
	log      *slog.Logger
	metrics  *metrics
	warnings *rate.Limiter // an overload must not flood the log too
}

func newInterceptors(log *slog.Logger, m *metrics) *interceptors {
	return &interceptors{log: log, metrics: m, warnings: rate.NewLimiter(10, 100)}
}

func (i *interceptors) unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (_ any, err error) {
	c := call{method: info.FullMethod, start: time.Now()}
	defer i.observe(ctx, &c, &err)
	defer i.recoverPanic(ctx, &c, &err)
	if err := checkDecoded(req); err != nil {
		return nil, err
	}
	return handler(ctx, req)
}

func (i *interceptors) stream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	c := call{method: info.FullMethod, start: time.Now()}
	defer i.observe(stream.Context(), &c, &err)
	defer i.recoverPanic(stream.Context(), &c, &err)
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
func (i *interceptors) observe(ctx context.Context, c *call, err *error) {
	method := i.metrics.methods[c.method]
	if method == nil { // health and reflection
		return
	}
	took, code := time.Since(c.start), status.Code(*err)
	method.duration.Observe(took.Seconds())
	method.requests.count(code)

	level := slog.LevelDebug
	if code != codes.OK {
		// This fails only if the client has gone.
		_ = grpc.SetTrailer(ctx, metadata.Pairs(requestIDKey, c.requestID(ctx)))
		if !clientsFault(code) && i.warnings.Allow() {
			level = slog.LevelWarn
		}
	}
	if !i.log.Enabled(ctx, level) {
		return
	}
	from := ""
	if p, ok := peer.FromContext(ctx); ok {
		from = p.Addr.String()
	}
	i.log.Log(ctx, level, "call ended", "request_id", c.requestID(ctx), "method", method.name,
		"code", code.String(), "took", took.Round(time.Microsecond).String(), "peer", from)
}

func clientsFault(code codes.Code) bool {
	return code == codes.InvalidArgument || code == codes.NotFound || code == codes.FailedPrecondition || code == codes.Canceled
}

// recoverPanic must be deferred directly.
func (i *interceptors) recoverPanic(ctx context.Context, c *call, err *error) {
	if value := recover(); value != nil {
		i.metrics.panics.Inc()
		logPanic(i.log.With("request_id", c.requestID(ctx), "method", c.method), value)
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
