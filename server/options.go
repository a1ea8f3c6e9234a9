package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// Options configures a Server. The zero value gives the defaults.
type Options struct {
	// Logger receives the log. The default is slog.Default().
	Logger *slog.Logger
	// TLS secures connections. The default is plaintext.
	TLS *tls.Config
	// PollInterval is the pause between loads of each source. The default is a
	// minute. If it is negative, only Reload loads a catalog again.
	PollInterval time.Duration
	// SolveTimeout bounds each resolve or solve, with its wait for a slot. The
	// default is 10 seconds. A catalog check may take 30 times as long.
	SolveTimeout time.Duration
	// MaxSolves is how many solves may run at once. Slow ones get half of these
	// slots at most. The default is two for each core, and at least 4.
	MaxSolves int
	// MaxQueue is how many solves may wait for a slot; more are refused with
	// ResourceExhausted. Those that have proved slow wait in queues of their
	// own, of the same length. The default is 1024.
	MaxQueue int
	// MaxMemory is the budget, in bytes, for the requests in progress and their
	// responses. Catalogs are not in it. It must be at least 128 MiB. The default
	// is two thirds of the runtime's memory limit (GOMEMLIMIT), or 4 GiB without one.
	MaxMemory int64
	// DrainTimeout is how long calls may go on once the server is told to stop.
	// The default is 15 seconds.
	DrainTimeout time.Duration
}

// The limits that are not options. docs/limits.md lists them.
const (
	checkTimeoutFactor    = 30
	maxOpenBatches        = 256
	maxOpenWatches        = 4096
	maxCallsPerConnection = 1024
	maxHeaderBytes        = 64 << 10
	streamWindowBytes     = 1 << 20
	connectionWindowBytes = 16 << 20
	handshakeTimeout      = 10 * time.Second
	minPingInterval       = 5 * time.Second
	flushTime             = 500 * time.Millisecond // for small responses to leave a server that is stopping
	// A client looks its server's name up again, and so finds new replicas, only
	// when a connection ends.
	maxConnectionAge = 5 * time.Minute
)

// Each of these may take MaxMemory divided by its share.
const (
	arrivalShare   = 8  // the requests that have come only in part
	responseShare  = 8  // one response
	readAheadShare = 16 // one batch's items, and its answers
)

func defaultMemory() int64 {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		return limits.ServerMemory
	}
	return max(limit/3*2, limits.LeastServerMemory)
}

func (o Options) withDefaults() (Options, error) {
	if o.SolveTimeout < 0 || o.MaxSolves < 0 || o.MaxQueue < 0 || o.DrainTimeout < 0 {
		return o, errors.New("none of SolveTimeout, MaxSolves, MaxQueue and DrainTimeout may be negative")
	}
	if o.MaxMemory = cmp.Or(o.MaxMemory, defaultMemory()); o.MaxMemory < limits.LeastServerMemory {
		return o, fmt.Errorf("MaxMemory must be at least %d MiB", limits.LeastServerMemory>>20)
	}
	o.Logger = cmp.Or(o.Logger, slog.Default())
	o.PollInterval = cmp.Or(o.PollInterval, limits.PollInterval)
	o.SolveTimeout = cmp.Or(o.SolveTimeout, limits.SolveTime)
	o.MaxSolves = cmp.Or(o.MaxSolves, max(2*runtime.GOMAXPROCS(0), 4))
	o.MaxQueue = cmp.Or(o.MaxQueue, limits.QueuedSolves)
	o.DrainTimeout = cmp.Or(o.DrainTimeout, limits.DrainTime)
	return o, nil
}
