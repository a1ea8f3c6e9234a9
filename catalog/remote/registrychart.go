package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	oci "github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

// What helm push writes. Helm before 3.7 gave the archive the legacy type.
const (
	chartConfigType      = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayerType = "application/tar+gzip"
)

// tagOf spells a version as Helm does in a tag, which cannot hold a plus sign.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// versionOf undoes tagOf. It returns nil if the tag is not a version.
func versionOf(tag string) *semver.Version {
	version, _ := semver.StrictNewVersion(strings.TrimPrefix(strings.ReplaceAll(tag, "_", "+"), "v"))
	return version
}

func (i image) host() string { return i.ref.Context().RegistryStr() }

func (i image) readArchive(ctx context.Context, d *download, have revision, read func(io.Reader) error) (revision, error) {
	return i.pull(ctx, d, have, func(img v1.Image, manifest *v1.Manifest, _ v1.Hash) error {
		n := slices.IndexFunc(manifest.Layers, func(l v1.Descriptor) bool {
			return l.MediaType == chartLayerType || l.MediaType == legacyChartLayerType
		})
		if n < 0 {
			return fmt.Errorf("not a chart: it has no layer of the type %s", chartLayerType)
		}
		layer, err := img.LayerByDigest(manifest.Layers[n].Digest)
		if err != nil {
			return err
		}
		content, err := layer.Compressed() // checked against its digest as it is read
		if err != nil {
			return err
		}
		defer content.Close()
		return read(content)
	})
}

// chartTags are the charts of one repository in a registry whose tags are in a range.
type chartTags struct {
	repository name.Repository
	versions   *semver.Constraints
}

func parseChartTags(address, versions string) (origin, error) {
	repository, err := name.NewRepository(address, name.WithDefaultRegistry(""))
	if err != nil || repository.RegistryStr() == "" {
		return nil, errors.New("the address is not oci://HOST/REPO#RANGE")
	}
	t := chartTags{repository: repository}
	if t.versions, err = parseRange(versions); err != nil {
		return nil, fmt.Errorf("after the #: %w", err)
	}
	return t, nil
}

func (t chartTags) String() string {
	return "oci://" + t.repository.String() + "#" + t.versions.String()
}

// fetch always lists the charts, since a tag can move while the list stays the same.
func (t chartTags) fetch(ctx context.Context, d *download, _ revision) (revision, error) {
	var tags []string
	err := d.withPuller(ctx, t.repository, func(puller *oci.Puller) (err error) {
		tags, err = listTags(ctx, puller, t.repository)
		return err
	})
	if err != nil {
		return revision{}, err
	}
	// Of 1.2.0 and v1.2.0, the first counts.
	slices.Sort(tags)
	taken := map[string]bool{}
	for _, tag := range tags {
		version := versionOf(tag)
		if version == nil || !t.versions.Check(version) || taken[version.String()] {
			continue
		}
		taken[version.String()] = true
		from, name := image{t.repository.Tag(tag)}, path.Base(t.repository.RepositoryStr())
		d.listed = append(d.listed, listedArchive{name: name, anyName: true, version: version.String(), address: from.String(), from: from})
	}
	switch {
	case len(d.listed) == 0:
		return revision{}, fmt.Errorf("of the repository's %d tags, none is a version in that range", len(tags))
	case len(d.listed) > maxArchives:
		return revision{}, fmt.Errorf("%w: narrow the range", errTooManyArchives)
	}
	return revision{}, nil
}

func listTags(ctx context.Context, puller *oci.Puller, repository name.Repository) (tags []string, err error) {
	pages, err := puller.Lister(ctx, repository)
	if err != nil {
		return nil, err
	}
	for pages.HasNext() {
		page, err := pages.Next(ctx)
		if err != nil {
			return nil, err
		}
		if tags = append(tags, page.Tags...); len(tags) > spool.MaxEntries {
			return nil, fmt.Errorf("the repository has more tags than the limit of %d", spool.MaxEntries)
		}
	}
	return tags, nil
}
