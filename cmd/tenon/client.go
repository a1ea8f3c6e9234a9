package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/tlsconf"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// errUnavailable is wrapped by the error of a call that did not reach the server.
var errUnavailable = errors.New("unavailable")

// The default waits for an answer. They outlast a server's own default bounds.
const (
	answerTimeout = time.Minute
	checkTimeout  = 6 * time.Minute
)

// clientFlags say how to reach a server.
type clientFlags struct {
	address                               string
	tls                                   bool
	caFile, certFile, keyFile, serverName string
}

func (c *clientFlags) register(all *pflag.FlagSet) {
	flags := new(pflag.FlagSet)
	defer addGroup(all, "Server flags", flags)
	flags.StringVar(&c.address, "server", "", "ask the server at `HOST:PORT` instead of loading catalogs")
	flags.BoolVar(&c.tls, "tls", false, "connect with TLS, which the flags below imply")
	flags.StringVar(&c.caFile, "tls-ca", "", "trust the authorities in this PEM `FILE` instead of the system's")
	flags.StringVar(&c.certFile, "tls-cert", "", "show the certificate in this PEM `FILE`, for mutual TLS")
	flags.StringVar(&c.keyFile, "tls-key", "", "that certificate's key, in a PEM `FILE`")
	flags.StringVar(&c.serverName, "tls-server-name", "", "expect this `NAME` in the server's certificate (default: HOST)")
}

// dial returns a client, which connects at its first call.
func (c *clientFlags) dial(timeout time.Duration) (service, error) {
	if strings.HasPrefix(c.address, "http://") || strings.HasPrefix(c.address, "https://") {
		return nil, errors.New("--server takes HOST:PORT, not a URL; add --tls for TLS")
	}
	cl := &client{address: strings.TrimPrefix(c.address, "grpc://"), timeout: cmp.Or(timeout, answerTimeout), checkTimeout: cmp.Or(timeout, checkTimeout)}
	transport := insecure.NewCredentials()
	if cl.tls = c.tls || c.caFile+c.certFile+c.keyFile+c.serverName != ""; cl.tls {
		config, err := tlsconf.Client(c.caFile, c.certFile, c.keyFile, c.serverName)
		if err != nil {
			return nil, err
		}
		transport = credentials.NewTLS(config)
	}
	var err error
	cl.conn, err = grpc.NewClient(cl.address,
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithDisableServiceConfig(), // looking one up in DNS can take seconds
	)
	if err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	cl.rpc = tenonv1.NewResolverServiceClient(cl.conn)
	return cl, nil
}

// client is the service of a server.
type client struct {
	address               string
	tls                   bool
	timeout, checkTimeout time.Duration
	conn                  *grpc.ClientConn
	rpc                   tenonv1.ResolverServiceClient
}

func (c *client) Close() { c.conn.Close() }

func (c *client) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	return call(ctx, c, c.timeout, c.rpc.Resolve, req)
}

func (c *client) PlanClusterUpgrade(ctx context.Context, req *tenonv1.PlanClusterUpgradeRequest) (*tenonv1.PlanClusterUpgradeResponse, error) {
	return call(ctx, c, c.timeout, c.rpc.PlanClusterUpgrade, req)
}

func (c *client) Solve(ctx context.Context, req *tenonv1.SolveRequest) (*tenonv1.SolveResponse, error) {
	return call(ctx, c, c.timeout, c.rpc.Solve, req)
}

func (c *client) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	return call(ctx, c, c.checkTimeout, c.rpc.CheckCatalog, req)
}

func (c *client) ListCatalogs(ctx context.Context, req *tenonv1.ListCatalogsRequest) (*tenonv1.ListCatalogsResponse, error) {
	return call(ctx, c, c.timeout, c.rpc.ListCatalogs, req)
}

