package bundledir

import (
	"crypto/sha256"
	"path"
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/catalog/internal/manifest"
	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
)

// propertiesAnnotation holds more properties of a CSV's bundle, as a list.
const propertiesAnnotation = "olm.properties"

// manifestFile is what a bundle needs of one file of manifests. Bundles with
// equal files share it, so nothing changes it.
type manifestFile struct {
	objects []object
	err     error
}

func (f manifestFile) hasFault() bool {
	return f.err != nil || slices.ContainsFunc(f.objects, func(o object) bool { return o.csv != nil && o.csv.err != nil })
}

// object is what a bundle needs of one manifest.
type object struct {
	resource build.ResourceSpec
	line     int
	crd      *manifest.CRD // if it is a CustomResourceDefinition
	csv      *csv          // if it is a ClusterServiceVersion
}

type csv struct {
	manifest.CSV
	version    model.Version
	images     []model.RelatedImage
	release    versions.Release
	properties []model.Property
	err        error
}

// contentKey is equal for files that parse alike.
type contentKey struct {
	sum       [sha256.Size]byte
	extension string
}

// parseOnce is parseManifests, but it parses equal files once. From one version
// of an operator to the next, most CRDs stay the same.
func (r *Reader) parseOnce(name string, content []byte) manifestFile {
	key := contentKey{sha256.Sum256(content), path.Ext(name)}
	parse, seen := r.parsed.LoadOrStore(key, sync.OnceValue(func() manifestFile { return parseManifests(name, content) }))
	file := parse.(func() manifestFile)()
	if seen && file.hasFault() {
		return parseManifests(name, content) // a fault must name this copy
	}
	return file
}

func parseManifests(name string, content []byte) manifestFile {
	objects, err := manifest.Parse(name, content)
	file := manifestFile{err: err}
	for _, o := range objects {
		summary := object{resource: o.Resource, line: o.Value.Line(), crd: o.CRD()}
		if o.IsCSV() {
			summary.csv = readCSV(name, o)
		}
		file.objects = append(file.objects, summary)
	}
	return file
}

func readCSV(name string, o manifest.Object) *csv {
	shape := &decode.Shape{File: name}
	c := &csv{CSV: o.CSV(shape), images: o.Images()}
	metadata := o.Metadata(shape).As(model.TypeCSVMetadata)
	if o.Resource.Name == "" {
		shape.Failf(o.Value, "metadata.name is missing")
	}
	spec := o.Value.Get("spec")
	var err error
	if c.version, err = versions.Parse(spec.Get("version").Text()); err != nil || c.version.IsZero() {
		shape.Failf(spec.Get("version"), "%q is not a semantic version", shape.Need(spec, "version"))
	}
	// An unreadable release is reported from the olm.package property.
	if c.release, _ = versions.ParseRelease(c.Release); c.release == nil && o.SubstitutesFor() != "" {
		c.release = c.version.BuildAsRelease()
	}
	declared, err := property.ReadText(propertiesAnnotation, o.Annotations().Get(propertiesAnnotation).Written())
	if err != nil {
		shape.Failf(o.Annotations(), "%w", err)
	}
	c.properties, c.err = append(declared, metadata), shape.Err()
	return c
}
