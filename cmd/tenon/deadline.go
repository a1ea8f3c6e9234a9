package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/panics"
)

// deadline is when one answer must be ready to print. A timeout of zero sets none.
type deadline struct {
	from    time.Time
	timeout time.Duration
}

// deadline starts the clock of --timeout.
func (s *serviceFlags) deadline() deadline { return deadline{time.Now(), s.timeout} }

// showBy is show, but fails unless all the output is made by d. It is written only
// then, so a slow reader does not count, and no output is cut short.
func showBy[M proto.Message](ctx context.Context, d deadline, w io.Writer, format string, m M, asText func(*render.Page, M)) error {
	if d.timeout == 0 {
		return show(w, format, m, asText)
	}
	ctx, cancel := context.WithDeadline(ctx, d.from.Add(d.timeout))
	defer cancel()
	style := styleOf(w)
	out, err := panics.Background(func() (*bytes.Buffer, error) {
		out := new(bytes.Buffer)
		return out, show(out, format, m, func(page *render.Page, m M) {
			page.Style = style
			asText(page, m)
		})
	})(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("ran out of time while rendering the answer; the limit is %s (--timeout)", d.timeout)
	} else if err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}
