// Package limits names the bounds on input that several packages share.
// docs/limits.md lists them with all the others.
package limits

import "time"

const (
	// RequestBytes bounds one request, as a file or on the wire.
	RequestBytes = 16 << 20
	// Installs bounds each of a request's installs, removes and installed packages.
	Installs = 10_000
	// Stops bounds the stops of a cluster upgrade.
	Stops = 50
	// Nesting bounds the depth of a JSON or YAML value.
	Nesting = 100
	// SolveTime is the default bound on one resolve or solve.
	SolveTime = 10 * time.Second
	// ReadTime is the default bound on one read of a live cluster.
	ReadTime = 30 * time.Second
)
