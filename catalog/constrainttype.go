package catalog

import (
	"bytes"
	"encoding/json"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
)

// ConstraintType is a type of constraint that is defined in Go. A bundle with such a
// constraint needs a bundle that matches it, as it would need a package or an API.
type ConstraintType struct {
	name    string
	matcher constraint.Matcher
}

// NewConstraintType returns the type of that name, which may not start with "olm." or
// "tenon.". Give it to [NewLoader].
//
// Each constraint's value is decoded into a V once, by encoding/json. A value that does
// not fit, or has a field that V lacks, makes its bundle invalid; V can check more by
// implementing [json.Unmarshaler].
//
// The match function is called from many goroutines, and its results are remembered. It
// must be quick, depend only on its arguments, and leave them as they are.
func NewConstraintType[V any](name string, match func(value V, candidate Candidate) bool) ConstraintType {
	if match == nil {
		return ConstraintType{name: name}
	}
	return ConstraintType{name, func(written json.RawMessage) (func(*model.Bundle) bool, error) {
		var value V
		decoder := json.NewDecoder(bytes.NewReader(written))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&value)
		return func(b *model.Bundle) bool { return match(value, Candidate{b}) }, err
	}}
}

// Candidate is a bundle that might meet a constraint. It may be of any catalog, or installed.
type Candidate struct{ bundle *model.Bundle }

// Name returns the bundle's name.
func (c Candidate) Name() string { return c.bundle.Name }

// Package returns the name of its package.
func (c Candidate) Package() string { return c.bundle.Package }

// Version returns its semantic version, or "" if it has none.
func (c Candidate) Version() string { return c.bundle.Version.String() }

// Properties returns the values of its properties of one type, in their order.
func (c Candidate) Properties(propertyType string) []json.RawMessage {
	var values []json.RawMessage
	for _, p := range c.bundle.Properties {
		if p.Type == propertyType {
			values = append(values, bytes.Clone(p.Value))
		}
	}
	return values
}
