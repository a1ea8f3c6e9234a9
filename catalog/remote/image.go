package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	oci "github.com/google/go-containerregistry/pkg/v1/remote"
	ocitransport "github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/layers"
)

const (
	configsLabel   = "operators.operatorframework.io.index.configs.v1"
	databaseLabel  = "operators.operatorframework.io.index.database.v1"
	maxIndexDepth  = 4
	maxConfigBytes = 16 << 20
)

// image is a catalog image, or a chart, in a container registry.
type image struct{ ref name.Reference }

func parseImage(address string) (origin, error) {
	if at := strings.LastIndex(address, "@"); at >= 0 && strings.Contains(address[at:], "/") {
		return nil, errors.New("an oci:// address takes no user or password: put them in Docker's config.json")
	}
	if repository, versions, ok := strings.Cut(address, "#"); ok {
		return parseChartTags(repository, versions)
	}
	return parseReference(address)
}

func parseReference(address string) (image, error) {
	// With no default registry, a missing host never turns into Docker Hub.
	ref, err := name.ParseReference(tagOf(address), name.WithDefaultRegistry(""))
	if err != nil || ref.Context().RegistryStr() == "" {
		return image{}, errors.New("the address is not oci://HOST/REPO:TAG or oci://HOST/REPO@sha256:DIGEST")
	}
	return image{ref}, nil
}

func (i image) String() string { return "oci://" + i.ref.String() }

func (i image) fetch(ctx context.Context, d *download, have revision) (revision, error) {
	latest, err := i.pull(ctx, d, have, func(img v1.Image, manifest *v1.Manifest, digest v1.Hash) error {
		if manifest.Config.MediaType != chartConfigType {
			return unpack(ctx, d, img, manifest)
		}
		pinned := image{i.ref.Context().Digest(digest.String())}
		d.listed = []listedArchive{{address: i.String(), from: pinned, identity: digest.String()}}
		return nil
	})
	if errors.Is(err, errNotFound) && i.ref.Identifier() == name.DefaultTag {
		err = fmt.Errorf("%w (for the versions of a chart, write oci://HOST/REPO#RANGE)", err)
	}
	return latest, err
}

// pull calls use with the image and its digest, unless it is still at have.
func (i image) pull(ctx context.Context, d *download, have revision, use func(v1.Image, *v1.Manifest, v1.Hash) error) (latest revision, err error) {
	if _, pinned := i.ref.(name.Digest); pinned && have.tag != "" {
		return revision{}, errUnchanged
	}
	err = d.withPuller(ctx, i.ref.Context(), func(puller *oci.Puller) error {
		// Registries do not count HEAD as a pull. Where it fails, GET says why.
		if have.tag != "" {
			if head, err := puller.Head(ctx, i.ref); err == nil && head.Digest.String() == have.tag {
				return errUnchanged
			}
		}
		top, err := puller.Get(ctx, i.ref)
		if err != nil {
			return err
		}
		if latest = (revision{tag: top.Digest.String()}); latest == have {
			return errUnchanged
		}
		img, err := i.choose(ctx, puller, top)
		if err != nil {
			return err
		}
		manifest, err := img.Manifest()
		if err != nil || manifest.Config.Digest == (v1.Hash{}) {
			return errors.New("the server's answer is not an OCI or Docker v2 image manifest")
		}
		return use(img, manifest, top.Digest)
	})
	return latest, err
}

// choose follows indexes down to one image.
func (i image) choose(ctx context.Context, puller *oci.Puller, at *oci.Descriptor) (v1.Image, error) {
	for depth := 0; at.MediaType.IsIndex(); depth++ {
		if depth == maxIndexDepth {
			return nil, fmt.Errorf("the image's indexes are nested more than %d deep", maxIndexDepth)
		}
		manifest, err := v1.ParseIndexManifest(bytes.NewReader(at.Manifest))
		if err != nil {
			return nil, err
		}
		usable := slices.DeleteFunc(manifest.Manifests, func(m v1.Descriptor) bool {
			attestation := m.Platform != nil && m.Platform.OS == "unknown"
			return attestation || !m.MediaType.IsImage() && !m.MediaType.IsIndex()
		})
		if len(usable) == 0 {
			return nil, errors.New("the image's index lists no image")
		}
		// Not this machine's platform, so that replicas on any machine agree.
		preferred := slices.IndexFunc(usable, func(m v1.Descriptor) bool {
			return m.Platform != nil && m.Platform.OS == "linux" && m.Platform.Architecture == "amd64"
		})
		if at, err = puller.Get(ctx, i.ref.Context().Digest(usable[max(preferred, 0)].Digest.String())); err != nil {
			return nil, err
		}
	}
	return at.Image()
}

// unpack writes the image's catalog folder into the download.
func unpack(ctx context.Context, d *download, img v1.Image, manifest *v1.Manifest) error {
	root, err := catalogRoot(img, manifest.Config.Size)
	if err != nil {
		return err
	}
	stack, err := layers.NewStack(d.folder, root, d.maxBytes)
	if err != nil {
		return err
	}
	downloaded := &meter{download: d}
	for _, layer := range manifest.Layers {
		downloaded.total += layer.Size
	}
	for n, descriptor := range manifest.Layers {
		layer, err := img.LayerByDigest(descriptor.Digest)
		if err == nil {
			err = applyLayer(ctx, stack, reportedLayer{layer, downloaded})
		}
		if err != nil {
			return fmt.Errorf("layer %d of %d: %w", n+1, len(manifest.Layers), err)
		}
	}
	return stack.Finish(ctx)
}

func catalogRoot(img v1.Image, configBytes int64) (string, error) {
	if configBytes < 0 || configBytes > maxConfigBytes {
		return "", fmt.Errorf("the image's configuration is larger than the limit of %d MiB", maxConfigBytes>>20)
	}
	config, err := img.ConfigFile()
	if err != nil {
		return "", fmt.Errorf("the image's configuration: %w", err)
	}
	labels := config.Config.Labels
	switch {
	case labels[configsLabel] != "":
		return labels[configsLabel], nil
	case labels[databaseLabel] != "":
		return "", errors.New("the image holds a SQLite catalog: convert it with opm migrate, or run it and use grpc://")
	}
	return "", fmt.Errorf("not a catalog image: it has no %s label", configsLabel)
}

func applyLayer(ctx context.Context, stack *layers.Stack, compressed partial.CompressedLayer) error {
	layer, err := partial.CompressedToLayer(compressed)
	if err != nil {
		return err
	}
	archive, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer archive.Close()
	return stack.Apply(ctx, archive)
}

// reportedLayer reports progress in compressed bytes, whose total is known.
type reportedLayer struct {
	partial.CompressedLayer
	meter *meter
}

func (l reportedLayer) Compressed() (io.ReadCloser, error) {
	blob, err := l.CompressedLayer.Compressed()
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(blob, l.meter), blob}, err
}

// imageError reduces an error of the image library to its cause. On this machine
// the library tries both HTTPS and HTTP, and one of the two failures is noise.
func imageError(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	if answer, ok := errors.AsType[*ocitransport.Error](err); ok {
		switch answer.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			return statusError(answer.StatusCode, ": check the image's name, and the credentials for this registry in Docker's config.json")
		case http.StatusNotFound:
			return statusError(answer.StatusCode, ": check the image's name, and its tag or digest")
		}
		return statusError(answer.StatusCode, "")
	}
	if passing, ok := errors.AsType[transient](err); ok {
		return passing
	}
	return withoutURL(err)
}
