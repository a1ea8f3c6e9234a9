package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/opm"
)

const maxAnswerBytes = 256 << 20

// registry is a running catalog, such as a CatalogSource's pod.
type registry struct{ scheme, address string }

func parseRegistry(scheme, address string) (origin, error) {
	address = strings.TrimSuffix(address, "/")
	u, err := url.Parse("//" + address)
	if err != nil || u.Host != address || u.Hostname() == "" || u.Port() == "" {
		return nil, fmt.Errorf("the address is not %s://HOST:PORT", scheme)
	}
	return registry{scheme, address}, nil
}

func (r registry) String() string { return r.scheme + "://" + r.address }

// fetch always downloads, since the API has nothing like a digest.
func (r registry) fetch(ctx context.Context, d *download, _ revision) (revision, error) {
	security := insecure.NewCredentials()
	if r.scheme == "grpcs" {
		security = credentials.NewTLS(d.tls)
	}
	conn, err := grpc.NewClient("passthrough:///"+r.address,
		grpc.WithTransportCredentials(security),
		grpc.WithUserAgent("tenon"),
		grpc.WithStatsHandler(listener{}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxAnswerBytes)),
	)
	if err != nil {
		return revision{}, err
	}
	defer conn.Close()
	return revision{}, registryError(opm.Copy(ctx, conn, d.folder, d.maxBytes, func(done, total int) {
		d.progress("downloading catalog "+d.name+" (bundles)", done, total)
	}))
}

// registryError words a failure, and marks it if it may pass.
func registryError(err error) error {
	if errors.Is(err, opm.ErrInconsistent) {
		return transient{err}
	}
	call, ok := errors.AsType[*opm.CallError](err)
	if !ok {
		return err
	}
	answer := status.Convert(call.Err)
	err = fmt.Errorf("%s: %v: %s", call.Call, answer.Code(), answer.Message())
	switch answer.Code() {
	case codes.Unimplemented:
		return fmt.Errorf("not a catalog registry: %w", err)
	case codes.Unauthenticated, codes.PermissionDenied, codes.InvalidArgument:
		return err
	}
	// gRPC keeps only the text of these causes.
	for _, lasting := range []string{"x509: ", "does not look like a TLS handshake", "no such host", "larger than max"} {
		if strings.Contains(answer.Message(), lasting) {
			return err
		}
	}
	return transient{err}
}

// listener tells a call's try when the registry answers.
type listener struct{}

func (listener) HandleRPC(ctx context.Context, event stats.RPCStats) {
	switch event.(type) {
	case *stats.InPayload, *stats.InTrailer:
		tryOf(ctx).onData()
	}
}

func (listener) HandleConn(context.Context, stats.ConnStats)                       {}
func (listener) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (listener) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
