package bundledir

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"path"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/manifest"
	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// readManifests lists the objects in dir, and reads the CSV among them. It goes
// on after a fault, so that even an invalid bundle has its name and version.
func (r *Reader) readManifests(ctx context.Context, b *Bundle, t *tree.Tree, dir *tree.Dir) error {
	source := &stored{root: t.Root(), dir: dir.Path}
	digest := sha256.New()
	var found *csv
	shipped := map[string]bool{} // the names of CRDs
	for _, f := range dir.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		content, file := r.readManifestFile(t, f)
		if b.fail(file.err); len(file.objects) == 0 {
			continue
		}
		name := f.Name()
		source.files = append(source.files, name)
		addFile(digest, name, content)
		for _, o := range file.objects {
			o.resource.File = name
			b.spec.Resources = append(b.spec.Resources, o.resource)
			if o.crd != nil {
				b.spec.CRDs, shipped[o.crd.Name] = append(b.spec.CRDs, o.crd.CRD), true
				for _, api := range o.crd.Served {
					b.addAPI(model.TypeGVK, api)
				}
			}
			if o.csv != nil && found != nil {
				b.fail(&decode.Error{File: f.Path, Line: o.line, Err: fmt.Errorf("a second ClusterServiceVersion, after the one in %s", path.Base(b.spec.File))})
			} else if o.csv != nil {
				found = o.csv
				b.setCSV(f, o)
			}
		}
	}
	if found == nil {
		return &decode.Error{File: dir.Path, Err: errors.New("no file here has a ClusterServiceVersion")}
	}
	source.digest = digest.Sum(nil)
	b.spec.Resources, b.spec.Manifests, b.spec.ManifestsDigest = slices.Clip(b.spec.Resources), source, source.digest
	return b.addDeclaredAPIs(found.CSV, shipped)
}

// readManifestFile reads a file that may hold manifests. One with no extension
// counts if it parses; a README or a backup never does.
func (r *Reader) readManifestFile(t *tree.Tree, f tree.File) (content []byte, file manifestFile) {
	if !f.IsDocument() && f.HasExtension() {
		return nil, manifestFile{}
	}
	if content, file.err = t.Read(f); file.err == nil {
		file = r.parseOnce(f.Path, content)
	}
	if file.err != nil && !f.IsDocument() {
		return nil, manifestFile{}
	}
	return content, file
}

// setCSV gives b the name, version, edges and properties of its CSV.
func (b *Bundle) setCSV(f tree.File, o object) {
	b.spec.Name, b.spec.Source = o.resource.Name, build.Source{File: f.Path, Line: o.line}
	b.version, b.release, b.writtenRelease = o.csv.version, o.csv.release, o.csv.Release
	b.edges = build.EntrySpec{Replaces: o.csv.Replaces, Skips: o.csv.Skips, SkipRange: o.csv.SkipRange}
	b.spec.Properties = append(b.spec.Properties, o.csv.properties...)
	b.spec.RelatedImages, b.spec.MetadataImplied = o.csv.images, true
	b.fail(o.csv.err)
}

// addDeclaredAPIs adds what a CSV requires, and what it owns without
// shipping its CRD.
func (b *Bundle) addDeclaredAPIs(csv manifest.CSV, shipped map[string]bool) error {
	for _, crd := range csv.OwnedCRDs {
		if api, ok := crdAPI(crd); ok && !shipped[crd.Name] {
			b.addAPI(model.TypeGVK, api)
		}
	}
	b.spec.OwnsAPIService = len(csv.OwnedServices) > 0
	for _, service := range csv.OwnedServices {
		b.spec.Properties = append(b.spec.Properties, property.OfAPI(model.TypeGVK, service.Group, service.Version, service.Kind))
	}
	for _, crd := range csv.RequiredCRDs {
		api, ok := crdAPI(crd)
		if !ok {
			return &decode.Error{File: b.spec.File, Err: fmt.Errorf("the required CRD %q needs a name as PLURAL.GROUP, a version and a kind", crd.Name)}
		}
		b.addAPI(model.TypeGVKRequired, api)
	}
	for _, service := range csv.RequiredServices {
		b.spec.Properties = append(b.spec.Properties, property.OfAPI(model.TypeGVKRequired, service.Group, service.Version, service.Kind))
	}
	return nil
}

func crdAPI(crd manifest.CRDReference) (model.API, bool) {
	_, group, _ := strings.Cut(crd.Name, ".")
	api := model.NewAPI(group, crd.Version, crd.Kind)
	return api, group != "" && api.Valid()
}

func (b *Bundle) addAPI(typ string, api model.API) {
	group, version, kind := api.Split()
	b.spec.Properties = append(b.spec.Properties, property.OfAPI(typ, group, version, kind))
}

func addFile(digest hash.Hash, name string, content []byte) {
	fmt.Fprintf(digest, "%q %d\n", name, len(content))
	digest.Write(content)
}

// stored is where a bundle's manifests were when it was loaded.
type stored struct {
	root   tree.Root
	dir    string
	files  []string
	digest []byte
}

func (s *stored) Read(ctx context.Context) ([]json.RawMessage, error) {
	changed := fmt.Errorf("%s: %w", s.dir, model.ErrSourceChanged)
	t, err := s.root.Open()
	if err != nil {
		return nil, changed
	}
	defer t.Close()
	var manifests []json.RawMessage
	var fault error
	digest := sha256.New()
	for _, name := range s.files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f := t.Find(path.Join(s.dir, name))
		content, err := t.Read(f)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", model.ErrSourceChanged, err)
		}
		addFile(digest, name, content)
		objects, err := manifest.Parse(f.Path, content)
		fault = errors.Join(fault, err)
		for _, o := range objects {
			manifests = append(manifests, o.JSON())
		}
	}
	if !bytes.Equal(digest.Sum(nil), s.digest) {
		return nil, changed
	}
	return manifests, fault
}
