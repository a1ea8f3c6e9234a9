package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

// pace is how long a source waits, and how often it tries.
type pace struct {
	attempts  int
	firstWait time.Duration // doubles with each attempt
	longWait  time.Duration // the longest Retry-After that is waited for
	silence   time.Duration // without data, after which an attempt is given up
}

var defaultPace = pace{attempts: 4, firstWait: 250 * time.Millisecond, longWait: time.Minute, silence: 30 * time.Second}

// transient marks a failure that another attempt may not meet.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// download fetches the catalog into a new, sealed folder, trying again after
// transient failures.
func (s *source) download(parent context.Context, have revision) (*spool.Folder, revision, error) {
	// gRPC would pass a context's deadline on, and the server's error might come first.
	deadline := time.Now().Add(s.opts.Timeout)
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	late := fmt.Errorf("the download did not finish within its time limit of %v", s.opts.Timeout)
	defer time.AfterFunc(s.opts.Timeout, func() { cancel(late) }).Stop()

	for n, wait := 1, s.pace.firstWait; ; n, wait = n+1, 2*wait {
		d := newDownload(ctx, s)
		latest, err := s.attempt(ctx, d, have)
		if err == nil || errors.Is(err, errUnchanged) {
			return d.folder, latest, err
		}
		asked := time.Duration(d.retryAfter.Load())
		again := errors.As(err, new(transient)) && n < s.pace.attempts && asked <= min(s.pace.longWait, time.Until(deadline))
		// Jitter keeps replicas from coming back in step.
		if again && sleep(ctx, max(asked, wait+rand.N(wait/2+1))) {
			continue
		}
		if parent.Err() != nil {
			return nil, revision{}, context.Cause(parent)
		}
		// Only the message goes on: the error may hold a request, with its credentials.
		message := d.secrets.hide(err.Error())
		if strings.Contains(message, "signed by unknown authority") {
			message += ": add that authority to the catalogs' CA file"
		}
		if n > 1 {
			message += fmt.Sprintf(" (tried %d times)", n)
		}
		return nil, revision{}, errors.New(message)
	}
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
	silent := transient{fmt.Errorf("the server sent nothing for %v", s.pace.silence)}
	watchdog := time.AfterFunc(s.pace.silence, func() { cancel(silent) })
	defer watchdog.Stop()
	d.heard = func() { watchdog.Reset(s.pace.silence) }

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

// sleep reports whether it waited the whole time.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
