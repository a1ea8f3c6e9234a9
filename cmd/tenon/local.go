package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/batch"
	"github.com/tenon-resolver/tenon/internal/readonly"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// local is the service in process.
type local struct {
	*resolver.Resolver
	sources []catalog.Source
}

// load reads the sources, all at once. It closes them if it fails.
func load(ctx context.Context, sources []catalog.Source, timeout time.Duration) (service, error) {
	l := &local{sources: sources}
	catalogs := make([]*catalog.Catalog, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	for i, source := range sources {
		group.Go(func() (err error) {
			catalogs[i], err = source.Load(ctx)
			if prefix := "catalog " + source.Name(); err != nil && !strings.HasPrefix(err.Error(), prefix) {
				err = fmt.Errorf("%s: %w", prefix, err)
			}
			return err
		})
	}
	err := group.Wait()
	if err == nil {
		l.Resolver, err = resolver.New(catalogs, resolver.Options{Timeout: timeout})
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *local) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	return l.Resolver.Resolve(readonly.Promise(ctx), req)
}

func (l *local) ResolveBatch(ctx context.Context, recv func() (*tenonv1.ResolveBatchRequest, error), send func(*tenonv1.ResolveBatchResponse) error) error {
	return batch.Run(ctx, 0, l.Resolve, recv, send)
}

func (l *local) Close() {
	for _, source := range l.sources {
		if closer, ok := source.(io.Closer); ok {
			closer.Close()
		}
	}
}
