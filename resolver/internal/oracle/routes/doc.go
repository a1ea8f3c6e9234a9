// Package routes holds only tests. They check routes across channels and cluster
// upgrades from outside, on small random catalogs, against a model that tries every
// path and shares no code with the resolver. For a longer or another run:
//
//	go test ./resolver/internal/oracle/routes -v -timeout 0 -cases 100000 -seed 7
package routes
