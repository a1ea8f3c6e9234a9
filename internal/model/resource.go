package model

import (
	"context"
	"encoding/json"
	"errors"
)

// Resource is one manifest of a bundle.
type Resource struct {
	API       API
	Name      string
	Namespace string
	Optional  bool // named by olm.manifests.optional
	Exempt    bool // the ClusterServiceVersion, which needs no API
	Index     int  // its position in what Manifests.Read returns
}

// Manifests reads a bundle's manifests from their source.
type Manifests interface {
	// Read returns the manifests as JSON, at the positions that Resource.Index gives.
	// It fails with ErrSourceChanged if they are no longer what was loaded.
	Read(ctx context.Context) ([]json.RawMessage, error)
}

// ErrSourceChanged means that a catalog's files differ from the loaded copy.
var ErrSourceChanged = errors.New("the catalog's source has changed since it was loaded")
