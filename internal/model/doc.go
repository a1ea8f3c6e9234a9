// Package model holds what a request reads: catalogs, with their packages,
// channels, bundles and constraints, and the facts of a cluster. A catalog is
// immutable, and safe for concurrent use. Package build makes one from documents.
package model

import "github.com/tenon-resolver/tenon/internal/versions"

// Version is a bundle's version.
type Version = versions.Version
