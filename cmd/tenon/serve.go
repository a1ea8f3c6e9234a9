package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/server"
)

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve catalogs over gRPC",
		Long: `Serve tenon.v1.ResolverService over gRPC, with reflection and health checks,
and metrics over HTTP.

SIGHUP reloads the catalogs. SIGTERM or an interrupt lets calls finish and exits
with status 0; a second one ends the process at once.`,
		Example: "  tenon serve --catalog main=./catalog --listen 127.0.0.1:50051",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return serve(cmd.Context(), &flags, cmd.ErrOrStderr())
		},
	}
	flags.register(cmd)
	return cmd
}

func serve(ctx context.Context, flags *serveFlags, stderr io.Writer) error {
	options, err := flags.serverOptions(stderr)
	if err != nil {
		return err
	}
	sources, err := flags.catalogs.sources()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for i, source := range sources {
		if closer, ok := source.(io.Closer); ok {
			defer closer.Close()
		}
		if len(flags.catalogs.refs) == 0 || !strings.Contains(flags.catalogs.refs[i], "://") {
			sources[i] = &localSource{Source: source, stop: stop}
		}
	}
	s, err := server.New(sources, options)
	if err != nil {
		return err
	}
	defer reloadOnHangUp(options.Logger, s.Reload)()
	ctx, release := untilInterrupt(ctx)
	defer release()

	options.Logger.Info("starting", "version", version())
	listener, err := net.Listen("tcp", flags.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	stopHTTP, err := serveHTTP(flags, s.Handler(), options.Logger)
	if err != nil {
		return err
	}
	defer stopHTTP()

	if err := s.Serve(ctx, listener); err != nil {
		return err
	}
	if failure, ok := errors.AsType[startFailure](context.Cause(ctx)); ok {
		return failure.error
	}
	return nil
}

// localSource stops the server if its first load fails. Unlike a remote source
// that is down, a path that is wrong will not mend itself.
type localSource struct {
	catalog.Source
	stop   context.CancelCauseFunc
	loaded bool
}

type startFailure struct{ error }

func (l *localSource) Load(ctx context.Context) (*catalog.Catalog, error) {
	c, err := l.Source.Load(ctx)
	if err != nil && !l.loaded {
		l.stop(startFailure{err})
	}
	l.loaded = true
	return c, err
}

// reloadOnHangUp calls reload on each SIGHUP, until release is called.
func reloadOnHangUp(log *slog.Logger, reload func()) (release func()) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for range hangUps {
			log.Info("reloading the catalogs")
			reload()
		}
	}()
	return func() {
		signal.Stop(hangUps)
		close(hangUps)
	}
}
