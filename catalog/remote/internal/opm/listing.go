package opm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
	"github.com/tenon-resolver/tenon/internal/fbcdoc"
)

// listing holds each package's entries, by bundle and then by channel.
type listing map[string][]entry

// entry is a bundle's place in a channel. Only ListBundles gives the edges.
type entry struct {
	fbcdoc.Entry
	channel string
	facts   [sha256.Size]byte // tells two listings apart
}

func list(ctx context.Context, registry api.RegistryClient, quota *spool.Quota) (listing, error) {
	packages := listing{}
	err := receive(ctx, "ListPackages", registry.ListPackages, &api.ListPackageRequest{}, func(pkg *api.PackageName) error {
		packages[pkg.GetName()] = nil
		return quota.Take(len(pkg.GetName()))
	})
	if err != nil {
		return nil, err
	}
	err = receive(ctx, "ListBundles", registry.ListBundles, &api.ListBundlesRequest{}, func(b *api.Bundle) error {
		entries, ok := packages[b.GetPackageName()]
		if !ok {
			return fmt.Errorf("%w: it lists the bundle %s, but not its package %s", ErrInconsistent, b.GetCsvName(), b.GetPackageName())
		}
		packages[b.GetPackageName()] = append(entries, newEntry(b))
		return quota.Take(proto.Size(&api.Bundle{
			CsvName: b.GetCsvName(), ChannelName: b.GetChannelName(),
			Replaces: b.GetReplaces(), Skips: b.GetSkips(), SkipRange: b.GetSkipRange(),
		}))
	})
	for _, entries := range packages {
		slices.SortFunc(entries, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.channel, b.channel), cmp.Compare(a.Replaces, b.Replaces))
		})
	}
	return packages, err
}

// receive makes a streaming call, and passes each of its messages to use.
func receive[Request, Message proto.Message, Stream interface{ Recv() (Message, error) }](ctx context.Context, call string,
	start func(context.Context, Request, ...grpc.CallOption) (Stream, error), request Request, use func(Message) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := start(ctx, request)
	if err != nil {
		return &CallError{call, err}
	}
	for range spool.MaxEntries + 1 {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return &CallError{call, err}
		}
		if err := use(message); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s sent more than the limit of %d entries", call, spool.MaxEntries)
}

func newEntry(b *api.Bundle) entry {
	facts := []string{b.GetBundlePath(), b.GetVersion(), b.GetDeprecation().GetMessage()}
	for _, p := range b.GetProperties() {
		facts = append(facts, p.GetType()+" "+p.GetValue())
	}
	slices.Sort(facts)
	return entry{
		Entry:   fbcdoc.Entry{Name: b.GetCsvName(), Replaces: b.GetReplaces(), Skips: b.GetSkips(), SkipRange: b.GetSkipRange()},
		channel: b.GetChannelName(),
		facts:   sha256.Sum256(fmt.Append(nil, facts)),
	}
}

func (l listing) bundleCount() (n int) {
	for _, entries := range l {
		n += len(distinctBundles(entries))
	}
	return n
}

// distinctBundles returns one entry for each bundle.
func distinctBundles(entries []entry) []entry {
	return slices.CompactFunc(slices.Clone(entries), func(a, b entry) bool { return a.Name == b.Name })
}

// checkHeads catches a listing that ended early, yet without an error.
func checkHeads(name string, pkg *api.Package, entries []entry) error {
	for _, channel := range pkg.GetChannels() {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.channel == channel.GetName() && e.Name == channel.GetCsvName() }) {
			return fmt.Errorf("%w: it does not list %s, the head of channel %s of %s", ErrInconsistent, channel.GetCsvName(), channel.GetName(), name)
		}
	}
	return nil
}
