package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

// serveHTTP serves metrics, probes and perhaps profiles until stop is called.
func serveHTTP(flags *serveFlags, handler http.Handler, log *slog.Logger) (stop func(), err error) {
	if flags.metricsListen == "off" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", cmp.Or(flags.metricsListen, defaultMetricsListen))
	if err != nil && flags.metricsListen == "" {
		// A second server on one machine should need no more than its own --listen.
		log.Warn("cannot use the default metrics address; taking a free port", "error", err)
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("--metrics-listen: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", handler)
	if flags.pprof {
		// Not pprof.Cmdline: a catalog's address may hold a password.
		mux.HandleFunc("/debug/pprof/", pprof.Index)
		mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
		mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}
	web := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	log.Info("serving metrics", "address", listener.Addr().String(), "pprof", flags.pprof)
	go func() {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("cannot serve metrics", "error", err)
		}
	}()
	return func() { web.Close() }, nil
}
