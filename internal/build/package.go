package build

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// packageBuilder makes a Package of the documents that name it.
type packageBuilder struct {
	name         string
	documents    []*PackageSpec
	channelSpecs []*ChannelSpec
	bundleSpecs  []*BundleSpec
	deprecations []*DeprecationSpec

	bundles  map[string]*model.Bundle
	channels []*model.Channel
	pkg      *model.Package
	digest   digest
	findings []model.Finding
	hash     *hasher
}

func (pb *packageBuilder) report(reason, bundle string, at Source, format string, args ...any) {
	pb.findings = append(pb.findings, model.Finding{Reason: reason, Package: pb.name, Bundle: bundle, File: at.File, Message: fmt.Sprintf(format, args...)})
}

func (pb *packageBuilder) build(r *bundleReader, h *hasher) {
	pb.hash = h
	h.text(pb.name)
	read := pb.readBundles(r)
	pb.bundles = make(map[string]*model.Bundle, len(read))
	bundles := make([]*model.Bundle, len(read))
	for i, b := range read {
		bundles[i], pb.bundles[b.Name] = b.Bundle, b.Bundle
	}
	pb.addChannels()
	pb.placeUnlisted(read)
	pb.chooseDefault()
	pb.pkg = model.NewPackage(pb.name, bundles, pb.channels)
	pb.deprecate()
	pb.digest = h.sum()
}

// readBundle is a bundle with what it was made from.
type readBundle struct {
	*model.Bundle
	spec   *BundleSpec
	digest digest
}

// readBundles keeps one bundle of each name, and returns them newest first.
func (pb *packageBuilder) readBundles(r *bundleReader) []readBundle {
	all := make([]readBundle, len(pb.bundleSpecs))
	for i, spec := range pb.bundleSpecs {
		all[i].spec = spec
		all[i].Bundle, all[i].digest = r.read(spec)
	}
	slices.SortFunc(all, func(a, b readBundle) int {
		if order := strings.Compare(a.Name, b.Name); order != 0 {
			return order
		}
		return cmp.Or(archivesFirst(a.spec, b.spec), bytes.Compare(a.digest[:], b.digest[:]), a.spec.compare(b.spec.Source), cmp.Compare(a.Invalid, b.Invalid))
	})
	pb.hash.number(len(all))
	kept := all[:0]
	for _, b := range all {
		pb.hash.bytes(b.digest[:])
		if len(kept) == 0 || kept[len(kept)-1].Name != b.Name {
			kept = append(kept, b)
			continue
		}
		first := kept[len(kept)-1]
		same := first.digest == b.digest || sameChart(first.spec, b.spec)
		message := fmt.Sprintf("%s is defined twice, %s", b.Name, twice(first.spec.Source, b.spec.Source, same))
		pb.report(tenonv1.ReasonDuplicateBundle, b.Name, b.spec.Source, "%s", message)
		if !same && first.Invalid == "" {
			first.Invalid = message
		}
	}
	slices.SortFunc(kept, func(a, b readBundle) int { return newestFirst(a.Bundle, b.Bundle) })
	return kept
}

// twice says where two definitions of one thing stand, and whether they agree.
func twice(a, b Source, same bool) string {
	how := "with different content"
	if same {
		how = "with the same content"
	}
	if a.File == "" && b.File == "" {
		return how
	}
	if a.compare(b) > 0 {
		a, b = b, a
	}
	return fmt.Sprintf("%s, in %s and %s", how, a.place(), b.place())
}

// placeUnlisted deals with the bundles that no channel lists.
func (pb *packageBuilder) placeUnlisted(bundles []readBundle) {
	listed := make(map[*model.Bundle]bool, len(bundles))
	for _, c := range pb.channels {
		for _, e := range c.Entries {
			listed[e.Bundle] = true
		}
	}
	var loose []*model.Bundle
	for _, b := range bundles {
		switch {
		case listed[b.Bundle]:
		case b.spec.Loose:
			loose = append(loose, b.Bundle)
		default:
			pb.report(tenonv1.ReasonChannelGraph, b.Name, b.spec.Source, "%s is in no channel", b.Name)
		}
	}
	if len(loose) > 0 {
		pb.channels = slices.Insert(pb.channels, 0, model.NewLooseChannel(loose))
	}
}

