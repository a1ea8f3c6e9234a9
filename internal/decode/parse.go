// Package decode reads JSON and YAML as people save them. Libraries parse both
// into one tree of Values, which keeps each scalar as it was written. What a
// scalar means is decided by whoever reads it: as a protobuf message, as Helm
// values or as JSON.
package decode

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"path"
	"slices"
	"strings"
)

// MaxDocument bounds the bytes of one document.
const MaxDocument = 64 << 20

// File is a stream of JSON or YAML documents.
type File struct {
	Name    string
	Content io.Reader
	// Reopen gives the content again, to try another syntax or to explain a fault.
	Reopen func() (io.ReadCloser, error)

	// keptWhole is set if all documents stay in memory, and so share one limit on aliases.
	keptWhole bool
}

// Parse returns the documents of a file as a list, less the empty ones.
func Parse(name string, data []byte) (Value, error) {
	f := File{
		Name:      name,
		Content:   bytes.NewReader(data),
		Reopen:    func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil },
		keptWhole: true,
	}
	docs, err := Collect(f, func(docs *[]Value, doc Value) error {
		*docs = append(*docs, slices.Clone(doc))
		return nil
	})
	if err != nil {
		return nil, err
	}
	list := slices.Concat(slices.Insert(docs, 0, Value{{kind: List}})...)
	tree(list).close(0)
	return list, nil
}

// Collect builds a T from the documents of f, less the empty ones, with one
// document in memory at a time. A document is valid only until add returns. If
// what looked like JSON proves to be YAML, Collect starts again with a zero T.
func Collect[T any](f File, add func(*T, Value) error) (T, error) {
	result, err := collectAnySyntax(f, add)
	return result, f.withHint(err)
}

// collectAnySyntax tells the syntax by content, since a .yaml file may hold a
// JSON stream and a request has no name. Either syntax may start with a bracket.
func collectAnySyntax[T any](f File, add func(*T, Value) error) (T, error) {
	text := newTextReader(f.Content)
	start := text.start()
	namedJSON := strings.EqualFold(path.Ext(f.Name), ".json")
	startsAsJSON := strings.IndexAny(start, "{[/") == 0
	if !namedJSON && !startsAsJSON {
		return collect(f.Name, text, f.yamlDocuments(text), add)
	}

	// YAML reads much broken JSON as something else, so its second try is limited.
	result, notJSON := collect(f.Name, text, jsonDocuments(text), add)
	if !errors.Is(notJSON, errInvalidJSON) || namedJSON && startsAsJSON {
		return result, notJSON
	}
	content, err := f.Reopen()
	if err != nil {
		return result, err
	}
	defer content.Close()
	text = newTextReader(content)
	result, err = collect(f.Name, text, f.yamlDocuments(text), func(result *T, doc Value) error {
		if doc.Kind() != Map && (namedJSON || start == "/") {
			return notJSON
		}
		return add(result, doc)
	})
	if meantAsJSON := namedJSON || strings.HasSuffix(start, `"`); meantAsJSON && errors.Is(err, errInvalidYAML) {
		err = notJSON
	}
	return result, err
}

// collect gives add the documents that a parser makes of text.
func collect[T any](name string, text *textReader, docs iter.Seq2[Value, *Error], add func(*T, Value) error) (T, error) {
	var result T
	for doc, fault := range docs {
		if fault != nil {
			// A parser that cannot read takes that for a fault of syntax.
			if unreadable := text.fault(name); unreadable != nil {
				return result, unreadable
			}
			return result, fault.in(name)
		}
		text.endDocument()
		if doc.Kind() == Null {
			continue
		}
		if err := add(&result, doc); err != nil {
			return result, err
		}
	}
	return result, nil
}
