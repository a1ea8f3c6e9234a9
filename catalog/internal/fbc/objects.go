package fbc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// addObjects lists the manifests in a bundle's olm.bundle.object properties.
func (r *Reader) addObjects(b *model.BundleSpec, t *tree.Tree, piece Piece, doc decode.Value) error {
	hasMetadata := slices.ContainsFunc(b.Properties, func(p model.Property) bool { return p.Type == property.CSVMetadata })
	var resources []model.ResourceSpec
	digest, err := r.eachObject(t, piece.File, doc, func(name string, data []byte) error {
		objects, err := r.manifests.Read(name, data)
		if err != nil {
			return err
		}
		shape := decode.Shape{File: name}
		for _, o := range objects {
			resources = append(resources, o.Resource)
			if !o.IsCSV() || hasMetadata {
				continue
			}
			if needs := o.ClusterNeeds(&shape); len(needs) > 0 {
				b.Properties, hasMetadata = append(b.Properties, needs.As(property.CSVMetadata)), true
			}
		}
		return shape.Err()
	})
	if err != nil {
		return err
	}
	b.Resources, b.ManifestsDigest = resources, digest
	b.Manifests = &stored{
		root: t.Root(), file: piece.File, offset: piece.Offset, size: len(piece.Data), bundle: b.Name, digest: digest,
	}
	return nil
}

// eachObject gives use the content of each olm.bundle.object, and returns a
// digest of them all.
func (r *Reader) eachObject(t *tree.Tree, file string, doc decode.Value, use func(name string, data []byte) error) ([]byte, error) {
	digest := sha256.New()
	for _, entry := range doc.Get("properties").Items() {
		if !entry.Get("type").Is(property.BundleObject) {
			continue
		}
		name, err := r.decodeObject(t, file, entry.Get("value"))
		if err == nil {
			sum := sha256.Sum256(r.decoded)
			digest.Write(sum[:])
			err = use(name, r.decoded)
		}
		if err != nil {
			return nil, &decode.Error{File: file, Line: entry.Line(), Path: property.BundleObject, Err: err}
		}
	}
	return digest.Sum(nil), nil
}

// decodeObject puts a manifest in r.decoded, and returns the name of its file
// if it has one of its own.
func (r *Reader) decodeObject(t *tree.Tree, file string, value decode.Value) (name string, err error) {
	if data := value.Get("data"); data.Kind() == decode.String && !data.Is("") {
		if r.decoded, err = base64.StdEncoding.AppendDecode(r.decoded[:0], []byte(data.Text())); err != nil {
			return "", errors.New("data is not base64")
		}
		return "", nil
	}
	ref := value.Get("ref").Text()
	if ref == "" {
		return "", errors.New("it needs data or ref")
	}
	if !path.IsAbs(ref) {
		ref = path.Join(path.Dir(file), ref)
	}
	r.decoded, err = t.Read(t.Find(ref), r.decoded)
	return ref, err
}

// stored is where a bundle's manifests were when it was loaded.
type stored struct {
	root   tree.Root
	file   string
	offset int64 // of the piece
	size   int
	bundle string
	digest []byte
}

// Read looks in the piece that had the bundle, and then, since a change to
// another bundle may have moved it, in the whole file.
func (s *stored) Read(ctx context.Context) ([]json.RawMessage, error) {
	t, err := s.root.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.file, model.ErrSourceChanged)
	}
	defer t.Close()
	file, err := t.Open(t.Find(s.file))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", model.ErrSourceChanged, err)
	}
	defer file.Close()

	var manifests []json.RawMessage
	var found bool
	if at, ok := file.(io.ReaderAt); ok {
		data := make([]byte, s.size)
		n, _ := at.ReadAt(data, s.offset)
		manifests, found, err = s.find(t, Piece{File: s.file, Line: 1, Data: data[:n]})
	}
	if !found {
		unreadable := Split(s.file, file, func(piece Piece) bool {
			defer piece.Release()
			manifests, found, err = s.find(t, piece)
			return !found && ctx.Err() == nil
		})
		if unreadable != nil {
			return nil, fmt.Errorf("%w: %w", model.ErrSourceChanged, unreadable)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !found:
		return nil, fmt.Errorf("%s: %w", s.file, model.ErrSourceChanged)
	}
	return manifests, err
}

// find returns the manifests if the piece has them as they were loaded.
func (s *stored) find(t *tree.Tree, piece Piece) (manifests []json.RawMessage, found bool, fault error) {
	var r Reader
	docs, _ := r.Documents(piece) // what cannot be parsed is not what was loaded
	for _, doc := range docs {
		if !doc.Get("name").Is(s.bundle) {
			continue
		}
		manifests, fault = nil, nil
		digest, _ := r.eachObject(t, s.file, doc, func(name string, data []byte) error {
			objects, err := r.manifests.Read(name, data)
			for _, o := range objects {
				manifests = append(manifests, o.JSON())
			}
			fault = errors.Join(fault, err)
			return nil
		})
		if bytes.Equal(digest, s.digest) {
			return manifests, true, fault
		}
	}
	return nil, false, nil
}
