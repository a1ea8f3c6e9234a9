// Package apicheck tests that the exported Go API keeps all that was released.
// testdata/api.txt is the record; `make baseline` adds to it.
package apicheck
