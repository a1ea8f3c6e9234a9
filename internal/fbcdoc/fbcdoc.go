// Package fbcdoc writes the documents of a file-based catalog. operator-registry's
// types for them would link its image and test libraries.
package fbcdoc

import (
	"bytes"
	"encoding/json"
)

// Entry is a bundle's place in a channel.
type Entry struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

// Deprecation is the notice on a package, a channel or a bundle.
type Deprecation struct {
	Reference reference `json:"reference"`
	Message   string    `json:"message"`
}

// reference names a document by its schema. That of a package needs no name.
type reference struct {
	Schema string `json:"schema"`
	Name   string `json:"name,omitempty"`
}

// Deprecations are the notices of one package.
type Deprecations []Deprecation

// Add adds a notice.
func (d *Deprecations) Add(schema, name, message string) {
	*d = append(*d, Deprecation{reference{schema, name}, message})
}

// Document returns the olm.deprecations document.
func (d Deprecations) Document(pkg string) json.RawMessage {
	return document[Deprecation]{Schema: "olm.deprecations", Package: pkg, Entries: d}.encode()
}

// Package returns an olm.package document.
func Package(name, defaultChannel string) json.RawMessage {
	return document[Entry]{Schema: "olm.package", Name: name, DefaultChannel: defaultChannel}.encode()
}

// Channel returns an olm.channel document.
func Channel(pkg, name string, entries []Entry) json.RawMessage {
	return document[Entry]{Schema: "olm.channel", Name: name, Package: pkg, Entries: entries}.encode()
}

type document[E Entry | Deprecation] struct {
	Schema         string `json:"schema"`
	Name           string `json:"name,omitempty"`
	DefaultChannel string `json:"defaultChannel,omitempty"`
	Package        string `json:"package,omitempty"`
	Entries        []E    `json:"entries,omitempty"`
}

func (d document[E]) encode() json.RawMessage {
	line, _ := Encode(d) // it holds only strings
	return line
}

// Encode returns a document as a line of JSON.
func Encode(doc any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // a skipRange stays readable
	err := encoder.Encode(doc)
	return out.Bytes(), err
}
