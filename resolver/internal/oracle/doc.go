// Package oracle holds only tests. They check the resolver from outside, on
// small random inputs, against a model that tries every end state and shares no
// code with it.
//
// Each test runs a few thousand seeded cases, and prints the first failure of
// each kind, shrunk. For a longer or another run:
//
//	go test ./resolver/internal/oracle -v -timeout 0 -cases 1000000 -seed 7
package oracle
