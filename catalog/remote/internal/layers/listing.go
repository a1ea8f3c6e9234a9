package layers

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// whiteoutTarget reports whether name is a whiteout. If so, it returns the path
// that it hides or empties, or "" if it names none.
func whiteoutTarget(name string) (target string, isWhiteout bool) {
	base, isWhiteout := strings.CutPrefix(path.Base(name), whiteoutPrefix)
	switch {
	case path.Base(name) == opaqueWhiteout:
		return path.Dir(name), true
	case base == "" || base == "." || base == "..":
		return "", isWhiteout
	}
	return path.Join(path.Dir(name), base), isWhiteout
}

// listing is a layer cut down to its names, for mutate.Extract. Given the real
// layers, Extract would lose the content of a hard link whose target a later
// layer replaces, drop a link that escapes the image without an error, and take
// /a and a for two files.
type listing struct {
	v1.Layer           // nil: Extract calls only Uncompressed
	entries   []string // a folder's name ends in a slash
	whiteouts []string
}

// Uncompressed lists the layer newest first, since Extract keeps the first entry
// of a name. The whiteouts come last, so that they hide only lower layers.
func (l *listing) Uncompressed() (io.ReadCloser, error) {
	names := slices.Concat(l.entries, l.whiteouts)
	slices.Reverse(names[:len(l.entries)])
	r, w := io.Pipe()
	go func() {
		archive := tar.NewWriter(w)
		var err error
		for _, name := range names {
			err = cmp.Or(err, archive.WriteHeader(&tar.Header{Name: name}))
		}
		w.CloseWithError(cmp.Or(err, archive.Close()))
	}()
	return r, nil
}

// listedImage is an image of listings.
type listedImage struct {
	v1.Image // nil: Extract calls only Layers
	layers   []v1.Layer
}

func (i listedImage) Layers() ([]v1.Layer, error) { return i.layers, nil }

// survivors returns, sorted, the names that no later layer hides.
func survivors(ctx context.Context, layers []v1.Layer) ([]string, error) {
	flat := mutate.Extract(listedImage{layers: layers})
	defer flat.Close()
	var names []string
	for archive := tar.NewReader(flat); ctx.Err() == nil; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, flat) // Extract's error comes after the archive's end
			slices.Sort(names)
			return names, err
		}
		if err != nil {
			return nil, err
		}
		names = append(names, path.Clean(header.Name))
	}
	return nil, ctx.Err()
}
