package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/tlsconf"
	"github.com/tenon-resolver/tenon/server"
)

const (
	defaultListen        = "127.0.0.1:50051"
	defaultMetricsListen = "127.0.0.1:9464"
)

// serveFlags are the flags of `tenon serve`.
type serveFlags struct {
	catalogs                  catalogFlags
	options                   server.Options
	listen, metricsListen     string
	maxMemory                 string
	certFile, keyFile, caFile string
	logLevel, logFormat       choice
	pprof                     bool
}

func (s *serveFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.listen, "listen", defaultListen, "serve gRPC on `HOST:PORT`; port 0 takes a free one")
	flags.StringVar(&s.metricsListen, "metrics-listen", "", "serve metrics and probes over HTTP on `HOST:PORT`, or \"off\" (default "+defaultMetricsListen+", or a free port if that is taken)")
	flags.DurationVar(&s.options.PollInterval, "poll-interval", limits.PollInterval, "look for changed catalogs this often; 0 leaves it to SIGHUP")
	flags.BoolVar(&s.pprof, "pprof", false, "serve profiles under /debug/pprof/ on the metrics address")
	s.logLevel.value, s.logFormat.value = "info", "text"
	s.logLevel.register(cmd, "log-level", "", "log at this `LEVEL` and above", "debug", "info", "warn", "error")
	s.logFormat.register(cmd, "log-format", "", "log in this `FORMAT`", "text", "json")
	s.catalogs.register(flags)

	group := new(pflag.FlagSet)
	group.DurationVar(&s.options.SolveTimeout, "solve-timeout", limits.SolveTime, "give up on a resolve or solve after this long, waiting included")
	group.IntVar(&s.options.MaxSolves, "max-solves", 0, "run at most `N` solves at once (default: two for each core, and at least 4)")
	group.IntVar(&s.options.MaxQueue, "max-queue", limits.QueuedSolves, "let at most `N` solves wait in a queue, and refuse more")
	group.StringVar(&s.maxMemory, "max-memory", "", "let requests and responses take about `SIZE` between them, such as 600MiB (default: two thirds of GOMEMLIMIT, or 4GiB)")
	group.DurationVar(&s.options.DrainTimeout, "drain-timeout", limits.DrainTime, "after SIGTERM, let calls go on for this long")
	addGroup(flags, "Limit flags", group)

	group = new(pflag.FlagSet)
	group.StringVar(&s.certFile, "tls-cert", "", "serve TLS with the certificate in this PEM `FILE`")
	group.StringVar(&s.keyFile, "tls-key", "", "the PEM `FILE` with the key of --tls-cert")
	group.StringVar(&s.caFile, "tls-client-ca", "", "accept only clients with a certificate from an authority in this PEM `FILE`")
	addGroup(flags, "TLS flags", group)
}

// serverOptions checks the flags, and reads the files that they name.
func (s *serveFlags) serverOptions(stderr io.Writer) (options server.Options, err error) {
	options = s.options
	switch {
	case s.listen == "": // which would mean every interface
		return options, errors.New("--listen must be HOST:PORT")
	case options.PollInterval < 0:
		return options, errors.New("--poll-interval must not be negative")
	case options.SolveTimeout <= 0:
		return options, errors.New("--solve-timeout must be more than 0")
	case options.MaxSolves < 0:
		return options, errors.New("--max-solves must not be negative")
	case options.MaxQueue <= 0:
		return options, errors.New("--max-queue must be more than 0")
	case options.DrainTimeout <= 0:
		return options, errors.New("--drain-timeout must be more than 0")
	case s.pprof && s.metricsListen == "off":
		return options, errors.New("--pprof needs the metrics address, which is off")
	case (s.certFile == "") != (s.keyFile == ""):
		return options, errors.New("--tls-cert and --tls-key must be given together")
	case s.caFile != "" && s.certFile == "":
		return options, errors.New("--tls-client-ca needs --tls-cert and --tls-key")
	}
	if s.maxMemory != "" {
		size, err := resource.ParseQuantity(strings.TrimSuffix(s.maxMemory, "B"))
		if options.MaxMemory = size.Value(); err != nil || options.MaxMemory < limits.LeastServerMemory {
			return options, fmt.Errorf("--max-memory must be a size of at least %dMiB, not %q", limits.LeastServerMemory>>20, s.maxMemory)
		}
	}
	if options.PollInterval == 0 {
		options.PollInterval = -1
	}
	options.Logger = s.logger(stderr)
	if s.certFile != "" {
		options.TLS, err = tlsconf.Server(s.certFile, s.keyFile, s.caFile, options.Logger)
	}
	return options, err
}

func (s *serveFlags) logger(stderr io.Writer) *slog.Logger {
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}
	options := &slog.HandlerOptions{Level: levels[s.logLevel.value]}
	if s.logFormat.value == "json" {
		return slog.New(slog.NewJSONHandler(stderr, options))
	}
	return slog.New(slog.NewTextHandler(stderr, options))
}