func (c *client) ListPackages(ctx context.Context, req *tenonv1.ListPackagesRequest) (*tenonv1.ListPackagesResponse, error) {
	return call(ctx, c, c.timeout, c.rpc.ListPackages, req)
}

func (c *client) GetPackage(ctx context.Context, req *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error) {
	return call(ctx, c, c.timeout, c.rpc.GetPackage, req)
}

func call[Req, Resp any](ctx context.Context, c *client, timeout time.Duration, rpc func(context.Context, Req, ...grpc.CallOption) (Resp, error), req Req) (Resp, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, c.tooSlow(timeout))
	defer cancel()
	resp, err := rpc(ctx, req)
	return resp, c.explain(ctx, err)
}

func (c *client) GetManifests(ctx context.Context, req *tenonv1.GetManifestsRequest, send func(*tenonv1.GetManifestsResponse) error) error {
	ctx, watch := newWatchdog(ctx, c.timeout, c.tooSlow(c.timeout))
	defer watch.stop()
	stream, err := c.rpc.GetManifests(ctx, req)
	if err != nil {
		return c.explain(ctx, err)
	}
	return drain(ctx, c, stream.Recv, func(m *tenonv1.GetManifestsResponse) error {
		return watch.pause(func() error { return send(m) })
	})
}

func (c *client) ResolveBatch(ctx context.Context, recv func() (*tenonv1.ResolveBatchRequest, error), send func(*tenonv1.ResolveBatchResponse) error) error {
	ctx, watch := newWatchdog(ctx, c.timeout, c.tooSlow(c.timeout))
	defer watch.stop()
	stream, err := c.rpc.ResolveBatch(ctx)
	if err != nil {
		return c.explain(ctx, err)
	}
	watch.owe(-1) // it is connected
	readErr := make(chan error, 1)
	var sent, answered int // sent is final once readErr has a value
	go func() {
		defer stream.CloseSend() //nolint:errcheck // it returns no error
		for {
			item, err := recv()
			if err != nil {
				readErr <- err
				return
			}
			sent++
			watch.owe(+1)
			if stream.Send(item) != nil {
				return // Recv has the cause
			}
		}
	}()
	err = drain(ctx, c, stream.Recv, func(answer *tenonv1.ResolveBatchResponse) error {
		answered++
		watch.owe(-1)
		return watch.pause(func() error { return send(answer) })
	})
	if err != nil {
		return err
	}
	select {
	case err := <-readErr:
		if !errors.Is(err, io.EOF) {
			return err
		}
		if answered >= sent {
			return nil
		}
	default:
	}
	return fmt.Errorf("the server at %s ended the batch early", c.address)
}

// drain passes each message of a stream to send.
func drain[T any](ctx context.Context, c *client, recv func() (T, error), send func(T) error) error {
	for {
		message, err := recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return c.explain(ctx, err)
		}
		if err := send(message); err != nil {
			return err
		}
	}
}

func (c *client) tooSlow(timeout time.Duration) error {
	return fmt.Errorf("the server at %s did not answer within %s (--timeout)", c.address, timeout)
}

// transportNoise is what gRPC wraps around the cause of a failed connection.
var transportNoise = strings.NewReplacer(`connection error: desc = `, "", `transport: `, "", `Error while dialing: `, "", `\"`, `"`, `"`, "")

// explain rewords the errors that only a network has. The resolver's own read
// as they do in process.
func (c *client) explain(ctx context.Context, err error) error {
	if deadline, ok := ctx.Deadline(); ok && time.Now().After(deadline) {
		<-ctx.Done() // the server's timer can fire before ours does
	}
	message := status.Convert(err).Message()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case status.Code(err) == codes.Unavailable:
		message = transportNoise.Replace(message)
		if !c.tls && strings.Contains(message, "server preface") {
			message += "; if it serves TLS, add --tls or --tls-ca"
		}
		return fmt.Errorf("the server at %s is %w: %s", c.address, errUnavailable, message)
	}
	return err
}