// chooseDefault moves the default channel to the front. Failing a declared one,
// that is the channel with the highest head.
func (pb *packageBuilder) chooseDefault() {
	docs := pb.documents
	slices.SortFunc(docs, func(a, b *PackageSpec) int {
		return cmp.Or(cmp.Compare(a.DefaultChannel, b.DefaultChannel), a.compare(b.Source))
	})
	pb.hash.number(len(docs))
	chosen := -1
	for i, doc := range docs {
		pb.hash.text(doc.DefaultChannel)
		if i > 0 {
			pb.report(tenonv1.ReasonChannelGraph, "", doc.Source, "the package is defined twice, %s",
				twice(docs[0].Source, doc.Source, doc.DefaultChannel == docs[0].DefaultChannel))
		}
		if chosen < 0 {
			chosen = slices.IndexFunc(pb.channels, func(c *model.Channel) bool { return c.Name == doc.DefaultChannel })
		}
	}
	if len(pb.channels) == 0 {
		if len(pb.bundles) == 0 && len(docs) > 0 {
			pb.report(tenonv1.ReasonPackageNotFound, "", docs[0].Source, "the package has no bundle")
		}
		return
	}
	if chosen < 0 {
		chosen = 0
		for i, c := range pb.channels {
			if c.Entries[0].Bundle.Compare(pb.channels[chosen].Entries[0].Bundle) > 0 {
				chosen = i
			}
		}
		pb.reportNoDefault(pb.channels[chosen])
	}
	first := pb.channels[chosen]
	copy(pb.channels[1:], pb.channels[:chosen])
	pb.channels[0] = first
}

func (pb *packageBuilder) reportNoDefault(used *model.Channel) {
	cause, at := "the package has no olm.package document", Source{File: used.File}
	switch n := len(pb.documents); {
	case n == 0 && used.Name == "":
		return
	case n > 0 && pb.documents[n-1].DefaultChannel == "":
		cause, at = "the package names no default channel", pb.documents[n-1].Source
	case n > 0:
		cause, at = fmt.Sprintf("the default channel %s does not exist, or is empty", pb.documents[n-1].DefaultChannel), pb.documents[n-1].Source
	}
	pb.report(tenonv1.ReasonChannelGraph, "", at, "%s; the default is %q, which has the highest head", cause, used.Name)
}

func (pb *packageBuilder) deprecate() {
	p := pb.pkg
	slices.SortFunc(pb.deprecations, func(a, b *DeprecationSpec) int {
		return cmp.Or(cmp.Compare(a.Bundle, b.Bundle), cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Message, b.Message))
	})
	for _, d := range pb.deprecations {
		pb.hash.text(d.Bundle, d.Channel, d.Message)
		var message *string
		switch b, c := p.Bundle(d.Bundle), p.Channel(d.Channel); {
		case b != nil:
			message = &b.Deprecation
		case d.Bundle == "" && d.Channel != "" && c != nil:
			message = &c.Deprecation
		case d.Bundle == "" && d.Channel == "" && len(p.Bundles) > 0:
			message = &p.Deprecation
		default:
			pb.report(tenonv1.ReasonDeprecated, d.Bundle, d.Source, "olm.deprecations names %s, which is not in the catalog", cmp.Or(d.Bundle, d.Channel, pb.name))
			continue
		}
		if more := cmp.Or(strings.TrimSpace(d.Message), "no reason is given"); !strings.HasSuffix(*message, more) {
			*message = strings.TrimSpace(*message + " " + more)
		}
	}
}

// newestFirst orders bundles by falling version and release, and then by name.
func newestFirst(a, b *model.Bundle) int {
	if order := b.Compare(a); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}
