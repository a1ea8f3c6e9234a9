package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/internal/panics"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// service answers tenon's calls, in process or from a server.
type service interface {
	Resolve(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)
	ResolveBatch(ctx context.Context, recv func() (*tenonv1.ResolveBatchRequest, error), send func(*tenonv1.ResolveBatchResponse) error) error
	PlanClusterUpgrade(context.Context, *tenonv1.PlanClusterUpgradeRequest) (*tenonv1.PlanClusterUpgradeResponse, error)
	Solve(context.Context, *tenonv1.SolveRequest) (*tenonv1.SolveResponse, error)
	CheckCatalog(context.Context, *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error)
	ListCatalogs(context.Context, *tenonv1.ListCatalogsRequest) (*tenonv1.ListCatalogsResponse, error)
	ListPackages(context.Context, *tenonv1.ListPackagesRequest) (*tenonv1.ListPackagesResponse, error)
	GetPackage(context.Context, *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error)
	GetManifests(ctx context.Context, req *tenonv1.GetManifestsRequest, send func(*tenonv1.GetManifestsResponse) error) error
	Close()
}

// serviceFlags choose between catalogs in process and a server.
type serviceFlags struct {
	catalogs catalogFlags
	server   clientFlags
	timeout  time.Duration

	withoutCatalogs bool // set by a command that reads none
}

func (s *serviceFlags) register(flags *pflag.FlagSet) {
	flags.DurationVar(&s.timeout, "timeout", 0, "give up on an answer after this long (default: 10s for a solve in process, 1m for a server, 6m for its check)")
	s.catalogs.register(flags)
	s.server.register(flags)
}

// with opens the service, calls use and closes it, even when interrupted.
func (s *serviceFlags) with(cmd *cobra.Command, use func(context.Context, service) error) error {
	ctx, release := untilInterrupt(cmd.Context())
	defer release()
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE) // so that a write fails, and downloads are still removed
	defer signal.Stop(brokenPipes)

	svc, err := s.open(ctx, cmd)
	if err == nil {
		defer svc.Close()
		err = untilAbandoned(ctx, func() error { return use(ctx, svc) })
	}
	var failedWrite *fs.PathError
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	case errors.As(err, &failedWrite) && errors.Is(failedWrite, syscall.EPIPE):
		return exitFailed // the reader has all that it wants
	}
	return err
}

func (s *serviceFlags) open(ctx context.Context, cmd *cobra.Command) (service, error) {
	if s.timeout < 0 {
		return nil, fmt.Errorf("--timeout %s is negative", s.timeout)
	}
	remote, err := rivalWins(cmd.Flags(), "catalog", "server")
	switch {
	case err != nil:
		return nil, err
	case remote:
		return s.server.dial(s.timeout)
	}
	if err := needs(cmd.Flags(), "--server", "tls", "tls-ca", "tls-cert", "tls-key", "tls-server-name"); err != nil {
		return nil, err
	}
	sources, err := s.catalogs.sources()
	if err != nil {
		return nil, err
	}
	if s.withoutCatalogs {
		sources = nil
	}
	ctx, done := showProgress(ctx, cmd.ErrOrStderr(), "loading catalogs")
	defer done()
	return load(ctx, sources, s.timeout)
}

// untilInterrupt ends ctx at the first interrupt or SIGTERM. The next one kills.
func untilInterrupt(ctx context.Context) (_ context.Context, release func()) {
	ctx, release = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx, release
}

// untilAbandoned runs work, which gets a moment to tidy up once ctx ends. A library
// that renders, or a write that blocks, would otherwise outlast the signal.
func untilAbandoned(ctx context.Context, work func() error) error {
	const grace = 500 * time.Millisecond
	wait := panics.Background(func() (struct{}, error) { return struct{}{}, work() })
	patience, abandon := context.WithCancel(context.Background())
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abandon) })()
	_, err := wait(patience)
	return err
}
