// Package opm turns what operator-registry's gRPC API serves back into a
// file-based catalog.
package opm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/operator-framework/operator-registry/pkg/api"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/fbcdoc"
	"github.com/tenon-resolver/tenon/internal/panics"
)

// Their product is the most calls in flight.
const (
	packagesAtOnce = 4
	bundlesAtOnce  = 4
)

// ErrInconsistent means that the registry's answers do not fit together, as when
// it is replaced during a download.
var ErrInconsistent = errors.New("the registry's answers do not agree")

// CallError is a gRPC call that failed.
type CallError struct {
	Call string
	Err  error
}

func (e *CallError) Error() string { return e.Call + ": " + e.Err.Error() }
func (e *CallError) Unwrap() error { return e.Err }

// copier is one download.
type copier struct {
	registry     api.RegistryClient
	experimental api.ExperimentalRegistryClient
	folder       *spool.Folder
	quota        *spool.Quota // of what is written
	held         *spool.Quota // of what is sorted in memory first
	noExtensions atomic.Bool
	bundleDone   func()
}

// Copy writes the catalog that conn serves into folder, a file for each
// package. The same catalog gives the same bytes, in whatever order it is sent.
// It reports its progress in bundles.
func Copy(ctx context.Context, conn grpc.ClientConnInterface, folder *spool.Folder, maxBytes int64, report func(done, total int)) error {
	c := &copier{
		registry:     api.NewRegistryClient(conn),
		experimental: api.NewExperimentalRegistryClient(conn),
		folder:       folder,
		quota:        spool.NewQuota(maxBytes),
		held:         spool.NewQuota(maxBytes),
	}
	before, err := list(ctx, c.registry, c.held)
	if err != nil {
		return err
	}
	var done atomic.Int64
	total := before.bundleCount()
	c.bundleDone = func() { report(int(done.Add(1)), total) }

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(packagesAtOnce)
	group.Go(panics.AsError(func() error {
		return c.writeFile("extensions.json", func(out *output) error { return c.copyExtensions(groupCtx, out, "") })
	}))
	for _, name := range slices.Sorted(maps.Keys(before)) {
		group.Go(panics.AsError(func() error {
			return c.writeFile(fileName(name), func(out *output) error { return c.copyPackage(groupCtx, out, name, before[name]) })
		}))
	}
	if err := group.Wait(); err != nil {
		return err
	}

	// The API has no snapshots, and later calls may have reached another server.
	after, err := list(ctx, c.registry, spool.NewQuota(maxBytes))
	if err == nil && !reflect.DeepEqual(before, after) {
		return fmt.Errorf("%w: its bundles changed during the download", ErrInconsistent)
	}
	return err
}

func (c *copier) copyPackage(ctx context.Context, out *output, name string, entries []entry) error {
	pkg, err := c.registry.GetPackage(ctx, &api.GetPackageRequest{Name: name})
	if err != nil {
		return &CallError{"GetPackage " + name, err}
	}
	if err := checkHeads(name, pkg, entries); err != nil {
		return err
	}
	write(out, fbcdoc.Package(name, pkg.GetDefaultChannelName()))
	channels := map[string][]fbcdoc.Entry{}
	for _, e := range entries {
		channels[e.channel] = append(channels[e.channel], e.Entry)
	}
	for _, channel := range slices.Sorted(maps.Keys(channels)) {
		write(out, fbcdoc.Channel(name, channel, channels[channel]))
	}
	var deprecations fbcdoc.Deprecations
	deprecate := func(schema, name string, notice *api.Deprecation) {
		if notice != nil {
			deprecations.Add(schema, name, notice.GetMessage())
		}
	}
	deprecate("olm.package", "", pkg.GetDeprecation())
	slices.SortFunc(pkg.GetChannels(), func(a, b *api.Channel) int { return cmp.Compare(a.GetName(), b.GetName()) })
	for _, channel := range pkg.GetChannels() {
		deprecate("olm.channel", channel.GetName(), channel.GetDeprecation())
	}
	for batch := range slices.Chunk(distinctBundles(entries), bundlesAtOnce) {
		bundles, err := c.getBundles(ctx, name, batch)
		if err != nil {
			return err
		}
		for i, bundle := range bundles {
			write(out, newBundleDoc(name, batch[i].Name, bundle))
			deprecate("olm.bundle", batch[i].Name, bundle.GetDeprecation())
			c.bundleDone()
		}
		if out.err != nil {
			return out.err
		}
	}
	if len(deprecations) > 0 {
		write(out, deprecations.Document(name))
	}
	return c.copyExtensions(ctx, out, name)
}

// getBundles asks for what ListBundles leaves out: manifests, and the CSV.
func (c *copier) getBundles(ctx context.Context, pkg string, entries []entry) ([]*api.Bundle, error) {
	bundles := make([]*api.Bundle, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	for i, e := range entries {
		group.Go(panics.AsError(func() (err error) {
			bundles[i], err = c.registry.GetBundle(ctx, &api.GetBundleRequest{PkgName: pkg, ChannelName: e.channel, CsvName: e.Name})
			if err != nil {
				return &CallError{"GetBundle " + e.Name, err}
			}
			return nil
		}))
	}
	return bundles, group.Wait()
}

var plainName = regexp.MustCompile(`^[a-z0-9._-]{1,100}$`)

// fileName is safe on any file system, whatever the package is called.
func fileName(pkg string) string {
	if plainName.MatchString(pkg) {
		return "package-" + pkg + ".json"
	}
	return fmt.Sprintf("package+%x.json", sha256.Sum256([]byte(pkg)))
}

// output is a file of documents. It keeps its first error.
type output struct {
	encoder *json.Encoder
	err     error
}

func (c *copier) writeFile(name string, fill func(*output) error) error {
	file, err := c.folder.Create(name)
	if err != nil {
		return err
	}
	out := &output{encoder: json.NewEncoder(io.MultiWriter(c.quota, file))}
	out.encoder.SetEscapeHTML(false)
	err = fill(out)
	return errors.Join(cmp.Or(err, out.err), file.Close())
}

func write[Doc bundleDoc | json.RawMessage](out *output, doc Doc) {
	if out.err == nil {
		out.err = out.encoder.Encode(doc)
	}
}
