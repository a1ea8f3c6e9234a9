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

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/tenon-resolver/tenon/catalog/internal/manifest"
	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// readManifests lists the objects in dir, and reads the CSV among them. It goes
// on after a fault, so that even an invalid bundle has its name and version.
func (r *Reader) readManifests(ctx context.Context, b *Bundle, t *tree.Tree, dir *tree.Dir) error {
	source := &stored{root: t.Root(), dir: dir.Path}
	digest := sha256.New()
	var csv *v1alpha1.ClusterServiceVersion
	shipped := map[string]bool{} // the names of CRDs
	for _, f := range dir.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		objects := r.objects(b, t, f)
		if len(objects) == 0 {
			continue
		}
		name := strings.Clone(f.Name())
		source.files = append(source.files, name)
		addFile(digest, name, r.content)
		for _, o := range objects {
			o.Resource.File = name
			b.spec.Resources = append(b.spec.Resources, o.Resource)
			crd, apis := o.Defines()
			shipped[crd] = true
			for _, api := range apis {
				b.addAPI(property.GVK, api)
			}
			if o.IsCSV() && csv != nil {
				b.fail(&decode.Error{File: f.Path, Line: o.Value.Line(), Err: fmt.Errorf("a second ClusterServiceVersion, after the one in %s", path.Base(b.spec.File))})
			} else if o.IsCSV() {
				csv = r.readCSV(b, f, o)
			}
		}
	}
	if csv == nil {
		return &decode.Error{File: dir.Path, Err: errors.New("no file here has a ClusterServiceVersion")}
	}
	source.digest = digest.Sum(nil)
	b.spec.Resources, b.spec.Manifests, b.spec.ManifestsDigest = slices.Clip(b.spec.Resources), source, source.digest
	return b.addDeclaredAPIs(csv, shipped)
}

// objects returns the objects of a file, and leaves its content in r.content.
// A file with no extension counts if it holds objects; a README or a backup never does.
func (r *Reader) objects(b *Bundle, t *tree.Tree, f tree.File) []manifest.Object {
	if !f.IsDocument() && path.Ext(f.Path) != "" {
		return nil
	}
	var objects []manifest.Object
	var err error
	if r.content, err = t.Read(f, r.content); err == nil {
		objects, err = r.manifests.Read(f.Path, r.content)
	}
	if err != nil && !f.IsDocument() {
		return nil
	}
	b.fail(err)
	return objects
}

func (r *Reader) readCSV(b *Bundle, f tree.File, o manifest.Object) *v1alpha1.ClusterServiceVersion {
	shape := decode.Shape{File: f.Path}
	csv := o.CSV(&shape)
	if csv.Name == "" {
		shape.Failf(o.Value, "metadata.name is missing")
	}
	b.spec.Name, b.spec.Source = csv.Name, model.Source{File: f.Path, Line: o.Value.Line()}
	b.edges = model.EntrySpec{
		Replaces: csv.Spec.Replaces, Skips: csv.Spec.Skips, SkipRange: csv.Annotations[v1alpha1.SkipRangeAnnotationKey],
	}
	spec := o.Value.Get("spec")
	var err error
	if b.version, err = model.ParseVersion(spec.Get("version").Text()); err != nil || b.version.IsZero() {
		shape.Failf(spec.Get("version"), "%q is not a semantic version", shape.Need(spec, "version"))
	}
	declared, err := r.properties.ReadText(manifest.PropertiesAnnotation, csv.Annotations[manifest.PropertiesAnnotation])
	if err != nil {
		shape.Failf(o.Value.Get("metadata").Get("annotations"), "%w", err)
	}
	b.spec.Properties = append(append(b.spec.Properties, declared...), o.Metadata(&shape).As(property.CSVMetadata))
	b.fail(shape.Err())
	return csv
}

// addDeclaredAPIs adds what a CSV requires, and what it owns that no shipped
// CRD has spoken for.
func (b *Bundle) addDeclaredAPIs(csv *v1alpha1.ClusterServiceVersion, shipped map[string]bool) error {
	crds, services := csv.Spec.CustomResourceDefinitions, csv.Spec.APIServiceDefinitions
	for _, crd := range crds.Owned {
		if api, ok := crdAPI(crd); ok && !shipped[crd.Name] {
			b.addAPI(property.GVK, api)
		}
	}
	for _, service := range services.Owned {
		b.spec.Properties = append(b.spec.Properties, property.OfAPI(property.GVK, service.Group, service.Version, service.Kind))
	}
	for _, crd := range crds.Required {
		api, ok := crdAPI(crd)
		if !ok {
			return &decode.Error{File: b.spec.File, Err: fmt.Errorf("the required CRD %q needs a name as PLURAL.GROUP, a version and a kind", crd.Name)}
		}
		b.addAPI(property.GVKRequired, api)
	}
	for _, service := range services.Required {
		b.spec.Properties = append(b.spec.Properties, property.OfAPI(property.GVKRequired, service.Group, service.Version, service.Kind))
	}
	return nil
}

func crdAPI(crd v1alpha1.CRDDescription) (model.API, bool) {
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
	var (
		reader    manifest.Reader
		content   []byte
		manifests []json.RawMessage
		fault     error
	)
	digest := sha256.New()
	for _, name := range s.files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f := t.Find(path.Join(s.dir, name))
		if content, err = t.Read(f, content); err != nil {
			return nil, fmt.Errorf("%w: %w", model.ErrSourceChanged, err)
		}
		addFile(digest, name, content)
		objects, err := reader.Read(f.Path, content)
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
