package server

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	// A source that has never loaded is tried again after pauses that double
	// from firstRetry to lastRetry.
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
	// abandonLoads bounds the wait for cancelled loads at shutdown.
	abandonLoads = 2 * time.Second
	// maxFailureBytes bounds the cause in a stale message, which each response repeats.
	maxFailureBytes = 1024
)

// start loads each source, again and again, in a goroutine of its own so that
// one that hangs holds up no other.
func (c *catalogSet) start(ctx context.Context) (stop func()) {
	c.mu.Lock()
	c.publish() // with no sources, there is nothing to wait for
	c.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	for i := range c.sources {
		following.Go(func() { c.follow(ctx, i) })
	}
	return func() {
		cancel()
		patience, stopped := context.WithTimeout(context.Background(), abandonLoads)
		go func() {
			following.Wait()
			stopped()
		}()
		<-patience.Done()
	}
}

// reload makes each source load once more, after any load that is in progress.
func (c *catalogSet) reload() {
	for _, wake := range c.wake {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

func (c *catalogSet) follow(ctx context.Context, i int) {
	for retry := firstRetry; ; retry = min(2*retry, lastRetry) {
		start := time.Now()
		loaded, err := c.load(ctx, c.sources[i])
		if ctx.Err() != nil {
			return
		}
		pause := c.pollInterval
		if !c.record(i, loaded, err, time.Since(start)) && (pause < 0 || retry < pause) {
			pause = retry
		}
		var due <-chan time.Time
		if pause > 0 {
			due = time.After(pause)
		}
		select {
		case <-due:
		case <-c.wake[i]:
		case <-ctx.Done():
			return
		}
	}
}

// load calls a source, and holds it to its interface.
func (c *catalogSet) load(ctx context.Context, source catalog.Source) (loaded *catalog.Catalog, err error) {
	defer func() {
		if value := recover(); value != nil {
			logPanic(c.log.With("catalog", source.Name()), value)
			err = errors.New("internal error: the load panicked")
		}
	}()
	if loaded, err = source.Load(ctx); err != nil {
		return nil, err
	}
	if loaded == nil || loaded.Name() != source.Name() {
		return nil, fmt.Errorf("the source returned no catalog named %q", source.Name())
	}
	return loaded, nil
}

// The parts of a URL that hold credentials: the user, and a query, which may be signed.
var (
	urlUser  = regexp.MustCompile(`(://)[^\s/]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?]*)\?[^\s"]*[^\s":,]`)
)

// describeFailure returns why a load failed, fit for a log and for any client.
func describeFailure(err error) string {
	message := urlQuery.ReplaceAllString(urlUser.ReplaceAllString(err.Error(), "$1"), "$1")
	words := strings.FieldsFunc(strings.ToValidUTF8(message, "?"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	message = strings.Join(words, " ")
	if message == "" {
		return "no cause was given"
	}
	return text.Clip(message, maxFailureBytes)
}
