package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// retryPolicy is how often a source tries, and how long it waits.
type retryPolicy struct {
	attempts    uint
	firstWait   time.Duration // doubles with each attempt, give or take a fifth
	longestWait time.Duration // the longest Retry-After that is waited for
	silence     time.Duration // without data, after which an attempt is given up
}

var defaultRetries = retryPolicy{attempts: 4, firstWait: 250 * time.Millisecond, longestWait: time.Minute, silence: 30 * time.Second}

// transient marks a failure that another attempt may not meet.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// download fetches the catalog into a new, sealed folder, trying again after
// transient failures.
func (s *source) download(parent context.Context, have revision) (*spool.Folder, revision, error) {
	// gRPC would pass a context's deadline on, and the server's error might come first.
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	late := fmt.Errorf("the download did not finish within its time limit of %v", s.opts.Timeout)
	defer time.AfterFunc(s.opts.Timeout, func() { cancel(late) }).Stop()

	var (
		d      *download
		latest revision
		err    error
		tries  int
		waits  = &backoff.ExponentialBackOff{InitialInterval: s.retries.firstWait, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: s.retries.longestWait}
	)
	// Retry's own error is not used: it may be only a wait, or the context's.
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		d, tries = &download{name: s.name, maxBytes: s.opts.MaxBytes, progress: progress.From(ctx)}, tries+1
		latest, err = s.attempt(ctx, d, have)
		return struct{}{}, s.retries.classify(err, time.Duration(d.retryAfter.Load()))
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(s.retries.attempts), backoff.WithMaxElapsedTime(s.opts.Timeout))
	switch {
	case err == nil || errors.Is(err, errUnchanged):
		return d.folder, latest, err
	case parent.Err() != nil:
		return nil, revision{}, context.Cause(parent)
	}
	// Only the message goes on: the error may hold a request, with its credentials.
	message := d.secrets.hide(err.Error())
	if strings.Contains(message, "signed by unknown authority") {
		message += ": add that authority to the catalogs' CA file"
	}
	if tries > 1 {
		message += fmt.Sprintf(" (tried %d times)", tries)
	}
	return nil, revision{}, errors.New(message)
}

// classify tells backoff.Retry whether to try again after err, and when. The server
// asked for a wait of retryAfter.
func (p retryPolicy) classify(err error, retryAfter time.Duration) error {
	switch {
	case !errors.As(err, new(transient)) || retryAfter > p.longestWait:
		return backoff.Permanent(err)
	case retryAfter > 0:
		return &backoff.RetryAfterError{Duration: retryAfter}
	}
	return err
}

// attempt makes one try. It leaves a folder in d only if it succeeds.
func (s *source) attempt(parent context.Context, d *download, have revision) (latest revision, err error) {
	if d.tls, err = clientTLS(s.opts.CAFile); err != nil {
		return revision{}, err
	}
	if d.folder, err = s.area.NewFolder(); err != nil {
		return revision{}, err
	}
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	silent := transient{fmt.Errorf("the server sent nothing for %v", s.retries.silence)}
	watchdog := time.AfterFunc(s.retries.silence, func() { cancel(silent) })
	defer watchdog.Stop()
	d.onData = func() { watchdog.Reset(s.retries.silence) }

	latest, err = s.origin.fetch(ctx, d, have)
	if err != nil && !errors.Is(err, errUnchanged) && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err == nil {
		err = d.folder.Seal(parent)
	}
	if err != nil {
		d.folder.Remove()
		d.folder = nil
	}
	return latest, err
}
