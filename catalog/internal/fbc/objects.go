package fbc

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/tenon-resolver/tenon/catalog/internal/manifest"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// addObjects lists the manifests in a bundle's olm.bundle.object properties.
func addObjects(b *build.BundleSpec, t *tree.Tree, file string, doc decode.Value) error {
	hasMetadata := slices.ContainsFunc(b.Properties, func(p model.Property) bool { return p.Type == model.TypeCSVMetadata })
	var resources []build.ResourceSpec
	b.MetadataImplied = !hasMetadata
	var owned []manifest.CRDReference
	shipped := map[string]bool{} // the names of CRDs
	digest, err := eachObject(t, file, doc, func(name string, data []byte) error {
		objects, err := manifest.Parse(name, data)
		if err != nil {
			return err
		}
		shape := decode.Shape{File: name}
		for _, o := range objects {
			resources = append(resources, o.Resource)
			if crd := o.CRD(); crd != nil {
				b.CRDs, shipped[crd.Name] = append(b.CRDs, crd.CRD), true
			}
			if !o.IsCSV() {
				continue
			}
			csv := o.CSV(&decode.Shape{})
			owned, b.OwnsAPIService = csv.OwnedCRDs, len(csv.OwnedServices) > 0
			if traits := o.Traits(); len(traits) > 0 {
				b.FromCSV = traits.JSON()
			}
			if hasMetadata {
				continue
			}
			if needs := o.ClusterNeeds(&shape); len(needs) > 0 {
				b.Properties, hasMetadata = append(b.Properties, needs.As(model.TypeCSVMetadata)), true
			}
		}
		return shape.Err()
	})
	if err != nil {
		return err
	}
	b.ManifestsDigest = digest
	source := &stored{root: t.Root(), file: file, bundle: b.Name, digest: digest}
	// Some catalogs hold only the CSV, for display. The rest is in the bundle's image.
	if slices.ContainsFunc(owned, func(crd manifest.CRDReference) bool { return crd.Name != "" && !shipped[crd.Name] }) {
		b.SomeManifests = source
	} else {
		b.Resources, b.Manifests = resources, source
	}
	return nil
}

// eachObject gives use the content of each olm.bundle.object, and returns a
// digest of them all.
func eachObject(t *tree.Tree, file string, doc decode.Value, use func(name string, data []byte) error) ([]byte, error) {
	digest := sha256.New()
	for entry := range doc.Get("properties").Items() {
		if !entry.Get("type").Is(model.TypeBundleObject) {
			continue
		}
		name, content, err := readObject(t, file, entry.Get("value"))
		if err == nil {
			sum := sha256.Sum256(content)
			digest.Write(sum[:])
			err = use(name, content)
		}
		if err != nil {
			return nil, &decode.Error{File: file, Line: entry.Line(), Path: model.TypeBundleObject, Err: err}
		}
	}
	return digest.Sum(nil), nil
}

// readObject returns a manifest, and the name of its file if it has one of its own.
func readObject(t *tree.Tree, file string, value decode.Value) (name string, content []byte, err error) {
	if data := value.Get("data"); data.Kind() == decode.String && !data.Is("") {
		if content, err = base64.StdEncoding.DecodeString(data.Text()); err != nil {
			return "", nil, errors.New("data is not base64")
		}
		return "", content, nil
	}
	ref := value.Get("ref").Text()
	if ref == "" {
		return "", nil, errors.New("it needs data or ref")
	}
	if !path.IsAbs(ref) {
		ref = path.Join(path.Dir(file), ref)
	}
	content, err = t.Read(t.Find(ref))
	return ref, content, err
}

// stored is where a bundle's manifests were when it was loaded.
type stored struct {
	root   tree.Root
	file   string
	bundle string
	digest []byte
}

// errFound stops the reading of a file at the bundle that was looked for.
var errFound = errors.New("found")

// Read searches the file for the bundle, with its manifests as they were loaded.
func (s *stored) Read(ctx context.Context) ([]json.RawMessage, error) {
	changed := fmt.Errorf("%s: %w", s.file, model.ErrSourceChanged)
	t, err := s.root.Open()
	if err != nil {
		return nil, changed
	}
	defer t.Close()
	f := t.Find(s.file)
	content, err := t.Open(f)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", model.ErrSourceChanged, err)
	}
	defer content.Close()

	manifests, err := decode.Collect(t.Documents(f, content), func(manifests *[]json.RawMessage, top decode.Value) error {
		for _, doc := range Documents(top) {
			if *manifests = s.manifestsOf(t, doc); *manifests != nil {
				return errFound
			}
		}
		return ctx.Err()
	})
	if !errors.Is(err, errFound) {
		return nil, cmp.Or(ctx.Err(), changed)
	}
	return manifests, nil
}

// manifestsOf returns nil unless doc is the bundle, with the manifests that were loaded.
func (s *stored) manifestsOf(t *tree.Tree, doc decode.Value) []json.RawMessage {
	if !doc.Get("name").Is(s.bundle) {
		return nil
	}
	manifests := []json.RawMessage{}
	digest, err := eachObject(t, s.file, doc, func(name string, data []byte) error {
		objects, err := manifest.Parse(name, data)
		for _, o := range objects {
			manifests = append(manifests, o.JSON())
		}
		return err
	})
	if err != nil || !bytes.Equal(digest, s.digest) {
		return nil
	}
	return manifests
}
