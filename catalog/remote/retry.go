package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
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

// try is what a transport tells of the requests that are made with a try's context.
type try struct {
	// onData is called whenever data arrives, to put off the try's timeout.
	onData func()
	// retryAfter is the time.Duration that the server asked to be left alone for.
	retryAfter atomic.Int64
}

type tryKey struct{}

func tryOf(ctx context.Context) *try {
	if t, ok := ctx.Value(tryKey{}).(*try); ok {
		return t
	}
	return &try{onData: func() {}}
}

// persist calls work until it has another result than a transient failure, or the
// tries are spent. It does not start a wait that would end after giveUp.
func (p retryPolicy) persist(ctx context.Context, giveUp time.Time, work func(context.Context) error) (tries int, err error) {
	waits := &backoff.ExponentialBackOff{InitialInterval: p.firstWait, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: p.longestWait}
	// Retry's own error is not used: it may be only a wait, or the context's.
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		t := &try{}
		tries, err = tries+1, p.watch(ctx, t, work)
		return struct{}{}, p.classify(err, time.Duration(t.retryAfter.Load()))
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(p.attempts), backoff.WithMaxElapsedTime(max(time.Until(giveUp), 1)))
	return tries, err
}

// watch calls work, and ends its context if the server falls silent.
func (p retryPolicy) watch(ctx context.Context, t *try, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silent := transient{fmt.Errorf("the server sent nothing for %v", p.silence)}
	watchdog := time.AfterFunc(p.silence, func() { cancel(silent) })
	defer watchdog.Stop()
	t.onData = func() { watchdog.Reset(p.silence) }

	err := work(context.WithValue(ctx, tryKey{}, t))
	if err != nil && !errors.Is(err, errUnchanged) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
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
