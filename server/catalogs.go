package server

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver"
)

// startupWait is how long a call waits for the first loads before it is refused.
const startupWait = 5 * time.Second

// snapshot is all that one request sees of the catalogs. It is immutable. It answers
// the unary calls as its resolver does, and in rpc_*.go adds which catalogs are stale.
type snapshot struct {
	*resolver.Resolver
	unimplemented
	resolve  resolveFunc
	catalogs []*catalog.Catalog
	stale    map[string]string // by name, why a catalog is its last good copy
	replaced chan struct{}     // closed once there is a later snapshot
}

// catalogState is what the loads of one source have come to.
type catalogState struct {
	name      string
	catalog   *catalog.Catalog // the last good copy, or nil
	confirmed time.Time        // when a load last succeeded
	took      time.Duration    // to load this copy
	failure   string           // why the latest load failed, if it did
	changes   int
	failures  int
}

// catalogSet holds the last good copy of each source's catalog.
type catalogSet struct {
	sources      []catalog.Source
	wake         []chan struct{} // one for each source, with room for one request
	log          *slog.Logger
	pollInterval time.Duration
	options      resolver.Options
	resolve      resolveFunc
	onReady      func()

	current atomic.Pointer[snapshot] // nil until every catalog is loaded
	settled chan struct{}            // closed once there is a snapshot, or a first load has failed
	settle  func()

	mu     sync.Mutex
	states []catalogState
}

func newCatalogSet(sources []catalog.Source, opts Options, onReady func()) (*catalogSet, error) {
	c := &catalogSet{
		sources: slices.Clone(sources), log: opts.Logger, pollInterval: opts.PollInterval,
		options: resolver.Options{Timeout: opts.SolveTimeout}, resolve: (*resolver.Resolver).Resolve, onReady: onReady, settled: make(chan struct{}),
	}
	c.settle = sync.OnceFunc(func() { close(c.settled) })
	for i, source := range sources {
		if source == nil {
			return nil, fmt.Errorf("source %d is nil", i)
		}
		name := source.Name()
		if name == model.Inline {
			return nil, fmt.Errorf("the catalog name %q is kept for a request's own bundles", name)
		}
		if slices.ContainsFunc(c.states, func(s catalogState) bool { return s.name == name }) {
			return nil, fmt.Errorf("two catalogs are named %q", name)
		}
		c.states = append(c.states, catalogState{name: name})
		c.wake = append(c.wake, make(chan struct{}, 1))
	}
	return c, nil
}

// snapshot returns the catalogs as they are now, or an Unavailable error.
func (c *catalogSet) snapshot(ctx context.Context) (*snapshot, error) {
	if s := c.current.Load(); s != nil {
		return s, nil
	}
	select {
	case <-c.settled:
	case <-time.After(startupWait):
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	states := c.report()
	if s := c.current.Load(); s != nil {
		return s, nil
	}
	message := "the server is not ready"
	for _, s := range states {
		if s.catalog == nil && s.failure != "" {
			message += fmt.Sprintf("; catalog %q cannot be loaded: %s", s.name, s.failure)
		} else if s.catalog == nil {
			message += fmt.Sprintf("; catalog %q is still loading", s.name)
		}
	}
	return nil, status.Error(codes.Unavailable, message)
}

// report returns a copy of each source's state.
func (c *catalogSet) report() []catalogState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.states)
}

// record takes the result of a load of source i, and reports whether that
// source has a good copy.
func (c *catalogSet) record(i int, loaded *catalog.Catalog, err error, took time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.states[i]
	state := &c.states[i]
	if err != nil {
		state.failure = strings.TrimPrefix(describeFailure(err), "catalog "+state.name+": ")
		state.failures++
	} else {
		if before.catalog == nil || before.catalog.Digest() != loaded.Digest() {
			state.changes++
			state.took = took
		}
		state.catalog, state.confirmed, state.failure = loaded, time.Now(), ""
	}
	// Publish first, so that what the log says is already true of requests.
	becameReady := c.publish()

	log := c.log.With("catalog", state.name)
	switch {
	case state.catalog == nil:
		log.Error("cannot load catalog", "error", state.failure)
		c.settle()
	case err != nil:
		log.Error("cannot reload catalog; keeping the last good copy", "digest", state.catalog.Digest(), "error", state.failure)
	case state.changes > before.changes:
		log.Info("loaded catalog", "digest", loaded.Digest(), "took", took.Round(time.Millisecond).String())
	case before.failure != "":
		log.Info("catalog loads again, and is unchanged", "digest", loaded.Digest())
	}
	if becameReady {
		c.log.Info("ready")
	}
	return state.catalog != nil
}

// publish replaces the snapshot, if every source has a good copy, and reports
// whether it is the first. The caller holds mu.
func (c *catalogSet) publish() bool {
	next := &snapshot{resolve: c.resolve, stale: map[string]string{}, replaced: make(chan struct{})}
	for _, s := range c.states {
		if s.catalog == nil {
			return false
		}
		next.catalogs = append(next.catalogs, s.catalog)
		if s.failure != "" {
			next.stale[s.name] = fmt.Sprintf("Catalog %s could not be reloaded, so this is its last good copy: %s", s.name, s.failure)
		}
	}
	// A resolver keeps what it has worked out of its catalogs, so it lasts as long as they do.
	var err error
	if last := c.current.Load(); last != nil && slices.Equal(last.catalogs, next.catalogs) {
		next.Resolver = last.Resolver
	} else if next.Resolver, err = resolver.New(next.catalogs, c.options); err != nil {
		c.log.Error("cannot serve the catalogs", "error", err)
		return false
	}
	if last := c.current.Swap(next); last != nil {
		close(last.replaced)
		return false
	}
	c.onReady()
	c.settle()
	return true
}
