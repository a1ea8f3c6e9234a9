package remote

import (
	"context"
	"io"
)

// webChart is a chart's archive at a URL.
type webChart struct{ stream }

func (w webChart) fetch(_ context.Context, d *download, _ revision) (revision, error) {
	d.listed = []listedArchive{{address: w.String(), from: w}}
	return revision{}, nil
}

func (w webChart) host() string { return w.url.Host }

func (w webChart) readArchive(ctx context.Context, d *download, have revision, read func(io.Reader) error) (revision, error) {
	// Some servers call an archive's own compression its encoding, so none is undone.
	resp, err := w.get(ctx, d, have, "identity")
	if err != nil {
		return revision{}, err
	}
	defer resp.Body.Close()
	return revisionOf(resp), read(resp.Body)
}
