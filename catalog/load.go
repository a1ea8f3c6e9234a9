package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tenon-resolver/tenon/catalog/internal/scan"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/panics"
)

var (
	errEmpty    = errors.New("it is empty: found no olm.bundle document, bundle directory, ClusterManagementAddOn or Helm chart")
	errTemplate = errors.New("it is a catalog template, and there is no catalog beside it: load what 'opm alpha render-template FILE' prints")
	errChanged  = errors.New("its files changed while they were being read; load it again")
)

// load reads and indexes a root, and returns what it saw of the files.
func (l *Loader) load(ctx context.Context, name string, root tree.Root) (*Catalog, *tree.Snapshot, error) {
	t, err := root.Open()
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	listing, err := t.Walk(ctx)
	if err != nil {
		return nil, nil, err
	}
	spec, err := scan.Read(ctx, "loading catalog "+name, t, listing)
	if err != nil {
		return nil, nil, err
	}
	// Looking at the files again is mostly waiting, so indexing goes on meanwhile.
	snapshot := t.Snapshot(listing)
	check := panics.Background(func() (bool, error) {
		current, _ := snapshot.Current(ctx)
		return current, nil
	})
	c, err := build.Catalog(name, spec, (*constraint.Set)(l).Types())
	switch current, failure := check(ctx); {
	case failure != nil || ctx.Err() != nil:
		return nil, nil, cmp.Or(failure, ctx.Err())
	case !current:
		return nil, nil, errChanged
	case len(spec.Bundles) == 0 && len(spec.Templates) > 0:
		return nil, nil, &decode.Error{File: spec.Templates[0], Err: errTemplate}
	case len(spec.Bundles) == 0 && len(listing.Unfollowed) > 0:
		return nil, nil, listing.Unfollowed[0]
	case len(spec.Bundles) == 0 && len(spec.Findings) > 0:
		return nil, nil, fmt.Errorf("%w; a file was ignored: %s", errEmpty, spec.Findings[0].Message)
	case len(spec.Bundles) == 0:
		return nil, nil, errEmpty
	}
	return (*Catalog)(c), snapshot, err
}
